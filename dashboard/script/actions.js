// Changing things. The server takes each change through the gate, and a toast names it and offers to undo it.

const TOAST_TITLE = 60;

function named(record) {
  const title = titleOf(record).replace(/`/g, "").replace(/\s+/g, " ").trim();
  return `${record.id} “${title.length > TOAST_TITLE ? `${title.slice(0, TOAST_TITLE - 1)}…` : title}”`;
}

async function change(endpoint, question, message) {
  const { project = route.project } = question;
  const result = await source.ask(endpoint, question);
  toast(typeof message === "function" ? message(result) : message, "good", takeBack([result.change_id], project));
  // A notice that names a tool is for an agent. Here the record shows the same with buttons.
  for (const notice of result.notices ?? []) if (!notice.includes("write_")) toast(notice, "warn");
  return result;
}

const call = (tool, args, project = route.project) => source.ask("call", { tool, arguments: args, project });
const run = (tool, args, message, more = {}) => change("call", { tool, arguments: args, ...more }, message);

const busy = new Set();

/** For a click: it can't start again while it is under way, a failure becomes a toast, and the page is redrawn. */
async function once(key, work) {
  if (busy.has(key)) return;
  busy.add(key);
  await work().catch((error) => toast(error.message, "bad"));
  await render();
  busy.delete(key);
}

const runNow = (tool, args, ...rest) => once(JSON.stringify([tool, args]), () => run(tool, args, ...rest));

function undone({ undone: id, count: many, records }) {
  return `Undid ${id}${many > 1 ? `, in all ${number(many)} of its records` : `, on ${records[0].id}`}.`;
}

/** The last change is undone first, since it may rest on the others. */
function takeBack(changeIds, project) {
  const ids = changeIds.filter(Boolean);
  const undoAll = () => once(`undo ${ids}`, async () => {
    if (ids.length === 1) return run("mutate_memory_undo", { change_id: ids[0] }, undone, { project });
    await inSteps("Undoing", ids.toReversed(), 1, ([id]) => call("mutate_memory_undo", { change_id: id }, project));
    toast(`Undid ${count(ids.length, "change")}.`);
  });
  return ids.length > 0 && button("Undo", undoAll, ".compact");
}

const undoButton = ({ change_id: id, record_count: many }) => action(many > 1 ? `Undo all ${number(many)}` : "Undo",
  () => runNow("mutate_memory_undo", { change_id: id }, undone), ".compact", `Undo ${id}`);

/** Works through a long list, `size` items at a time, and shows how far it is. */
async function inSteps(doing, items, size, work) {
  const note = h(".toast.stack.tight.progress");
  try {
    for (let done = 0; done < items.length; done += size) {
      note.replaceChildren(h("span", `${doing}: ${number(done)} of ${number(items.length)}`),
        meter(done / items.length));
      if (items.length > size && !note.isConnected) steadily(() => $("toasts").append(note));
      await work(items.slice(done, done + size));
    }
  } finally {
    steadily(() => note.remove());
  }
}

function forget(record) {
  picked.delete(record.id);
  runNow("mutate_memory_forget", { ids: [record.id] }, `Forgot ${named(record)}.`);
}

const restore = (record) => once(`restore ${record.id}`,
  () => change("curate", { action: "restore", ids: [record.id] }, `Restored ${named(record)}.`));

const copy = (text, what) => navigator.clipboard?.writeText(text)
  .then(() => toast(`Copied ${what}.`), (error) => toast(error.message, "bad"))
  ?? toast(`This browser copies only from a page on localhost. Here it is:\n${text}`, "warn");
