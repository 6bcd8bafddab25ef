// One record in full

/** The heading, and the rest of a title that is too long for one or holds a block of code. */
function headingAndRest(record) {
  const [title, look] = [titleOf(record), lookOf(record.kind)];
  const fence = look.isMono || look.repeatsTitle ? -1 : title.search(FENCE);
  const lead = title.slice(0, Math.max(fence, 0)).trim();
  if (lead && lead.length <= LONG_TEXT) return [h("h2.prose", withCode(lead)), rich(title.slice(fence))];
  if (fence < 0 && title.length <= LONG_TEXT) return [h(look.repeatsTitle ? "h2.clamp" : "h2.prose", heading(record))];
  const start = title.slice(0, LONG_TEXT);
  return [h("h2.clamp", look.isMono ? h("span.mono", start) : inline(start)), section("In full", rich(title))];
}

/** A look of its own shows the links among records of its kind itself. */
function linkedRecords({ record, related }) {
  const others = related.filter(({ kind, status }) => status !== "forgotten" && !(kind === record.kind && LOOKS[kind]));
  return section("Linked records", listOf("ol.timeline", others, (other) => h("li", h("div",
    h(".clamp.strong", h("a", { href: linkTo(other) }, heading(other))),
    meta(label(other.kind), code(other.id), when(other.created_at))))));
}

function recordDetail(answer) {
  const { record, caveat } = answer;
  const look = lookOf(record.kind);
  const [head, rest] = headingAndRest(record);
  const isForgotten = record.status === "forgotten";
  const copyLink = () => copy(new URL(linkTo(record), location.href).href, `the link to ${record.id}`);
  return [
    h(".stack.tight",
      meta((isForgotten || kindOf(record.kind).statuses.length !== 1) && badge(record.status),
        !record.project && badge("global"), code(record.id),
        h("span", `by ${record.author}, `, when(record.created_at))),
      head, !head.matches(".clamp") && rest),
    source.live && h(".wrap", !isForgotten && look.actions(record), h(".line.trailing",
      button(icon("link"), copyLink, ".quiet.compact", "Copy link"),
      isForgotten ? button("Restore", () => restore(record), ".primary")
        : button("Forget", () => forget(record), ".danger"))),
    isForgotten && h("p.callout.plain", "Agents no longer see this."),
    caveat && h("p.callout.warn", `This may be out of date: ${caveat}.`),
    head.matches(".clamp") && rest,
    look.content(answer),
    !look.showsLinks && linkedRecords(answer),
    section("History", historyOf(answer)),
  ];
}
