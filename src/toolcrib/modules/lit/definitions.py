"""Sentences that define a term."""

import re
from dataclasses import dataclass

from toolcrib.modules.lit.document import Document
from toolcrib.modules.lit.terms import Key, key_of, noun_runs
from toolcrib.modules.lit.words import is_verb, plain, word_list

LONGEST_QUOTE = 1200  # characters; past this a "sentence" is a list or a dump

_WORD = r"[^\W_][\w'’+#.-]{0,40}"
_TERM = rf"""["“‘']?(?P<term>{_WORD}(?: {_WORD}){{0,4}}?)["”’']?"""
_OPENING = r"^(?:[\d.]+ |\(\w+\) )?(?:(?:In|For|Under|Within|By|Here|Formally)\b[^,]{0,60}, )?"
_SUBJECT = (
    rf"{_OPENING}(?:(?:The (?:term|word)|An?|The|an?|the) )?{_TERM}(?: \([^()]{{1,80}}\)|, (?:or|also) [^,]{{1,60}},)?"
)
_MEANS = (
    r"(?:(?:is|are|can be|may be) (?:defined|understood) as|refers? to|(?:shall )?means?(?! that)|denotes?|stands for)"
)
_NOT_A_KIND = r"(?!(?:good|bad|great|very|bit|little|lot|few|same|only|best|worst|most|first|last)\b)"
_DOCTRINE = "|".join(f"(?<={end})" for end in ("law", "theory", "theorem", "principle", "cycle", "model", "ism"))
_GLOSSARY = re.compile(rf"^{_TERM}(?::| [—–-]) (?=\S+ \S+ \S)")
# The surest form comes first.
_FORMS = [
    re.compile(rf"{_SUBJECT},? {_MEANS},? \S"),
    re.compile(rf"""^(?:[\d.]+ )?(?:An? |The )?["“](?P<term>[^"”]{{2,40}})["”][^.]{{0,60}}? (?:{_MEANS}|is|are)\b"""),
    re.compile(rf"{_SUBJECT} (?:is|are|was|were) (?:an?|the|any|one of) {_NOT_A_KIND}"),
    re.compile(rf"{_SUBJECT} (?:is|are) (?:[\w-]+ ){{1,3}}(?:that|which|who|whose|in which|where)\b(?<!so that)"),
    re.compile(rf"{_SUBJECT} are (?:[\w-]+ ){{0,2}}\w+[^\Ws]s (?:of|with|\w+ed|found|made)\b"),
    re.compile(rf"{_SUBJECT} is (?:\w+ )?\w+(?:ion|ment|ness|ity|dom|ure|ledge|ance|ence) (?:of|from|between) "),
    re.compile(rf"{_SUBJECT}(?:{_DOCTRINE}) (?:(?:states|holds|says) that|describes) "),
    re.compile(rf"{_SUBJECT} (?:occurs?|happens?|arises?|is) when\b"),
    _GLOSSARY,
    re.compile(rf"{_SUBJECT}, (?:an?|the) [^,]{{10,120}}, "),
]
_GLOSSARY_FORM = _FORMS.index(_GLOSSARY)
_WILL = r"(?:(?:shall|will|may|can|might|would|now|here|therefore|propose to|am going to|are going to) ){0,2}"
_AUTHOR = rf"(?:(?:[Ww]e|I)(?:['’]ll)? {_WILL}|[Ll]et(?: us| me|['’]s) )"
_NAMING = re.compile(
    rf"\b(?:called|known as|termed|dubbed|referred to as|what \w+ {_WILL}(?:calls?|terms?)"
    rf"|{_AUTHOR}(?:call|term|name) (?:this|it|these|them)|{_AUTHOR}refer to [^,.;]{{1,60}}? as"
    r"|(?:go(?:es)? by|known by|under|receives?) the name of) "
    r"""(?:an? |the )?["“‘']?"""
)
_NAME_OF = r"the (?:name|term|word|title|label)(?: of)?"
_COINED = rf"(?:an? |the )?{_TERM}"
# An author's own stipulations, which may stand anywhere in a sentence.
_STIPULATIONS = [
    re.compile(pattern)
    for pattern in (
        rf"\b(?:{_AUTHOR}(?:give|apply|reserve)|gives|gave|ha(?:ve|s) given) {_NAME_OF} {_TERM} (?:to|for) ",
        rf"(?:\b(?:[Tt]o|which) [^.;]{{0,120}}?{_AUTHOR}give|\b(?:is|are|be|been) given)"
        rf" the name(?: of)? {_COINED}[,.;:]",
        rf"\b(?i:{_NAME_OF}) {_COINED} (?:is|was|will be|may be|has been) (?:given|applied|reserved|used) (?:to|for) ",
        rf"\b{_AUTHOR}(?:use|employ) {_NAME_OF} {_COINED} (?:for|to (?:mean|denote|refer|describe|cover|stand))\b",
        rf"\b[Bb]y (?:{_NAME_OF} )?{_COINED},? (?:{_AUTHOR}mean|I understand|is (?:meant|understood))\b",
        rf"\b{_AUTHOR}(?:mean|understand) by {_COINED}(?:,| (?:is|the|an?|any|all|those|whatever)) ",
        rf"\b{_AUTHOR}define (?:{_NAME_OF} )?{_COINED} (?:as|to be|to mean) ",
        rf"""\b{_AUTHOR}call (?:[^.;"“]{{0,80}}? )?(?=["“‘]){_TERM}[,.]?["”’]""",
        rf"\b{_AUTHOR}call (?:such|an?|any|this|these|those) [^.;]{{1,80}}? an? {_TERM}(?:[,.;]| (?:if|when) )",
    )
]
_INNER_WORDS = ("of", "and", "for", "de")
_LABELS = re.compile(
    r"(?i)(?:appendix|chapter|part|note|warning|tip|example|usage|important|caution|todo|step|premise|conclusion|objection|reply|see|copyright|answer|question|problem|solution|goal|default|author|source)s?\b"
)


