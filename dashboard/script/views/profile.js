// The profile

LOOKS.profile = { view: "profile", title: ({ key }) => `The profile of ${key}` };

const profileView = {
  title: "Profile",
  about: () => kindOf("profile").about,
  async load() {
    const { profiles } = await source.ask("profiles");
    const id = route.id || profiles[0]?.id;
    return { profiles, detail: id && await source.ask("record", { id, versions: versionsShown() }) };
  },
  draw({ profiles, detail }) {
    const told = ({ added, removed }) => (added.length || removed.length
      ? `Redrew the profile: ${added.length} added, ${removed.length} removed.` : "The profile is up to date.");
    const cite = (id) => h("a.mono", { href: href("memories", id) }, id);
    const nothing = () => empty("profile", "No preference stands out yet",
      ["A preference enters the profile once it recurs or keeps being recalled.",
        source.live && " Redraw it after a few sessions."]);
    const cards = profiles.map(({ id, author, statements }) => card(author,
      profiles.length > 1 && h("a.small", { href: href("profile", id) }, `History of ${id}`),
      listOf("ul.rows", statements, ({ text, sources }) => h("li", prose(text), meta("From", sources.map(cite))))
        || nothing()));
    return {
      tools: action("Redraw from memories", () => runNow("write_memory_profile", {}, told), ".primary"),
      body: detail ? h(".stack", cards, card("History", null, h(".padded", historyOf(detail)))) : nothing(),
    };
  },
};
