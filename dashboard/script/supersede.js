// Superseding a record by one that is searched for, or written on the spot.

const CANDIDATES = 5;
const TYPING_MS = 200;

/** `fields` are those of a new record of the kind, and `write(values)` adds it and gives the reply's id and change. */
function supersede(record, tool, fields, write) {
  const { id, kind } = record;
  const { project } = route;
  const found = h("ul.candidates", { "aria-label": "Records that could replace it" });
  let typing = 0;
  let written = null;  // kept, so that a second try adds nothing twice

  async function candidates(query) {
    const { records } = await source.ask("records", { kind, statuses: ["active"], query });
    return records.filter((other) => other.id !== id).slice(0, CANDIDATES);
  }
  async function offer(query) {
    const mine = typing;
    const records = await candidates(query).catch(() => []);
    const pick = (other) => ({ currentTarget: { form } }) => {
      form.elements.superseded_by.value = other.id;
      form.elements.superseded_by.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const row = (other) => h("li",
      button([code(other.id), h("span.clip", titleOf(other))], pick(other), ".quiet.compact"));
    if (mine === typing) {
      steadily(() => found.replaceChildren(...records.map(row), ...present([
        !records.length && h("li.muted.small", `No other active ${kind} ${query ? "matches" : "is stored"}.`)])));
    }
  }
  function oninput({ target }) {
    clearTimeout(typing);
    typing = setTimeout(() => offer(target.value), TYPING_MS);
  }
  async function successor({ superseded_by: typed, ...values }) {
    const [chosen, isWritten] = [typed.trim().toLowerCase(), Object.values(values).some((value) => value.trim())];
    if (Boolean(chosen) === isWritten) throw new Error("Either choose its replacement, or write one.");
    if (isWritten) {
      const key = JSON.stringify(values);
      if (written?.key !== key) written = { key, ...await write(values) };
      return written;
    }
    if (chosen === id) throw new Error(`${id} can't supersede itself.`);
    const match = (await candidates(chosen)).find((other) => other.id === chosen);
    if (!match) throw new Error(`Choose from the list. Only an active ${kind} can replace another.`);
    return match;
  }
  async function save(_, version, values) {
    const next = await successor(values);
    const result = await call(tool, { id, superseded_by: next.id, ...version });
    toast(`${next.id} supersedes ${named(record)}.`, "good", takeBack([next.change_id, result.change_id], project));
  }
  const search = { name: "superseded_by", title: "Search for its replacement, or give the id", oninput,
    after: [found, h("h3", "Or write it")] };
  openEdit({
    record, save, whole: true, title: `Supersede ${id}`, verb: "Supersede",
    note: `It is kept, and points to the ${kind} that replaces it.`,
    fieldsOf: () => [search, ...fields.map((field) => ({ ...field, required: false }))],
  });
  offer("");
}

/** What this record replaced, and what replaced it, the latest first. */
function lineage(record, related) {
  const successorOf = ({ fields }) => fields.superseded_by || fields.merged_into;
  const chain = new Set([record]);
  for (const each of chain) {
    const next = related.find((other) => other.uuid === successorOf(each));
    if (next) chain.add(next);
  }
  const earlier = new Set([record]);
  for (const each of earlier) for (const other of related) if (successorOf(other) === each.uuid) earlier.add(other);
  const steps = [...new Set([...[...chain].reverse(), ...earlier])];
  return steps.length > 1 && section("What replaced what", listOf("ol.timeline", steps, (step) => (
    h(step === record ? "li.here" : "li", h("div",
      h(".clamp.strong", step === record ? heading(step) : h("a", { href: linkTo(step) }, heading(step))),
      meta(badge(step.status), code(step.id), when(step.created_at)))))));
}
