// A search is a logged call that counts as use, so it runs once. A refresh only looks its results up again.
let lastSearch = null;

async function searchResults(kind, query) {
  const key = JSON.stringify([route.project, kind, query]);
  if (lastSearch?.key !== key) lastSearch = { key, found: source.search(kind, query) };
  const { ids, notices } = await lastSearch.found;
  return { ...await source.ask("lookup", { ids: [...new Set([query.toLowerCase().slice(0, 40), ...ids])] }), notices };
}

// The record that stands in while none is chosen. It stays put as newer ones arrive.
let standIn = {};

function recordsView(kind, { title, about, add, nothingYet, searched = true }) {
  const { view } = lookOf(kind);
  const pageNumber = () => Math.max(0, Math.min(parseInt(route.filters.page, 10) || 0, 1e6));

  async function load() {
    const { q: query, status } = route.filters;
    if (kind === "memory" && status === "conflicts") return source.ask("conflicts");
    const list = await (query ? searchResults(kind, query)
      : source.ask("records", { kind, statuses: status ? [status] : [], offset: pageNumber() * PAGE }));
    const place = href(view, "", route.filters);
    if (standIn.place !== place || !list.records.some(({ id }) => id === standIn.id)) {
      standIn = { place, id: list.records[0]?.id };
    }
    const id = route.id || standIn.id;
    const detail = id && await source.ask("record", { id }).catch((problem) => ({ problem }));
    return { ...list, detail };
  }

  function tabs() {
    const statuses = Object.keys(state.counts[kind]).sort((a, b) => (a === "forgotten") - (b === "forgotten"));
    const tab = (status, text, many) => h("a", {
      href: href(view, "", { status }),
      "aria-current": !route.filters.q && (route.filters.status ?? "") === status && "true",
    }, text, many != null && h("span", number(many)));
    return h("nav.tabs", { "aria-label": "Filter by status" }, tab("", "All", total(kind)),
      statuses.map((status) => tab(status, label(status), total(kind, [status]))),
      kind === "memory" && tab("conflicts", "Conflicts"));
  }

  function pager(shown) {
    const [page, { status }] = [pageNumber(), route.filters];
    const [first, all] = [page * PAGE, total(kind, status && [status])];
    const turn = (text, to) => h("a.button.compact", { href: href(view, "", { status, page: to }) }, text);
    return all > PAGE && h(".line.pager",
      h("span.grow.muted.small", `${number(first + 1)}–${number(first + shown)} of ${number(all)}`),
      page > 0 && turn("Newer", page - 1), first + PAGE < all && turn("Older", page + 1));
  }

  function entry(record, current) {
    return h("li", h("a.entry", { href: href(view, record.id, route.filters), "aria-current": current && "true" },
      h(record.kind === "error" ? ".clamp.mono" : ".clamp", titleOf(record)),
      meta((record.status !== "active" || kind === "decision") && badge(record.status),
        !record.project && badge("global"), code(record.id), lookOf(record.kind).meta(record), h("span.grow"),
        when(record.updated_at))));
  }

  function draw({ records, conflicts, notices = [], detail }) {
    const { q: query } = route.filters;
    const tools = [
      searched && searchBox(`Search ${title.toLowerCase()}`, "q"),
      add && action([icon("add"), add[0]], add[1], ".primary"),
    ];
    if (conflicts) return { tools, body: [tabs(), conflictList(conflicts)] };
    if (!Object.keys(state.counts[kind]).length && !detail) return { tools, body: empty(view, ...nothingYet()) };
    const nothing = query ? empty("search", "Nothing matches", "Try other words, or clear the search.")
      : empty(view, "Nothing here", "Choose another filter.");
    const back = h("a.button.quiet.compact.back", { href: href(view, "", route.filters) }, icon("back"), title);
    return {
      tools,
      body: [
        tabs(), notices.map((notice) => h("p.entry.muted.small", notice)),
        listOf("ul", records, (record) => entry(record, record.id === detail?.record?.id)) || nothing,
        !query && records.length > 0 && pager(records.length),
      ],
      detail: detail && h(".stack", back, detail.problem || !lookOf(detail.record.kind).content
        ? empty("search", "No such record", detail.problem?.message ?? "Look under Profile.") : recordDetail(detail)),
    };
  }
  return { title, about: () => about, load, draw, tally: () => h("span.muted.small", number(total(kind))) };
}

function conflictList(conflicts) {
  const side = (name, memory, other) => h(".stack.tight",
    meta(badge(name), h("a.mono", { href: linkTo(memory) }, memory.id), memory.author, when(memory.created_at)),
    prose(memory.text), h("div", keepButton(memory, other)));
  const pairs = listOf("ul.rows", conflicts, ({ newer, older }) => (
    h("li.proposal", h(".pair.grow", side("older", older, newer), side("newer", newer, older)))));
  return pairs ? h(".stack", card("Memories that seem to disagree",
    h("span.muted.small", "Keeping one supersedes the other."), pairs))
    : empty("done", "No conflicts", "When a new memory contradicts an older one, the pair is listed here.");
}
