// Parts that the views share

const TONES = {
  good: ["active", "resolved", "completed", "allowed", "run", "passed", "moved"],
  warn: ["recurring", "due", "warned", "warn", "conflict", "held", "faded", "stale"],
  bad: ["unresolved", "denied", "halted", "deny", "forbid", "failed"],
  info: ["proposed", "approved", "propose", "ask", "global", "rule", "taught"],
};
const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "plain";
const badge = (word, text = label(word)) => h(`span.badge.${toneOf(word)}`, text);
const glyph = (name, tone = "info") => h(`span.glyph.${tone}`, icon(name));
const brand = () => h(".brand", h("span.glyph", icon("logo")), "toolcrib");
const meter = (share) => h(".meter", { "--share": `${share * 100}%`, "aria-hidden": "true" });
const prose = (value) => h("p.prose", asText(value));
const meta = (...items) => h(".meta", present(items).map((item) => (item instanceof Node ? item : h("span", item))));
const code = (text) => text && h("code", asText(text));
const when = (stamp) => stamp && h("time", { datetime: stamp, title: new Date(stamp).toLocaleString() },
  relative(stamp));
const clock = (stamp) => stamp && h("span", { title: new Date(stamp).toLocaleString() },
  new Date(stamp).toLocaleTimeString(undefined, { timeStyle: "short" }));
const card = (title, aside, ...content) => h("section.card", h("header", h("h2", title), aside), content);
const section = (title, content) => content && h("section.stack.tight", h("h3", title), content);
const listOf = (selector, items, draw) => items?.length > 0 && h(selector, items.map(draw));
const bullets = (items) => listOf("ul.bullets", items, (item) => h("li.prose", asText(item)));
const fileList = (files) => listOf(".wrap", files, (file) => h("code.badge.plain", asText(file)));
const seeAll = (view, text = "View all") => h("a.small.strong", { href: href(view) }, text);

function button(text, onclick, style = "", name = null) {
  return h(`button.button${style}`, { type: "button", onclick, "aria-label": name, title: name }, text);
}

/** A button that changes something, which an export does not offer. */
const action = (...options) => source.live && button(...options);

function empty(iconName, title, advice, ...more) {
  return h(".empty", glyph(iconName, "plain"), h(".strong", title), h("p", advice), more);
}

function facts(pairs) {
  const given = pairs.filter(([, value]) => value instanceof Node || asText(value === false ? "" : value));
  return listOf("dl.facts", given, ([name, value]) => [
    h("dt", name), h("dd.prose", value instanceof Node ? value : asText(value)),
  ]);
}

function table(style, columns, rows) {
  const headings = columns.map((name) => h("th", { scope: "col" }, name || h("span.unseen", "Actions")));
  return h(".scrolls", h(`table${style}`, h("thead", h("tr", headings)), h("tbody", rows)));
}

const FIRST_PAGE = { page: "", before: "", offset: "" };

function searchBox(name, parameter) {
  const onsubmit = (event) => {
    event.preventDefault();
    lastSearch = null;
    go(href(route.view, "", { ...route.filters, [parameter]: $("search").value.trim(), ...FIRST_PAGE }));
  };
  const oninput = (event) => !event.target.value && route.filters[parameter] && onsubmit(event);
  const value = route.filters[parameter];
  return h("form", { role: "search", onsubmit }, icon("search"),
    h("input", { id: "search", type: "search", placeholder: name, "aria-label": name, value, oninput }));
}

function filterMenu(name, parameter, options) {
  const onchange = (event) => go(href(route.view, "", {
    ...route.filters, [parameter]: event.target.value, ...FIRST_PAGE,
  }));
  const chosen = route.filters[parameter] ?? "";
  return h("select", { "aria-label": name, onchange },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
}
