// The visible fields and buttons, then the links, each with a selector that finds it.
limits => {
  const unique = selector => document.querySelectorAll(selector).length === 1;
  const quoted = text => `"${text.replace(/["\\\n\r\f]/g, character => CSS.escape(character))}"`;
  const scope = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document;  // all else is inert
  // A file field is often hidden behind a styled button, and takes an upload all the same.
  const shown = selector => [...scope.querySelectorAll(selector)]
    .filter(each => each.type === "file" || each.checkVisibility({visibilityProperty: true}));
  const describe = each => {
    const tag = each.localName;
    const isLink = each.role !== "button" && (tag === "a" || each.role === "link");
    const hasText = isLink || tag === "button" || each.role === "button";
    const caption = hasText ? each.innerText : each.type === "submit" ? each.value : each.labels?.[0]?.innerText;
    const label = (caption || each.ariaLabel || each.placeholder || each.querySelector("img")?.alt || each.title || "")
      .trim().replace(/\s+/g, " ").slice(0, 80);
    const named = ["data-testid", "name", "href", "aria-label", "placeholder"]
      .filter(name => each.getAttribute(name)?.length < 200)
      .map(name => `${tag}[${name}=${quoted(each.getAttribute(name))}]`);
    const selector = [...(each.id ? [`#${CSS.escape(each.id)}`] : []), ...named].find(unique)
      ?? `${tag} >> nth=${[...document.querySelectorAll(tag)].indexOf(each)}`;
    return {selector, kind: isLink ? "link" : tag === "input" ? each.type : tag, label};
  };
  const fields = shown("input:not([type=hidden]), select, textarea, button, [role=button], [contenteditable=true]");
  const links = shown(":is(a[href], [role=link]):not(button, [role=button])");
  const listed = [...fields.slice(0, limits.fields), ...links.slice(0, limits.links)];
  return [listed.map(describe), fields.length + links.length - listed.length];
}
