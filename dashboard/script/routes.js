// Routes, as in #/errors/err-001?project=…&status=resolved

let source = null;
let route = { view: "overview", id: "", project: "", filters: {} };
let state = null;

function readRoute() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  const [view, id = ""] = path.split("/");
  const { project = route.project, ...filters } = Object.fromEntries(new URLSearchParams(query));
  return { view: offeredViews().some(([name]) => name === view) ? view : "overview", id, project, filters };
}

function href(view, id = "", filters = {}) {
  const given = Object.entries({ project: route.project, ...filters }).filter(([, value]) => value);
  const query = String(new URLSearchParams(given)).replaceAll("%2F", "/");
  return `#/${view}${id && `/${encodeURIComponent(id)}`}${query && `?${query}`}`;
}

function go(hash) {
  if (location.hash === hash) render(true);
  else location.hash = hash;
}
