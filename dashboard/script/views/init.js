// What `toolcrib init` would find, offered where a project has nothing yet

const surveys = new Map();  // by project: null while it is being looked for

function survey() {
  const { project } = route;
  if (!surveys.has(project)) {
    surveys.set(project, null);
    source.ask("init").catch((problem) => ({ problem })).then((found) => {
      surveys.set(project, found);
      return render();
    });
  }
  return surveys.get(project);
}

function amounts({ by_kind: byKind }) {
  const each = Object.entries(byKind).map(([name, many]) => count(many, name, kindOf(name).plural));
  return new Intl.ListFormat("en").format(each) || "nothing new";
}

function learnHistory() {
  const { project } = route;
  once("init", async () => {
    surveys.set(project, { ...surveys.get(project), isLearning: true });
    paint();
    try {
      await change("init", { dry_run: false }, (learned) => `Learned ${amounts(learned)}.`);
    } finally {
      surveys.delete(project);
    }
  });
}

function initOffer() {
  const found = survey();
  const offer = (...content) => h("section.card.offer", empty("sessions", ...content));
  const connect = ["Connect a client, and toolcrib learns from each session.", code("toolcrib install claude-code")];
  if (!found) return offer("Looking for this project's history…", "Transcripts, commits and ADRs are counted.");
  if (found.isLearning) return offer(`Learning ${amounts(found)}…`, "Agents can go on working meanwhile.");
  if (found.elsewhere || found.problem) {
    const why = found.problem?.message ?? "";
    return offer("Learn what this project already has",
      `${why} Run this in the project's folder. It says what it found, and asks first.`, code("toolcrib init"));
  }
  if (!found.imported) return offer("There is no earlier session to learn from", ...connect);
  const sources = Object.entries(found.transcripts ?? {})
    .map(([client, many]) => `${number(many)} of ${clientName(client)}`);
  return offer(`This project has ${amounts(found)} to learn from`,
    `${sources.length ? `Transcripts: ${sources.join(", ")}. ` : ""}Secrets are redacted, and it can be undone.`,
    button("Learn this", learnHistory, ".primary"));
}
