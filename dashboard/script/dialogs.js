// Toasts and dialogs

function toast(message, tone = "good", extra = null) {
  const dismiss = button(icon("close"), () => note.remove(), ".quiet.compact", "Dismiss");
  const note = h(`.toast.line.${tone}`, icon(tone === "good" ? "done" : "errors"), h("span.grow.prose", message),
    extra, dismiss);
  if (extra) extra.addEventListener("click", () => note.remove());
  $("toasts").append(note);
  while ($("toasts").children.length > 3) $("toasts").firstChild.remove();
  if (tone === "good") setTimeout(() => note.remove(), 10_000);
}

function openDialog(title, ...content) {
  $("dialog").replaceChildren(h(".stack", h("h2", { id: "dialog-title" }, title), content));
  $("dialog").showModal();
}

/** A field is {name, title, value, rows, options, suggestions, …input attributes}. A failure keeps what was typed. */
function openForm({ title, note, fields = [], verb, submit }) {
  const problem = h("p.callout.bad", { role: "alert", hidden: true });
  const send = h("button.button.primary", verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    send.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      if (form.isConnected) $("dialog").close();
    } catch (error) {
      problem.textContent = error.message;
      problem.hidden = false;
    }
    send.disabled = false;
  };
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && send.click();
  const form = h("form.stack", { onsubmit, onkeydown }, note && h("p.muted", note), fields.map(formField), problem,
    h("footer.line", button("Cancel", () => $("dialog").close()), send));
  openDialog(title, form);
}

function formField({ title, value = "", options, suggestions, ...attributes }) {
  const choice = (option) => h("option", { value: option, selected: option === value }, label(option));
  const control = options ? h("select", attributes, options.map(choice))
    : attributes.rows ? h("textarea", attributes, value)
    : h("input", { ...attributes, value, autocomplete: "off", list: suggestions && "suggestions" });
  const offers = suggestions?.map((record) => h("option", { value: record.id }, titleOf(record).slice(0, 90)));
  return [h("label", h("span.strong.small", title), control), offers && h("datalist", { id: "suggestions" }, offers)];
}
