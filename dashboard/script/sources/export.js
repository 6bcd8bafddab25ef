// An export as a source. It only selects, counts and joins: what a record means is in its `derived`, or declared by
// its kind. A test puts the same questions to this and to the server, and compares the answers.

const ON_OVERVIEW = 5;

function exportSource(name, { kinds, records }) {
  const descending = (key) => (a, b) => (key(a) < key(b)) - (key(a) > key(b));
  const declared = Object.fromEntries(kinds.map((kind) => [kind.name, kind]));
  const timeOf = ({ kind, fields, updated_at: changed }) => fields[declared[kind].timeline] ?? changed;
  const all = records.toReversed().sort(descending(timeOf));
  const byUuid = new Map(all.map((record) => [record.uuid, record]));
  const projects = [...new Set(all.map((record) => record.project))].filter(Boolean);
  const project = () => (projects.includes(route.project) ? route.project : projects[0] ?? "");
  const visible = () => all.filter((record) => [project(), ""].includes(record.project));
  const ofKind = (kind) => visible().filter((record) => record.kind === kind);
  const deriving = (key) => visible().filter((record) => record.derived[key]);
  const tally = (values) => Object.fromEntries(
    [...Map.groupBy(values, String)].map(([key, same]) => [key, same.length]));
  const linksOf = ({ kind, fields, derived }) => present(
    [declared[kind].links.map((name) => fields[name]), derived.links]);
  const conflicts = () => deriving("contradicts").flatMap((newer) => (
    newer.derived.contradicts.filter((uuid) => byUuid.has(uuid)).map((uuid) => ({ newer, older: byUuid.get(uuid) }))));
  const touched = tally(all.flatMap(({ history }) => [...new Set(history.map(({ change }) => change.uuid))]));

  function facetsOf({ kind, author, fields }) {
    const { facets, defaults } = declared[kind];
    const values = (facet) => [...new Set(present([fields[facet] ?? defaults[facet]]).map(asText))];
    return { author: [author], ...Object.fromEntries(facets.map((facet) => [facet, values(facet)])) };
  }

  function list({ kind, statuses = [], filters = {}, mark, query = "", offset = 0 }) {
    const words = query.toLowerCase().split(/\s+/);
    const holdsWords = ({ id, text, fields }) => {
      const searched = `${id} ${text} ${present([fields.tags]).join(" ")}`.toLowerCase();
      return words.every((word) => searched.includes(word));
    };
    const passes = (record) => Object.entries(filters)
      .every(([facet, value]) => !value || facetsOf(record)[facet]?.includes(value));
    const found = query ? ofKind(kind).filter(holdsWords) : ofKind(kind);
    const inTab = found.filter(({ status, derived }) => (!mark || derived.marks?.includes(mark))
      && (statuses.length ? statuses.includes(status) : status !== "forgotten"));
    const [listed, passing, offered] = [inTab.filter(passes), found.filter(passes), inTab.map(facetsOf)];
    const commonest = (facet) => Object.entries(tally(offered.flatMap((each) => each[facet])))
      .sort(descending(([value]) => value)).reverse().sort(descending(([, many]) => many));
    const facets = ["author", ...declared[kind].facets].map((facet) => [facet, commonest(facet)]);
    return {
      records: listed.slice(offset, offset + PAGE), total: listed.length,
      counts: tally(passing.map(({ status }) => status)),
      marks: tally(passing.flatMap(({ derived }) => derived.marks ?? [])),
      facets: Object.fromEntries(facets.filter(([, values]) => values.length)),
    };
  }

  function relatedTo(record) {
    const successorOf = ({ fields }) => fields.superseded_by || fields.merged_into;
    const [earlier, later] = [new Set([record]), new Set([record])];
    const replaced = Map.groupBy(all.filter(successorOf), successorOf);
    for (const each of earlier) for (const other of replaced.get(each.uuid) ?? []) earlier.add(other);
    for (const each of later) if (byUuid.has(successorOf(each))) later.add(byUuid.get(successorOf(each)));
    const [targets, cited] = [linksOf(record), record.derived.sessions ?? []];
    const neighbours = visible().filter((other) => targets.includes(other.uuid) || linksOf(other).includes(record.uuid)
      || (cited.includes(other.fields.session_id) && other.status !== "forgotten"));
    return [...new Set([...neighbours, ...earlier, ...later])].filter((other) => other !== record);
  }

  function overview() {
    const changes = new Map();
    for (const record of visible().toReversed()) {
      for (const { change } of record.history) {
        if (change.project === project() && !changes.has(change.uuid)) changes.set(change.uuid, { ...change, record });
      }
    }
    const days = Array.from({ length: CHART_DAYS }, () => ({ changes: 0, calls: 0 }));
    for (const { at } of changes.values()) {
      const day = days[Math.floor((new Date(at) - midnight(CHART_DAYS - 1)) / DAY_MS)];
      if (day) day.changes++;
    }
    const due = deriving("due").toReversed();
    return {
      goal: list({ kind: "goal", statuses: ["active"] }).records[0], proposals: [], days,
      due: due.slice(0, ON_OVERVIEW), due_count: due.length, walls: deriving("wall"),
      recurring: deriving("repeats").sort(descending(({ derived }) => derived.repeats)).slice(0, ON_OVERVIEW),
      helped: sum(ofKind("lesson").map(({ fields, status }) => (status !== "forgotten" && fields.helped) || 0)),
      changes: [...changes.values()].sort(descending(({ at }) => at)).slice(0, ON_OVERVIEW)
        .map((change) => ({ ...change, undone: Boolean(change.undone_by) })),
    };
  }

  const answers = {
    overview,
    records: list,
    search: () => ({ notices: ["An export is searched for the exact words, in texts and tags."] }),
    conflicts: () => ({ conflicts: conflicts().filter(({ newer }) => newer.kind === "memory") }),
    state: () => ({
      project: project(), kinds, signals: [], last_calls: {},
      projects: [...new Set([...projects, project()])].sort().map((each) => ({ name: each, waiting: 0 })),
      counts: Object.fromEntries(
        kinds.map((kind) => [kind.name, tally(ofKind(kind.name).map(({ status }) => status))])),
    }),
    profiles: () => ({
      profiles: list({ kind: "profile" }).records.map(({ id, key, derived }) => (
        { id, author: key, statements: derived.statements ?? [] })),
    }),
    record({ id, versions = PAGE }) {
      const record = visible().find((each) => each.id === id || each.uuid === id);
      if (!record) throw new Error(`This project has no record '${id}' in the export.`);
      // An exported version leaves out whatever it shares with the record.
      const history = record.history.map(({ change, ...content }) => (
        { ...record, ...content, ...change, undone: Boolean(change.undone_by), record_count: touched[change.uuid] }));
      return {
        record, history: history.slice(-versions - 1), has_earlier: history.length > versions,
        recalled: record.uses?.times ?? 0, related: relatedTo(record),
        conflicts: conflicts().filter(({ newer, older }) => newer === record || older === record),
      };
    },
  };
  return { live: false, name, ask: async (what, question = {}) => answers[what](question) };
}
