// How a record looks by its kind's declaration alone. A file beside this one adds to LOOKS what is special to a kind:
//   title(record), isMono, repeatsTitle                  its heading; the last if its content holds that text too
//   gist(record), meta(record), showsActive, isUndated   its row
//   actions(record), content(answer), showsLinks         its buttons and its body, which may show its links itself
//   compared(fields)                                     more for its history to compare
//   add, tabs, canTag                                    its list's button, further tabs, and tagging many at once
//   emptyTitle, nothingYet(), offer()                    what an empty list says

const LOOKS = Object.create(null);
const UNDECLARED = {
  about: "", details: [], facets: [], links: [], statuses: [], running: [], defaults: {}, own_text: true,
};
const PASSAGE_BREAK = "\n\u2003\n";  // as in store/layouts.py

const kindOf = (name) => (state?.kinds ?? DECLARED_KINDS).find((kind) => kind.name === name)
  ?? { ...UNDECLARED, name, plural: name };
const tags = ({ fields }) => present([fields.tags]).map((tag) => badge("tag", asText(tag)));

function lookOf(name) {
  const kind = kindOf(name);
  const words = label(kind.plural).toLowerCase();
  return {
    view: Object.hasOwn(OWN_VIEWS, kind.plural) ? `all-${kind.plural}` : kind.plural,
    meta: (record) => tags(record).slice(0, 3),
    actions: () => [],
    content: ({ record }) => declaredContent(kind, record),
    compared: () => ({}),
    tabs: [],
    nothingYet: () => [`This project's ${words} are listed here once there are any.`],
    ...LOOKS[name],
  };
}

function titleOf(record) {
  const { id, kind, fields, text, derived } = record;
  const { title, own_text: isOwn } = kindOf(kind);
  const ownWords = isOwn ? text : text.trim().split("\n")[0];
  return asText(LOOKS[kind]?.title?.(record) || derived.title || fields[title] || ownWords) || id;
}

const heading = (record) => (lookOf(record.kind).isMono ? h("span.mono", titleOf(record)) : inline(titleOf(record)));
const linkTo = (record) => href(lookOf(record.kind).view, record.id);
const titleLink = (record) => h("a.title.clip", { href: linkTo(record) }, heading(record));

/** Short values as a table of facts, a section for each of the others, and the text unless those stand for it. */
function declaredContent({ title, details }, record) {
  const { fields, text } = record;
  const passages = text.split(PASSAGE_BREAK);
  const isShown = text.trim() === titleOf(record).trim() || (fields[title] && details.length > 0);
  const given = details.map((name) => [label(name), fields[name]]).filter(([, value]) => asText(value));
  const isShort = ([, value]) => typeof value !== "object" && /^.{0,80}$/.test(value);
  return [
    facts(given.filter(isShort).map(([name, value]) => [name, drawValue(value)])),
    given.filter((each) => !isShort(each)).map(([name, value]) => section(name, drawValue(value))),
    !isShown && section("Text", passages.length === 1 ? prose(text)
      : listOf("ol.timeline", passages, (passage) => h("li", prose(passage)))),
  ];
}

function drawValue(value) {
  if (Array.isArray(value)) {
    return value.some((item) => item?.constructor === Object)
      ? listOf("ol.timeline", value, (item) => h("li", h("div", drawValue(item)))) : bullets(value);
  }
  if (value?.constructor === Object) {
    return facts(Object.entries(value).map(([name, each]) => [label(name), drawValue(each)]));
  }
  if (typeof value === "boolean") return prose(value ? "Yes" : "No");
  return /^\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)$/.test(value) ? when(value) : asText(value) && prose(value);
}