@dataclass(frozen=True)
class Definition:
    sentence: int
    form: int

    @property
    def emphasis(self) -> float:
        """What it adds to the term's weight. "Label: text" is often no definition."""
        return 0.8 if self.form == _GLOSSARY_FORM else 2.0


def find_definitions(document: Document) -> dict[Key, Definition]:
    """For each term, the first sentence that defines it in the surest form."""
    best: dict[Key, Definition] = {}
    for index, sentence in enumerate(document.sentences):
        if len(sentence.text) > LONGEST_QUOTE or sentence.text.endswith("?"):
            continue
        for term, form in _defined_in(sentence.text):
            key = key_of(term)
            if key and (key not in best or form < best[key].form):
                best[key] = Definition(index, form)
    return best


def _defined_in(text: str) -> list[tuple[str, int]]:
    found = []
    for form, pattern in enumerate(_FORMS):
        match = pattern.match(text)
        if match and _is_term(match["term"], quoted=text[: match.start("term")].endswith(('"', "“"))):
            if not (form == _GLOSSARY_FORM and _LABELS.match(match["term"])):
                found.append((re.sub(r"^(?:The|This|the|this) ", "", match["term"]), form))
            break
    for match in filter(None, (pattern.search(text) for pattern in _STIPULATIONS)):
        if _is_term(match["term"], quoted=text[: match.start("term")].endswith(('"', "“", "‘", "'"))):
            found.append((match["term"].rstrip(".'’"), 0))
    for naming in _NAMING.finditer(text):
        rest = text[naming.end() : naming.end() + 100]
        mention, _ = next(noun_runs("the " + rest), (None, False))
        if mention and mention.start == len("the "):
            found.append((rest[: mention.end - len("the ")], 2))
    return found


def _is_term(phrase: str, *, quoted: bool) -> bool:
    words = [plain(word) for word in phrase.split()]
    if quoted:
        return 0 < len(words) <= 5 and not word_list("function").issuperset(words)
    if len(words) == 1 and (words[0] in word_list("vague") or words[0] in word_list("discourse")):
        return False
    outer = [word for at, word in enumerate(words) if not (0 < at < len(words) - 1 and word in _INNER_WORDS)]
    if words[0] in word_list("vague") and "of" in words:
        return False
    return (
        words[0][0].isalpha()
        and words[0] not in word_list("adjectives")
        and not any(word in word_list("function") and word not in ("second", "first", "third") for word in outer)
        and words[-1] not in word_list("function")
        and not any(is_verb(word) and not word.endswith(("ing", "ed")) for word in outer)
    )
