function readExport(text) {
  const lines = text.split("\n").map((line, index) => [line, index + 1]).filter(([line]) => line.trim());
  const [header, ...records] = lines.map(([line]) => {
    try { return JSON.parse(line); } catch { return null; }
  });
  if (header?.format !== "toolcrib-export") {
    throw new Error("This is not a toolcrib export. Make one with: toolcrib export > export.jsonl");
  }
  if (header.version > 1) throw new Error("A newer toolcrib wrote this export. Open it with that release's dashboard.");
  const kinds = (Array.isArray(header.kinds) ? header.kinds : []).filter(isDescription);
  const known = new Set([...Object.keys(TAILORED), ...kinds.map(({ name }) => name)]);
  const texts = ["id", "uuid", "kind", "text", "status", "project", "updated_at"];
  const damaged = records.findIndex((record) => !record?.fields || texts.some((key) => typeof record[key] !== "string")
    || !known.has(record.kind) || !Array.isArray(record.history)
    || record.history.some((version) => !version?.change));
  if (damaged >= 0) throw new Error(`Line ${lines[damaged + 1][1]} of this export is damaged or cut short.`);
  if (records.length < header.records) {
    throw new Error(`This export is cut short: it has ${number(records.length)} of ${number(header.records)} records.`);
  }
  return { kinds, records };
}

const isDescription = (kind) => [kind?.name, kind?.plural].every((word) => /^[a-z][a-z_]*$/.test(asText(word)))
  && Array.isArray(kind.details) && Array.isArray(kind.links);

function exportSource(name, { kinds, records }) {
  const newestFirst = (key) => (a, b) => (a[key] < b[key]) - (a[key] > b[key]);
  const all = records.toReversed().sort(newestFirst("updated_at"));
  for (const each of all.filter(({ kind }) => kind === "commitment")) {
    each.due = each.status === "active" && !(new Date(each.fields.next_verify) >= midnight(-1));
  }
  const byUuid = new Map(all.map((record) => [record.uuid, record]));
  const projects = [...new Set(all.map((record) => record.project))].filter(Boolean);
  const project = () => (projects.includes(route.project) ? route.project : projects[0] ?? "");
  const visible = () => all.filter((record) => [project(), ""].includes(record.project));
  const ofKind = (kind, statuses = []) => visible().filter((record) => record.kind === kind
    && (statuses.length ? statuses.includes(record.status) : record.status !== "forgotten"));
  const linksOf = ({ fields }) => present([fields.superseded_by, fields.merged_into, fields.contradicts]);
  const declaredLinksOf = ({ kind, fields }) => present(
    kinds.find(({ name }) => name === kind)?.links.map((relation) => fields[relation]) ?? []);
  const conflicts = () => ofKind("memory", ["active"]).flatMap((newer) => (newer.fields.contradicts ?? [])
    .map((uuid) => ({ newer, older: byUuid.get(uuid) })).filter(({ older }) => older?.status === "active"));

  function standing({ text, sources, quotes }) {
    const said = sources.map((uuid, index) => ({ memory: byUuid.get(uuid), quote: quotes?.[index] ?? text }))
      .filter(({ memory, quote }) => memory?.status === "active" && memory.text.replace(/\s+/g, " ").includes(quote));
    return said.length ? { text: said[0].quote, sources: said.map(({ memory }) => memory.id) } : [];
  }

  const answers = {
    state() {
      const counts = Object.fromEntries([...Object.keys(TAILORED), ...kinds.map(({ name }) => name)]
        .map((kind) => [kind, {}]));
      for (const { kind, status } of visible()) counts[kind][status] = (counts[kind][status] ?? 0) + 1;
      const names = [...new Set([...projects, project()])].sort();
      const listed = names.map((name) => ({ name, waiting: 0 }));
      return { project: project(), projects: listed, kinds, counts, signals: [] };
    },
    overview() {
      const changes = new Map();
      for (const record of visible()) {
        for (const { change } of record.history) changes.set(change.uuid, { ...change, record });
      }
      const days = Array.from({ length: CHART_DAYS }, () => ({ changes: 0, calls: 0 }));
      const first = midnight(CHART_DAYS - 1);
      for (const { at } of changes.values()) {
        const day = days[Math.floor((new Date(at) - first) / DAY_MS)];
        if (day) day.changes++;
      }
      const due = ofKind("commitment").filter((commitment) => commitment.due);
      const recurring = ofKind("error", ["unresolved", "recurring"]).filter((error) => timesSeen(error) > 1);
      return {
        goal: ofKind("goal", ["active"])[0], due: due.slice(0, 5), due_count: due.length, proposals: [], days,
        recurring: recurring.sort((a, b) => timesSeen(b) - timesSeen(a)).slice(0, 5),
        changes: [...changes.values()].sort(newestFirst("at")).slice(0, 5),
      };
    },
    records: ({ kind, statuses, offset = 0 }) => ({ records: ofKind(kind, statuses).slice(offset, offset + PAGE) }),
    lookup: ({ ids }) => ({ records: visible().filter((record) => ids.includes(record.id)) }),
    conflicts: () => ({ conflicts: conflicts().slice(0, PAGE) }),
    profiles: () => ({
      profiles: ofKind("profile").map(({ id, key, fields }) => (
        { id, author: key, statements: (fields.statements ?? []).flatMap(standing) })),
    }),
    record({ id }) {
      const record = visible().find((each) => each.id === id || each.uuid === id);
      if (!record) throw new Error(`This project has no record '${id}' in the export.`);
      // An exported version leaves out whatever it shares with the record.
      const history = record.history.map(({ change, ...content }, index) => (
        { ...record, ...content, ...change, version: index + 1, undone: Boolean(change.undone_by) }));
      const linking = all.filter((each) => linksOf(each).length);
      const related = new Set([record]);
      for (const each of related) {
        for (const uuid of linksOf(each)) if (byUuid.has(uuid)) related.add(byUuid.get(uuid));
        for (const other of linking) if (linksOf(other).includes(each.uuid)) related.add(other);
      }
      for (const uuid of declaredLinksOf(record)) if (byUuid.has(uuid)) related.add(byUuid.get(uuid));
      for (const other of visible()) if (declaredLinksOf(other).includes(record.uuid)) related.add(other);
      return {
        record, history: history.slice(-PAGE - 1), recalled: record.uses?.times ?? 0,
        related: [...related],
        conflicts: conflicts().filter(({ newer, older }) => newer === record || older === record),
      };
    },
  };

  function search(kind, query) {
    const words = query.toLowerCase().split(/\s+/);
    const found = ofKind(kind).filter((record) => words.every((word) => record.text.toLowerCase().includes(word)));
    const notices = [`An export is searched for the exact words. It shows the latest ${PAGE} matches.`];
    return { ids: found.slice(0, PAGE).map((record) => record.id), notices };
  }
  return { live: false, name, search, ask: async (what, question) => answers[what](question) };
}
