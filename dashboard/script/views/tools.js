const VERDICTS = { run: "Runs", warn: "Warns", ask: "Asks", propose: "Proposes", deny: "Denied", forbid: "Deny rule" };

const toolsView = {
  title: "Tools",
  about: () => "What the gate says to each tool in each mode, under your rules.",
  load: () => source.ask("tools"),
  draw({ tools, modules }) {
    const wanted = (route.filters.q ?? "").toLowerCase();
    const shown = tools.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(wanted));
    const changing = (module) => tools.filter((tool) => tool.module === module && tool.permission !== "read").length;
    const listed = [...new Set(shown.map((tool) => tool.module))].sort((a, b) => changing(b) - changing(a));
    const cards = listed.map((module) => card(label(module),
      h("span.muted.small", modules[module]), table(".tools", ["Tool", "Auto", "Interactive", "Permissive", ""],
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
