// Selecting many rows of a list, and what can be done to them all at once

const picked = new Set();
let pickedIn = "";
let lastPicked = null;

/** A selection lasts from page to page, but not into another list. */
function pickingIn(list) {
  if (pickedIn !== list) picked.clear();
  pickedIn = list;
}

function dropSelection() {
  picked.clear();
  paint();
}

/** With Shift, a row's box reaches to the one that was ticked before. `order` is the rows' ids. */
function pickBox(name, ids, order = []) {
  const onclick = ({ target, shiftKey }) => {
    const [from, to] = [lastPicked, ids[0]].map((id) => order.indexOf(id)).sort((a, b) => a - b);
    const reached = shiftKey && from >= 0 ? order.slice(from, to + 1) : ids;
    for (const id of reached) target.checked ? picked.add(id) : picked.delete(id);
    if (!target.checked && !order.length) picked.clear();  // the box for all, which reaches the other pages too
    lastPicked = ids[0];
    setTimeout(paint);  // once the click has ticked the box
  };
  const checked = ids.length > 0 && ids.every((id) => picked.has(id));
  return h("label.pick", h("input", { type: "checkbox", "aria-label": name, checked, disabled: !ids.length, onclick }));
}

function selectionBar(kind, { records, total: all }, question) {
  const amount = (many) => count(many, label(kind.name).toLowerCase(), label(kind.plural).toLowerCase());
  if (!source.live) return h(".bar.line", h("span.muted.small", amount(all)));
  const ids = [...picked];
  // What has left this list since it was selected is left alone.
  const onAll = (work) => async (values) => {
    const { ids: still } = await source.ask("records", { ...question, ids_only: true, among: ids });
    if (still.length) await work(still, values);
    else toast("Those that were selected have left this list.", "warn");
    picked.clear();
  };
  const selectAll = () => once("select all", async () => {
    for (const id of (await source.ask("records", { ...question, ids_only: true })).ids) picked.add(id);
  });
  const forgetAll = onAll((still) => run("mutate_memory_forget", { ids: still }, `Forgot ${amount(still.length)}.`));
  const restoreAll = onAll((still) => change("curate", { action: "restore", ids: still },
    ({ changed }) => `Restored ${amount(changed.length)}.`));
  const tagAll = () => openForm({
    title: `Tag ${amount(ids.length)}`, key: `tag ${ids}`, verb: "Tag", note: "Their other tags stay.",
    fields: [{ name: "add", title: "Tags to add, separated by commas" }, { name: "remove", title: "Tags to remove" }],
    submit: onAll((still, { add, remove }) => change("curate",
      { action: "tag", ids: still, add: [add], remove: [remove] },
      ({ changed }) => `Changed the tags of ${amount(changed.length)}.`)),
  });
  const buttons = question.statuses.includes("forgotten")
    ? button("Restore", () => once("restore", restoreAll), ".compact.primary", "Restore selected")
    : [
      lookOf(kind.name).canTag && button("Tag", tagAll, ".compact", "Tag selected"),
      button("Forget", () => once("forget", forgetAll), ".compact.danger", "Forget selected"),
    ];
  return h(".bar.line", pickBox("Select all on this page", records.map(({ id }) => id)),
    h(`span.small.clip.${ids.length ? "strong" : "muted"}`,
      ids.length ? `${number(ids.length)} selected` : amount(all)),
    ids.length > 0 && ids.length < all && button(`Select all ${number(all)}`, selectAll, ".quiet.compact"),
    h("span.grow"), ids.length > 0 && buttons);
}
