// Forms. Neither a failure, nor Esc, nor a newer version of the record loses what was typed.

const drafts = new Map();  // the forms that were typed in, and neither sent nor cancelled
const valuesOf = (form) => Object.fromEntries(new FormData(form));
const asTyped = (value) => String(value ?? "").replace(/\r\n?/g, "\n");
const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const textArea = (name, title, value, rows = 3) => ({ name, title, value: value ?? "", rows, required: true });

/** A field is {name, title, value, rows, options, after, …input attributes}. `submit` may give a route to go to. */
function openForm({ title, note, fields = [], verb, submit, key = title }) {
  const draft = `${route.project} ${key}`;
  if (drafts.has(draft)) {
    drafts.get(draft).querySelector(".kept").hidden = false;
    return openDialog(title, drafts.get(draft));
  }
  const problem = h(".callout.bad", { role: "alert", hidden: true, tabindex: -1 });
  const send = h("button.button.primary", verb);
  const finish = () => {
    drafts.delete(draft);
    if (form.isConnected) closeDialog();
  };
  function refuse({ message, clash }) {
    if (!form.isConnected || !$("dialog").open) toast(message, "bad");
    steadily(() => {
      problem.replaceChildren(...present([h("p", message), clash]));
      [problem.hidden, problem.className] = [false, `callout ${clash ? "warn" : "bad"}`];
      send.textContent = clash ? `${verb} anyway` : verb;
      if (clash) hold(nameOf(send), true);
      if (!form.contains(document.activeElement) || document.activeElement === send) problem.focus();
    });
  }
  const onsubmit = async (event) => {
    event.preventDefault();
    send.disabled = true;
    try {
      const next = await submit(valuesOf(form), form);
      const moves = typeof next === "string";
      if (moves) history.pushState(null, "", next);
      await render(moves);
      finish();
    } catch (error) {
      refuse(error);
    }
    send.disabled = false;
  };
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && send.click();
  const form = h("form.stack", { onsubmit, onkeydown, oninput: () => drafts.set(draft, form) },
    note && h("p.muted", note), fields.map(formField), problem,
    h("footer.line", h("span.kept.grow.muted.small", { hidden: true }, "Your text was kept. Cancel drops it."),
      button("Cancel", finish), send));
  openDialog(title, form);
}

function formField({ title, value = "", options, after, ...attributes }) {
  const choice = ([option, text]) => h("option", { value: option, selected: option === value }, text);
  const control = options ? h("select", attributes, options.map(choice))
    : attributes.rows ? h("textarea", attributes, value)
    : h("input", { ...attributes, value, autocomplete: "off" });
  return [h("label", h("span.strong.small", title), control), after];
}

const choices = (words) => words.map((word) => [word, label(word)]);

/**
 * A form that changes a record. `save(edited, version, values)` gets only the fields that were edited, and the version
 * to expect. If there is a newer one, its other changes stand. Where they touch the same field or the status, or the
 * form is about the `whole` record, they are shown and the person is asked again.
 */
function openEdit({ record, fieldsOf = () => [], save, whole = false, ...options }) {
  let base = record;
  async function submit(values, form) {
    const fields = fieldsOf(base);
    const edited = fields.map(({ name }) => name).filter((name, at) => values[name] !== asTyped(fields[at].value));
    try {
      const changes = Object.fromEntries(edited.map((name) => [name, values[name]]));
      return await save(changes, { expected_version: base.version }, values);
    } catch (problem) {
      if (!problem.isStale) throw problem;
    }
    const [earlier, latest] = [base, await source.ask("record", { id: base.id })];
    base = latest.record;
    const theirs = fieldsOf(base).filter(({ value }, at) => asTyped(value) !== asTyped(fields[at].value));
    for (const { name, value } of theirs) if (!edited.includes(name)) form.elements[name].value = value;
    const clash = differences(base.kind, earlier, base);
    const clashes = earlier.status !== base.status || (whole && clash)
      || theirs.some(({ name }) => edited.includes(name));
    if (!clashes) return submit(valuesOf(form), form);
    const message = `${latest.history.at(-1).author} changed ${base.id} while this was open. Nothing was saved yet.`;
    throw Object.assign(new Error(message), { clash: clash || h("span") });
  }
  openForm({ ...options, fields: fieldsOf(record), submit });
}
