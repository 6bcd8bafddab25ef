// Stored text, with its code shown as code. Nothing in it becomes a link or an element of its own choosing.

const FENCE = /`{3,}(?:[\w+#.-]*[ \t]*\r?\n)?([^]*?)(?:`{3,}|$)/;
const CODE_SPAN = /`([^`\n]+)`/;
const EMPHASIS = /(?<![\w)])\*\*([^*\n]+)\*\*|^#{1,6} (.+)$/m;
const FOLDED_CHARS = 900;
const FOLDED_LINES = 14;

const alternate = (text, pattern, plain, matched) => text.split(pattern)
  .map((part, index) => (index % 2 ? matched(part) : plain(part)));
const withCode = (text) => alternate(text, CODE_SPAN, (part) => part, (part) => h("code.span", part));
const withEmphasis = (text) => text.split(EMPHASIS)
  .map((part, index) => part && (index % 3 ? h("strong", withCode(part)) : withCode(part)));

/** For a heading or a row, where a block of code has no room. */
const inline = (text) => alternate(text, FENCE, withCode, (part) => h("code.span", part.trim()));

/** `marked` draws the text between the blocks of code. */
const rich = (text, marked = withCode) => h(".stack.tight", alternate(asText(text), FENCE,
  (part) => part.trim() && h("p.prose", marked(part.trim())), (part) => h("pre", part.trimEnd())));

const unfolded = new Set();

/** Cuts a long text short until it is opened. It stays open through a redraw. */
function folded(key, text, content) {
  if (text.length <= FOLDED_CHARS && text.split("\n").length <= FOLDED_LINES) return content;
  const ontoggle = ({ target }) => (target.open ? unfolded.add(key) : unfolded.delete(key));
  return h("div", h(".folded", content), h("details.more", { open: unfolded.has(key), ontoggle, "data-of": key },
    h("summary.small", h("span", "Show all"), h("span", "Show less"))));
}
