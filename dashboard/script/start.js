// Start

const POLL_MS = 2000;
const fromDisk = location.protocol === "file:";

function chooseFile() {
  h("input", { type: "file", onchange: (event) => openExport(event.target.files[0]) }).click();
}

async function openExport(file) {
  try {
    source = exportSource(file.name, readExport(await file.text()));
  } catch (problem) {
    return source ? toast(problem.message, "bad") : showDropZone(problem.message);
  }
  if (state) history.replaceState(null, "", "#/");
  lastSearch = null;
  showLink("plain", "Export");
  await navigate();
}

/**
 * Takes the token out of the address, so that neither a copied link nor a bookmark holds it. An earlier run's URL
 * must not displace a token that works, so a new one is tried before it is kept.
 */
async function signIn() {
  const { token, ticket } = Object.fromEntries(new URLSearchParams(location.hash.startsWith("#/") ? ""
    : location.hash.slice(1)));
  if (token || ticket) history.replaceState(null, "", source ? href(route.view, route.id, route.filters) : "#/");
  const traded = ticket && await fetch("token", { method: "POST", headers: bearer(ticket) });
  const [given, kept] = [traded?.ok ? (await traded.json()).token : token, remembered("token")];
  const mayWork = (secret) => liveSource(secret).ask("pulse").then(() => true, (problem) => !problem.locked);
  const isNew = given && given !== kept && (!(kept || source) || await mayWork(given));
  const known = isNew ? remembered("token", given) : kept;
  if (known) source = liveSource(known);
  if (source) showLink("good", "Live");
  else showLocked();
}

async function navigate() {
  if (!fromDisk && (!source || !location.hash.startsWith("#/"))) await signIn();
  if (!source) return;
  route = readRoute();
  closeDialog();
  await render(true);
}

async function poll() {
  if (source && !document.hidden && !$("main").ariaBusy) {
    try {
      const { pulse } = await source.ask("pulse");
      const wasOffline = $("link").className === "bad";
      showLink("good", "Live");
      if (pulse !== state?.pulse || wasOffline) await render();
    } catch (problem) {
      if (problem.locked) showLocked();
      showLink("bad", "Offline");
    }
  }
  setTimeout(poll, POLL_MS);
}

function start() {
  if (remembered("theme")) document.documentElement.dataset.theme = remembered("theme");
  const help = button(icon("help"), showHelp, ".quiet.compact", "Keyboard shortcuts");
  help.id = "help";
  $("brand").append(brand());
  $("foot").append(help, button(icon("theme"), toggleTheme, ".quiet.compact", "Switch between light and dark"));
  $("skip").addEventListener("click", () => $("main").focus());
  // The button that opened a dialog may have been redrawn since.
  $("dialog").addEventListener("close", () => {
    if (document.activeElement.closest("#app") || $("dialog").open) return;
    $($("detail").checkVisibility() ? "detail" : "body").focus({ preventScroll: true });
  });
  guardClicks();
  addEventListener("hashchange", navigate);
  addEventListener("keydown", onKey);
  setInterval(() => {
    for (const time of document.querySelectorAll("time")) time.textContent = relative(time.dateTime);
  }, 30_000);
  if (!fromDisk) {
    // Another tab has opened a new run's URL.
    addEventListener("storage", ({ key }) => key === "token" && signIn().then(() => source && render()));
    return navigate().finally(() => setTimeout(poll, POLL_MS));
  }
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop" && event.dataTransfer.files.length) openExport(event.dataTransfer.files[0]);
    });
  }
  showDropZone();
}

start();
