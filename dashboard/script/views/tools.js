// Tools, and halting them

const VERDICTS = {
  run: "Runs", warn: "Warns", ask: "Asks", propose: "Proposes", deny: "Denied", forbid: "Deny rule",
  forward: "Passes on",
};

const toolsView = {
  title: "Tools",
  about: () => "What the gate says to each tool in each mode, under your rules.",
  load: () => source.ask("tools"),
  draw({ tools, modules }) {
    const wanted = (route.filters.q ?? "").toLowerCase();
    const shown = tools.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(wanted));
    const byModule = Map.groupBy(tools, (tool) => tool.module);
    const changing = (module) => byModule.get(module).filter((tool) => tool.permission !== "read").length;
    const listed = [...new Set(shown.map((tool) => tool.module))].sort((a, b) => changing(b) - changing(a));
    const cards = listed.map((module) => card(label(module),
      [h("span.muted.small", modules[module]), moduleButton(module, byModule.get(module))],
      table(".tools", ["Tool", "Auto", "Interactive", "Permissive", ""],
        shown.filter((tool) => tool.module === module).map(toolRow))));
    return {
      tools: [searchBox("Filter tools", "q"), button([icon("halt"), "Halt…"], () => halt(), ".danger")],
      body: listOf(".stack", cards, (each) => each) || empty("search", "No tool matches", "Try another word."),
    };
  },
};

function toolRow({ name, description, verdicts, halted_by: haltedBy }) {
  const verdict = ([mode, { action: said, message }]) => h("td", { "data-label": label(mode), title: message || null },
    haltedBy ? badge("halted") : badge(said, VERDICTS[said]));
  return h("tr", h("td", h("code.strong", name), h(".muted.small.clamp", description)),
    Object.entries(verdicts).map(verdict),
    h("td", haltedBy === name ? releaseButton(name)
      : !haltedBy && button("Halt", () => halt(name), ".quiet.compact", `Halt ${name}`)));
}

const HALT_NOTE = "It stops at once in every running server, in every mode and project, until a person releases it.";
const HALT_REASON = { name: "reason", title: "Reason, shown to the agents" };
const haltOf = (target, reason, more) => (
  { target, strategy: "halt", correction: { ...reason && { reason }, ...more } });

const halt = (target = "") => openForm({
  title: "Halt a tool", key: `halt ${target}`, verb: "Halt", note: HALT_NOTE,
  fields: [{ name: "target", title: "Tool, or a glob such as mutate_*", value: target, required: true }, HALT_REASON],
  submit: (values) => run("write_verifier_renudge", haltOf(values.target, values.reason), `Halted ${values.target}.`),
});

/** A module's tools share no glob, so each gets a halt that names the module. */
function moduleButton(module, tools) {
  const running = tools.filter((tool) => !tool.halted_by).map(({ name }) => name);
  const isHalted = state.signals.some(({ correction }) => correction.module === module);
  if (!running.length) return isHalted && releaseModuleButton(module);
  return button("Halt all", () => openForm({
    title: `Halt the module ${module}`, verb: `Halt ${count(running.length, "tool")}`, note: HALT_NOTE,
    fields: [HALT_REASON],
    async submit({ reason }) {
      await inSteps("Halting", running, 1,
        ([name]) => call("write_verifier_renudge", haltOf(name, reason, { module })));
      toast(`Halted the module ${module}.`);
    },
  }), ".compact", `Halt all of ${module}`);
}

const releaseButton = (target) => button("Release",
  () => runNow("write_verifier_clear_renudge", { target }, `Released ${target}.`), ".compact", `Release ${target}`);

const releaseModuleButton = (module) => button("Release all", () => once(`release ${module}`, async () => {
  const halts = state.signals.filter(({ correction }) => correction.module === module);
  await inSteps("Releasing", halts, 1, ([{ target }]) => call("write_verifier_clear_renudge", { target }));
  toast(`Released the module ${module}.`);
}), ".compact", `Release all of ${module}`);

function haltBanners() {
  return [...Map.groupBy(state.signals, (signal) => signal.correction.module ?? signal).values()].map((signals) => {
    const [{ target, strategy, author, correction: { module, reason } }] = signals;
    const what = module ? [`${count(signals.length, "tool")} of `, h("code.strong", asText(module))]
      : h("code.strong", target);
    const halted = signals.length > 1 ? " are halted" : " is halted";
    return banner("bad", "halt",
      h("span.grow", what, strategy === "halt" ? halted : ` has a signal (${strategy})`,
        ` in every server, by ${author}`, reason ? `: ${asText(reason)}` : "."),
      module ? releaseModuleButton(module) : releaseButton(target));
  });
}
