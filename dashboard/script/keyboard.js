// Keyboard and theme

let afterG = false;

function onKey(event) {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (event.key === "Escape" && typing && !$("dialog").open) $("body").focus();
  if (!source || !state || typing || $("dialog").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const [jump] = (afterG && offeredViews().find(([, view]) => view.key === event.key)) || [];
  afterG = !jump && event.key === "g";
  const shortcuts = {
    "/": () => $("search")?.select(),
    "?": showHelp,
    j: () => step(1),
    k: () => step(-1),
    x: () => currentEntry()?.parentElement.querySelector("input")?.click(),
    Escape: () => (picked.size ? dropSelection() : route.id && go(href(route.view, "", route.filters))),
  };
  const shortcut = jump ? () => go(href(jump)) : shortcuts[event.key];
  if (!shortcut) return;
  event.preventDefault();
  shortcut();
}

const currentEntry = () => document.activeElement.closest("a.entry") ?? document.querySelector("a.entry[aria-current]");

function step(by) {
  const entries = [...document.querySelectorAll("a.entry")];
  const next = entries[entries.indexOf(currentEntry()) + by];
  next?.focus();
  next?.click();
}

function showHelp() {
  const keys = [
    ["/", "Search"], ["j k", "Next or previous record"], ["x", "Select the record"],
    ["Esc", "Drop the selection, or close the record or the dialog"], ["Ctrl+Enter", "Send a form"],
    ...offeredViews().filter(([, view]) => view.key).map(([, view]) => [`g ${view.key}`, view.title]),
  ];
  openDialog("Keyboard shortcuts",
    h("dl.facts", keys.map(([pressed, meaning]) => [
      h("dt.wrap", pressed.split(" ").map((key) => h("kbd", key))), h("dd", meaning)])),
    h("footer.line", button("Close", closeDialog)));
}

/** Local storage belongs to this port alone, unlike a cookie. A browser may refuse it. */
function remembered(name, value) {
  try {
    if (value) localStorage.setItem(name, value);
    return localStorage.getItem(name);
  } catch {
    return value;
  }
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = remembered("theme", isDark ? "light" : "dark");
}
