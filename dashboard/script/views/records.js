// The view of a kind: its list with tabs, filters and search, beside the chosen record.
// A view's `load` fetches, and its `draw` gives {tools, body, detail}.

const FACET_NAMES = { tags: "tag", authored_by: "committer" };
const liveCount = (counts, statuses) => sum(Object.entries(counts)
  .filter(([status]) => (statuses ? statuses.includes(status) : status !== "forgotten")).map(([, many]) => many));
const total = (kind, statuses) => liveCount(state.counts[kind], statuses);

// Ranking is a logged call, so it runs once for a search. The list itself is read again after each change.
let lastSearch = null;

function ranking(kind, query) {
  const key = JSON.stringify([route.project, kind, query]);
  const unranked = ({ message }) => ({ notices: [`Only the exact words were looked for. ${message}`] });
  if (lastSearch?.key !== key) lastSearch = { key, found: source.ask("search", { kind, query }).catch(unranked) };
  return lastSearch.found;
}

// A long list's filters take a scan, so they follow its rows. While writes go on, scans take a tenth of the time.
const SCAN_PAUSE = 10;
let scanned = {};
let isScanning = false;

function filtersOfLongList(question) {
  const [key, { pulse }, began] = [JSON.stringify([route.project, question]), state, performance.now()];
  if (!isScanning && (scanned.key !== key || (scanned.pulse !== pulse && scanned.next < began))) {
    isScanning = true;
    source.ask("records", { ...question, with_filters: true }).catch(({ message }) => (
      { notices: [`The filters could not be read. ${message}`] })).then(({ facets = {}, marks, notices }) => {
      const next = began + SCAN_PAUSE * (performance.now() - began);
      [scanned, isScanning] = [{ key, pulse, next, found: { facets, marks, notices } }, false];
      return render();
    });
  }
  return scanned.key === key ? scanned.found : {};
}

// The record that stands in while none is chosen. It stays put as newer ones arrive.
let standIn = {};

