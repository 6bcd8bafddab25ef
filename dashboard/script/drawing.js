// Drawing

let loaded = null;  // the data of the view on screen, or {problem}, and the route that it belongs to
let turn = 0;
let painted = {};
let unknownProject = "";  // that of the link which was opened

async function render(moved = false) {
  const mine = ++turn;
  $("main").setAttribute("aria-busy", "true");
  let result;
  try {
    const framing = await source.ask("state");
    if (mine !== turn) return;
    state = framing;
    route = readRoute();  // only now are all the views known
    if (moved || state.unknown_project) unknownProject = state.unknown_project;
    if (route.project !== state.project || !location.hash.includes("project=")) {
      route.project = state.project;
      history.replaceState(null, "", href(route.view, route.id, route.filters));
    }
    result = await currentView().load();
  } catch (problem) {
    if (problem.locked) return showLocked();
    result = { problem };
  }
  if (mine !== turn) return;
  loaded = { ...result, route };
  $("main").removeAttribute("aria-busy");
  if (state) paint(moved);
  else showWelcome(empty("errors", "The store can't be read", result.problem.message));
}

function paint(force = false) {
  if (loaded.route !== route) return;  // the next view is on its way
  const view = currentView();
  const place = { view: route.view, list: href(route.view, "", { ...route.filters, versions: "" }), id: route.id };
  const isElsewhere = place.list !== painted.list || place.id !== painted.id;
  let parts;
  try {
    if (loaded.problem) throw loaded.problem;
    parts = view.draw(loaded);
  } catch (problem) {
    parts = { body: empty("errors", "This can't be shown", problem.message, seeAll(route.view, "Start over")) };
  }
  document.title = present([route.id, view.title, shortName(state.project), "toolcrib"]).join(" · ");
  steadily(() => {
    [$("app").hidden, $("welcome").hidden, $("detail").hidden] = [false, true, !parts.detail];
    $("main").className = parts.detail ? `split${route.id ? " chosen" : ""}` : "";
    swap("switcher", switcher());
    swap("nav", menu());
    swap("banners", banners());
    const head = [h(".grow", h("h1", view.title), h("p.muted.clamp", view.about())), parts.tools];
    for (const [id, content] of Object.entries({ head, body: parts.body, detail: parts.detail })) {
      swap(id, content, force || isElsewhere);
    }
    if (place.list !== painted.list) $("body").scrollTop = 0;
    if (!isElsewhere) return;
    $("detail").scrollTop = 0;
    if (place.view !== painted.view) $("nav").querySelector("[aria-current]").scrollIntoView({ inline: "center" });
    scrollTo(0, 0);
    if (!document.activeElement.checkVisibility()) $("main").focus({ preventScroll: true });
  });
  painted = place;
}

const drawn = new Map();

/** Replaces a region only when it would look different, and keeps the keyboard's place in it. */
function swap(id, content, force = false) {
  const [region, fresh] = [$(id), h("div", [content])];
  if (!force && drawn.get(id)?.isEqualNode(fresh)) return;
  drawn.set(id, fresh.cloneNode(true));
  const [top, putBack] = [region.scrollTop, keyboardPlace(region)];
  region.replaceChildren(...fresh.childNodes);
  region.scrollTop = top;
  putBack();
}

const banner = (tone, name, ...content) => h(`.callout.${tone}`, h(".line", icon(name), content));

function banners() {
  if (!source.live) {
    return banner("info", "file", h("span.grow", "A read-only view of ", h("span.strong", source.name)),
      button("Open another", chooseFile, ".compact"));
  }
  return [
    unknownProject && banner("warn", "errors",
      h("span.grow", "This store has no project ", h("span.strong", unknownProject),
      ". You are looking at ", h("span.strong", state.project), ".")),
    state.unfinished?.map((notice) => banner("warn", "pending", h("span.grow", notice))),
    haltBanners(),
  ];
}

function showLink(tone, text) {
  $("link").className = tone;
  if ($("link").textContent !== text) $("link").textContent = text;
}

function showWelcome(content, problem) {
  [$("app").hidden, $("welcome").hidden] = [true, false];
  $("welcome").replaceChildren(...present([
    h("h1", brand()), h(".card", content), problem && h("p.callout.bad", { role: "alert" }, problem)]));
}

function showLocked() {
  source = null;
  showWelcome(empty("tools", "This dashboard needs its token",
    "Open the full URL that the command printed. Each run has a new token.", code("toolcrib dashboard")));
}

function showDropZone(problem) {
  showWelcome(empty("file", "Drop an export here",
    "It is read in this page and goes nowhere else. To make changes, run “toolcrib dashboard” instead.",
    code("toolcrib export > export.jsonl"), button("Choose a file", chooseFile, ".primary")), problem);
}
