// Drawing

let loaded = null;  // the data of the view on screen, or {problem}
let turn = 0;
let painted = {};

async function render(moved = false) {
  const mine = ++turn;
  $("main").setAttribute("aria-busy", "true");
  let result;
  try {
    const framing = await source.ask("state");
    if (mine !== turn) return;
    state = framing;
    route = readRoute();  // only now are all the views known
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
  loaded = result;
  $("main").removeAttribute("aria-busy");
  if (state) paint(moved);
  else showWelcome(empty("errors", "The store can't be read", result.problem.message));
}

function paint(force) {
  const view = currentView();
  const place = { view: route.view, list: href(route.view, "", route.filters), id: route.id };
  force ||= place.list !== painted.list || place.id !== painted.id;
  let parts;
  try {
    if (loaded.problem) throw loaded.problem;
    parts = view.draw(loaded);
  } catch (problem) {
    parts = { body: empty("errors", "This can't be shown", problem.message, seeAll(route.view, "Start over")) };
  }
  [$("app").hidden, $("welcome").hidden, $("detail").hidden] = [false, true, !parts.detail];
  $("main").className = parts.detail ? `split${route.id ? " chosen" : ""}` : "";
  document.title = present([route.id, view.title, shortName(state.project), "toolcrib"]).join(" · ");
  swap("switcher", switcher());
  swap("nav", menu());
  swap("banners", banners());
  swap("head", [h(".grow", h("h1", view.title), h("p.muted.clamp", view.about())), parts.tools], force);
  swap("body", parts.body, force);
  swap("detail", parts.detail, force);
  if (place.list !== painted.list) $("body").scrollTop = 0;
  if (place.list !== painted.list || place.id !== painted.id) {
    $("detail").scrollTop = 0;
    if (place.view !== painted.view) $("nav").querySelector("[aria-current]").scrollIntoView({ inline: "center" });
    scrollTo(0, 0);
    if (!document.activeElement.checkVisibility()) $("main").focus({ preventScroll: true });
  }
  painted = place;
}

const drawn = new Map();

/** Replaces a region only when it would look different, and keeps the keyboard's place in it. */
function swap(id, content, force = false) {
  const [region, fresh] = [$(id), h("div", [content])];
  if (!force && drawn.get(id)?.isEqualNode(fresh)) return;
  drawn.set(id, fresh.cloneNode(true));
  const nameOf = (each) => each.id || each.ariaLabel || each.getAttribute("href") || each.textContent;
  const focused = region.contains(document.activeElement) && document.activeElement !== region
    && nameOf(document.activeElement);
  const top = region.scrollTop;
  region.replaceChildren(...fresh.childNodes);
  region.scrollTop = top;
  if (!focused) return;
  const again = [...region.querySelectorAll("a, button, input, select")].find((each) => nameOf(each) === focused);
  (again ?? region).focus({ preventScroll: true });
  if (again?.type === "search") again.selectionStart = again.value.length;
}

function switcher() {
  const shorts = state.projects.map(({ name }) => shortName(name));
  const onchange = (event) => go(href(route.view, "", { project: event.target.value }));
  return h("select", { "aria-label": "Project", title: state.project, onchange },
    state.projects.map(({ name, waiting }, index) => h("option", { value: name, selected: name === state.project },
      shorts.indexOf(shorts[index]) === shorts.lastIndexOf(shorts[index]) ? shorts[index] : name,
      waiting > 0 && name !== state.project && ` (${waiting} waiting)`)));
}

function menu() {
  return offeredViews().map(([name, view]) => [
    view.group && h("p", view.group),
    h("a", { href: href(name), "aria-current": name === route.view && "page" },
      icon(name), h("span.grow", view.title), view.tally?.()),
  ]);
}

function banners() {
  const banner = (tone, name, ...content) => h(`.callout.${tone}`, h(".line", icon(name), content));
  if (!source.live) {
    return banner("info", "file", h("span.grow", "A read-only view of ", h("span.strong", source.name)),
      button("Open another", chooseFile, ".compact"));
  }
  return state.signals.map(({ target, strategy, correction, author }) => banner("bad", "halt",
    h("span.grow", h("code.strong", target), strategy === "halt" ? " is halted" : ` has a signal (${strategy})`,
      ` in every server, by ${author}`, correction.reason ? `: ${asText(correction.reason)}` : "."),
    releaseButton(target)));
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