function recordsView(kind) {
  const look = lookOf(kind.name);
  const { view } = look;
  const [title, facets] = [label(kind.plural), [...kind.facets, "author"]];
  const ownTabs = look.tabs.filter(({ liveOnly }) => source.live || !liveOnly);
  const ownTab = () => ownTabs.find(({ name }) => name === route.filters.status);
  const pageNumber = () => Math.max(0, Math.min(parseInt(route.filters.page, 10) || 0, 1e6));
  const listAt = (changes, id = "") => href(view, id, { ...route.filters, versions: "", ...changes });

  async function load() {
    const { q: query = "", status } = route.filters;
    if (ownTab()?.load) return { own: await ownTab().load() };
    const { notices = [], ...ranked } = query && kind.searched ? await ranking(kind.name, query) : {};
    const question = {
      kind: kind.name, query, ...ranked, statuses: status && !ownTab() ? [status] : [], mark: ownTab()?.mark,
      filters: Object.fromEntries(facets.map((name) => [name, route.filters[name]])),
    };
    let offset = pageNumber() * PAGE;
    let list = await source.ask("records", { ...question, offset });
    if (offset >= list.total && list.total) {  // the last page has emptied
      offset = (Math.ceil(list.total / PAGE) - 1) * PAGE;
      list = await source.ask("records", { ...question, offset });
    }
    if (list.lacks_filters) Object.assign(list, filtersOfLongList(question));
    if (standIn.place !== listAt() || !list.records.some(({ id }) => id === standIn.id)) {
      standIn = { place: listAt(), id: list.records[0]?.id };
    }
    const id = route.id || standIn.id;
    const detail = id && await source.ask("record", { id, versions: versionsShown() })
      .catch((problem) => ({ problem }));
    return { ...list, question, offset, notices: [...notices, ...list.notices ?? []], detail };
  }

  function tabs({ counts = state.counts[kind.name], marks = {} }) {
    const order = [...kind.statuses, "forgotten"];
    const statuses = Object.keys(state.counts[kind.name]).sort((a, b) => order.indexOf(a) - order.indexOf(b));
    const tab = (status, text, many) => h("a", {
      href: listAt({ status, page: "" }), "aria-current": (route.filters.status ?? "") === status && "true",
    }, text, many != null && h("span", number(many)));
    return h("nav.tabs", { "aria-label": "Filter by status" }, tab("", "All", liveCount(counts)),
      statuses.filter((status) => kind.statuses.length > 1 || status === "forgotten")
        .map((status) => tab(status, label(status), counts[status] ?? 0)),
      ownTabs.map(({ name, title: text, mark }) => tab(name, text, marks[mark])));
  }

  /** A filter that every row passes is not offered. */
  function filters({ facets: offered, total: all }) {
    const menus = facets.map((name) => {
      const [values, chosen] = [offered[name] ?? [], route.filters[name]];
      if (!chosen && (!values.length || (values.length === 1 && values[0][1] >= all))) return null;
      const word = FACET_NAMES[name] ?? label(name).toLowerCase();
      const spelled = name === "client" ? clientName : String;
      const options = values.map(([value, many]) => [value, `${spelled(value)} (${number(many)})`]);
      const missing = chosen && values.every(([value]) => value !== chosen) ? [[chosen, chosen]] : [];
      return filterMenu(label(word), name, [["", `Any ${word}`], ...missing, ...options]);
    });
    return listOf(".filters", present(menus), (menu) => menu);
  }

  function pager({ records, total: all, offset }) {
    const words = route.filters.q ? ["Previous", "Next"] : ["Newer", "Older"];
    const turn = (text, by) => h("a.button.compact", { href: listAt({ page: offset / PAGE + by }) }, text);
    return all > PAGE && h(".line.pager",
      h("span.grow.muted.small", `${number(offset + 1)}–${number(offset + records.length)} of ${number(all)}`),
      offset > 0 && turn(words[0], -1), offset + PAGE < all && turn(words[1], 1));
  }

  function rows({ records, detail }) {
    const order = records.map(({ id }) => id);
    const byDay = kind.timeline && !route.filters.q;
    const timeOf = (record) => record.fields[kind.timeline] ?? record.updated_at;
    const row = (record) => {
      const gist = record.caveat || record.excerpt || look.gist?.(record);
      return h("li.row", source.live && pickBox(`Select ${record.id}`, [record.id], order),
        h("a.entry", { href: listAt({}, record.id), "aria-current": record.id === detail?.record?.id && "true" },
          h(".clamp", heading(record)), gist && h(".clip.muted.small", gist),
          meta((record.status !== "active" || look.showsActive) && badge(record.status),
            !record.project && badge("global"), code(record.id), look.meta(record), h("span.grow"),
            !look.isUndated && (byDay ? clock : when)(timeOf(record)))));
    };
    if (!byDay) return listOf("ul", records, row);
    return records.length > 0 && [...Map.groupBy(records, (record) => dayName(timeOf(record)))]
      .map(([day, those]) => [h("h2.day", day), listOf("ul", those, row)]);
  }

  function nothing() {
    if (route.filters.q) return empty("search", "Nothing matches", "Try other words, or another tab.");
    const isFiltered = facets.some((name) => route.filters[name]);
    return empty(view, ...(!isFiltered && ownTab()?.nothing) || ["Nothing here", "Choose another filter."]);
  }

  function draw(list) {
    const { own, detail } = list;
    const tools = [
      searchBox(`Search ${title.toLowerCase()}`, "q"),
      look.add && action([icon("add"), look.add[0]], look.add[1], ".primary"),
    ];
    if (own) return { tools: tools[1], body: [tabs({}), ownTab().draw(own)] };
    if (!Object.keys(state.counts[kind.name]).length && !detail) {
      const words = title.toLowerCase();
      return { tools: tools[1], body: source.live
        ? look.offer?.() || empty(view, look.emptyTitle ?? `No ${words} yet`, ...look.nothingYet())
        : empty(view, `No ${words}`, "This export holds none for this project.") };
    }
    pickingIn(listAt({ page: "" }));
    const notices = [...list.notices, ...list.is_nearest ? ["Nothing matches well. These come nearest."] : []];
    const back = h("a.button.quiet.compact.back", { href: listAt() }, icon("back"), title);
    const shown = () => (detail.problem || detail.record.kind === "profile"
      ? empty("search", "No such record", detail.problem?.message ?? "Look under Profile.") : recordDetail(detail));
    return {
      tools,
      body: [
        tabs(list), filters(list), list.total > 0 && selectionBar(kind, list, list.question),
        notices.map((notice) => h("p.notice.muted.small", notice)), rows(list) || nothing(), pager(list),
      ],
      // With the version in it, a newer one is drawn anew even if it looks the same, and the buttons expect that.
      detail: detail
        && h(".stack", { "data-of": detail.record?.id, "data-version": detail.record?.version }, back, shown()),
    };
  }
  const tally = () => h("span.muted.small", number(total(kind.name)));
  return { title, about: () => asText(kind.about), load, draw, tally };
}
