// The document as HTML, with only what a reader sees or can open with a click. Shadow trees are included.
({panel, limit}) => {
  const isPanelName = new RegExp(`^(?:${panel})$`, "i");
  const SKIPPED = new Set(["script", "style", "template", "noscript", "svg", "canvas", "object", "datalist"]);
  const EMPTY = new Set(["area", "base", "br", "col", "hr", "img", "input", "link", "meta", "source", "wbr"]);
  const ATTRIBUTES = new Set(["id", "class", "role", "href", "src", "alt", "title", "aria-label", "colspan",
    "rowspan", "start", "type", "data-lang", "data-language", "display", "linethickness", "open", "close"]);
  const ENTITIES = {"&": "&amp;", "<": "&lt;", '"': "&quot;"};
  const CLEAR = "rgba(0, 0, 0, 0)";
  const escape = text => text.replace(/[&<"]/g, character => ENTITIES[character]);
  const controlled = new Set([...document.querySelectorAll("[aria-controls]")]
    .flatMap(element => element.getAttribute("aria-controls").split(/\s+/)));
  const frames = [];
  let out = "";

  const opensOnClick = element => element.role === "tabpanel" || element.hidden === "until-found"
    || controlled.has(element.id) || [...element.classList].some(name => isPanelName.test(name))
    || (element.localName === "code" && element.parentNode.localName === "pre");

  const isHidden = (element, style, within) => {
    if (style.display === "none") return true;
    if (element.ariaHidden === "true" && !element.querySelector("main, h1, pre")) return true;
    if (within.folded) return false;  // nothing in a folded panel has a size
    const fadesIn = () => style.transform !== "none" || style.animationName !== "none"
      || style.transitionDuration !== "0s";
    if (style.opacity === "0" && !fadesIn()) return true;
    if (style.display === "inline" || style.display === "contents") return false;
    if (parseFloat(style.textIndent) < -900) return true;
    const placed = style.position !== "static", clips = style.overflow !== "visible";
    if (placed && (/^rect\([01]px, [01]px, [01]px/.test(style.clip) || style.clipPath === "inset(50%)")) return true;
    if (!placed && !clips && !(parseFloat(style.marginLeft) < -900)) return false;
    if (element === document.body || element.closest("details:not([open])")) return false;
    const box = element.getBoundingClientRect();
    const offScreen = box.right + scrollX < -500 || (style.position !== "relative" && box.bottom + scrollY < -500);
    return offScreen || (clips && (box.width <= 1 || box.height <= 1));
  };

  const isLegible = (style, within) => within.folded || (style.visibility === "visible"
    && parseFloat(style.fontSize) >= 2 && style.color !== within.behind
    && (style.color !== CLEAR || style.backgroundClip === "text"));

  // `behind` is the colour under the text, or null where a picture or a layer makes it unknown.
  const colourBehind = (style, outer) => {
    if (style.backgroundImage !== "none") return null;
    return style.backgroundColor !== CLEAR ? style.backgroundColor : style.position === "static" ? outer : null;
  };

  const childrenOf = element => {
    const slotted = element.localName === "slot" ? element.assignedNodes() : [];
    return slotted.length ? slotted : (element.shadowRoot || element).childNodes;
  };

  const write = (element, outer) => {
    let tag = element.localName;
    if (SKIPPED.has(tag) || out.length > limit) return;
    // Highlighted code is most of a docs page's elements, and hides little but whole lines.
    const style = getComputedStyle(element);
    if (outer.code && tag === "span" && !element.firstElementChild && style.display === "inline"
        && !element.hasAttribute("style") && !/line/.test(element.className)) {
      out += escape(element.textContent);
      return;
    }
    const within = {...outer, code: outer.code || tag === "pre"};
    if (isHidden(element, style, outer) || (style.visibility !== "visible" && opensOnClick(element))) {
      if (!opensOnClick(element)) return;
      within.folded = true;
    }
    if (tag === "iframe" || tag === "frame") {
      if (element.clientWidth > 20 && element.clientHeight > 20) out += `<div>\uE000${frames.push(element) - 1}\uE000</div>`;
      return;
    }
    within.behind = colourBehind(style, outer.behind);
    if (tag === "frameset") tag = "div";
    const ownLine = (tag === "span" || tag.includes("-")) && style.display === "block" && !within.code;
    out += (ownLine ? " <" : "<") + tag;
    for (const name of element.getAttributeNames()) {
      if (!ATTRIBUTES.has(name)) continue;
      const value = (name === "href" || name === "src") && typeof element[name] === "string"
        ? element[name] : element.getAttribute(name);
      if (!value.startsWith("data:")) out += ` ${name}="${escape(value)}"`;
    }
    if (tag === "li" && element.value) out += ` value="${element.value}"`;
    out += element.checked === true ? " checked>" : ">";  // the attribute holds only the first state
    if (EMPTY.has(tag)) return;
    let legible, keepsLines;
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) write(child, within);
      else if (child.nodeType !== Node.TEXT_NODE) continue;
      else if (!/\S/.test(child.data)) out += child.data;
      else if (legible ??= isLegible(style, within)) {
        keepsLines ??= !within.code && style.whiteSpace.startsWith("pre");
        out += keepsLines ? escape(child.data).replaceAll("\n", "<br>") : escape(child.data);
      }
    }
    out += `</${tag}>` + (ownLine ? " " : "");
  };

  const rootStyle = getComputedStyle(document.documentElement);
  const canvas = rootStyle.colorScheme === "normal" ? "rgb(255, 255, 255)" : null;
  if (document.body) write(document.body, {behind: colourBehind(rootStyle, canvas)});
  window[Symbol.for("toolcrib.frames")] = frames;
  return {title: document.title, html: out, frames: frames.length, type: document.contentType};
}
