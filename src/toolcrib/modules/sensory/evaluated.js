// A script's value as JSON text, with what JSON has no spelling for put into words.
(value, limit) => {
  const path = [];
  const text = JSON.stringify(value, function (_, item) {
    if (["bigint", "function", "symbol"].includes(typeof item) || item instanceof RegExp) return String(item);
    if (typeof item === "number" && !Number.isFinite(item)) return String(item);
    if (item === null || typeof item !== "object") return item;
    if (item instanceof Error) return item.stack ?? String(item);
    if (item instanceof Node) return item.outerHTML ?? item.textContent ?? item.nodeName;
    if (item === window) return "[window]";
    while (path.length && path.at(-1).written !== this) path.pop();
    if (path.some(step => step.item === item)) return "[circular]";
    const written = Symbol.iterator in item && !Array.isArray(item) ? [...item] : item;
    path.push({item, written});
    return written;
  }) ?? "null";
  return [text.slice(0, limit), text.length];
}
