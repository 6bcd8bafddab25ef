// Toasts and dialogs

const TOAST_MS = 10_000;
let toastCount = 0;

function toast(message, tone = "good", extra = null) {
  const remove = () => steadily(() => note.remove());
  const note = h(`.toast.line.${tone}`, { "data-of": `toast ${++toastCount}` },
    icon(tone === "good" ? "done" : "errors"), h("span.grow.prose", message), extra,
    button(icon("close"), remove, ".quiet.compact", "Dismiss"));
  if (extra) extra.addEventListener("click", remove);
  steadily(() => {
    $("toasts").append(note);
    while ($("toasts").children.length > 3) $("toasts").firstChild.remove();
  });
  if (tone === "good") setTimeout(remove, TOAST_MS);
}

let returnKeyboard = () => {};

function openDialog(title, ...content) {
  returnKeyboard = keyboardPlace(document.activeElement.closest("#banners, #head, #body, #detail"));
  steadily(() => {
    $("dialog").replaceChildren(h(".stack", { "data-of": title }, h("h2", { id: "dialog-title" }, title), content));
    $("dialog").showModal();
  });
}

function closeDialog() {
  if (!$("dialog").open) return;
  steadily(() => {
    $("dialog").close();
    returnKeyboard();  // the button that opened it may have been redrawn since
  });
}
