// The difference between two texts

function abridged(text) {
  const kept = LONG_TEXT / 2;
  return text.length > 2 * LONG_TEXT ? [text.slice(0, kept), h("span.muted", " […] "), text.slice(-kept)] : text;
}

/** The words that left and came between two texts, by their longest common subsequence. */
function diff(before, after) {
  const [old, now] = [before, after].map((text) => text.match(/\s+|[\p{L}\p{N}_]+|[^]/gu) ?? []);
  let [start, end] = [0, 0];
  const most = Math.min(old.length, now.length);
  while (start < most && old[start] === now[start]) start++;
  while (start + end < most && old.at(-1 - end) === now.at(-1 - end)) end++;
  const [a, b] = [old, now].map((words) => words.slice(start, words.length - end));
  const parts = [abridged(old.slice(0, start).join(""))];
  let [i, j, gone, come] = [0, 0, "", ""];
  if (a.length * b.length <= 1e6) {  // past that, the middle is shown as replaced
    const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
    const alike = (x, y) => a[x] === b[y] && a[x].trim();
    for (let x = a.length - 1; x >= 0; x--) {
      for (let y = b.length - 1; y >= 0; y--) {
        common[x][y] = alike(x, y) ? common[x + 1][y + 1] + 1 : Math.max(common[x + 1][y], common[x][y + 1]);
      }
    }
    while (i < a.length && j < b.length) {
      if (alike(i, j)) {
        parts.push(replacement(gone, come), a[i]);
        [i, j, gone, come] = [i + 1, j + 1, "", ""];
      } else if (common[i + 1][j] >= common[i][j + 1]) gone += a[i++];
      else come += b[j++];
    }
  }
  parts.push(replacement(gone + a.slice(i).join(""), come + b.slice(j).join("")));
  return [parts, abridged(old.slice(old.length - end).join(""))];
}

/** Spaces that both sides share stay unmarked. */
function replacement(gone, come) {
  if (gone === come) return gone;
  const lead = gone[0] === " " && come[0] === " " ? " " : "";
  [gone, come] = [gone.slice(lead.length), come.slice(lead.length)];
  const trail = gone.endsWith(" ") && come.endsWith(" ") ? " " : "";
  [gone, come] = [gone, come].map((text) => text.slice(0, text.length - trail.length));
  return [lead, gone && h("del", gone), come && h("ins", come), trail];
}
