// Reading an export's file.

const isDescription = (kind) => [kind?.name, kind?.plural].every((word) => /^[a-z][a-z_]*$/.test(asText(word)))
  && Array.isArray(kind.details) && Array.isArray(kind.links);

function readExport(text) {
  const lines = text.split("\n").map((line, index) => [line, index + 1]).filter(([line]) => line.trim());
  const [header, ...records] = lines.map(([line]) => {
    try { return JSON.parse(line); } catch { return null; }
  });
  if (header?.format !== "toolcrib-export") {
    throw new Error("This is not a toolcrib export. Make one with: toolcrib export > export.jsonl");
  }
  if (header.version > 1) throw new Error("A newer toolcrib wrote this export. Open it with that release's dashboard.");
  const isNew = ({ name }) => DECLARED_KINDS.every((kind) => kind.name !== name);
  const more = (Array.isArray(header.kinds) ? header.kinds : []).filter(isDescription).filter(isNew);
  const kinds = [...DECLARED_KINDS, ...more.map((kind) => ({ ...UNDECLARED, ...kind }))];
  const known = new Set(kinds.map(({ name }) => name));
  const texts = ["id", "uuid", "kind", "text", "status", "project", "updated_at"];
  const damaged = records.findIndex((record) => !record?.fields || texts.some((key) => typeof record[key] !== "string")
    || !known.has(record.kind) || !Array.isArray(record.history)
    || record.history.some((version) => !version?.change));
  if (damaged >= 0) throw new Error(`Line ${lines[damaged + 1][1]} of this export is damaged or cut short.`);
  if (records.length < header.records) {
    throw new Error(`This export is cut short: it has ${number(records.length)} of ${number(header.records)} records.`);
  }
  for (const record of records) record.derived ??= {};
  if (!header.derived) deriveForFirstRelease(records);
  return { kinds, records };
}

/** An export says what is derived from each record. Those of release 0.1 don't, so these are that release's rules. */
function deriveForFirstRelease(records) {
  const live = new Map(records.filter(({ status }) => status === "active").map((record) => [record.uuid, record]));
  function standing({ text, sources, quotes }) {
    const said = sources.map((uuid, index) => ({ memory: live.get(uuid), quote: quotes?.[index] ?? text }))
      .filter(({ memory, quote }) => memory?.text.replace(/\s+/g, " ").includes(quote));
    return said.length ? { text: said[0].quote, sources: said.map(({ memory }) => memory.id) } : [];
  }
  const rules = {
    memory: ({ fields, uuid }) => (
      { contradicts: live.has(uuid) && fields.contradicts?.filter((other) => live.has(other)) }),
    error: ({ fields: { occurrence_count: seen }, status }) => (
      { repeats: ["unresolved", "recurring"].includes(status) && seen > 1 && seen }),
    goal: ({ fields: { subgoals: steps }, status }) => ({ percent: 100 * (steps.length
      ? steps.filter((step) => step.status === "completed").length / steps.length : status === "completed") }),
    commitment: ({ fields, uuid }) => ({ due: live.has(uuid) && !(new Date(fields.next_verify) >= midnight(-1)) }),
    profile: ({ fields }) => ({ statements: fields.statements.flatMap(standing) }),
  };
  for (const record of records) if (Object.hasOwn(rules, record.kind)) record.derived = rules[record.kind](record);
}
