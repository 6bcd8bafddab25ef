"""The literature tools. Each reads the text once, and answers only for English."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.lit import study
from toolcrib.modules.lit.arguments import ROLES, find_parts
from toolcrib.modules.lit.concepts import Concepts, describe, excerpt
from toolcrib.modules.lit.document import Document, parse
from toolcrib.modules.lit.language import language_shares
from toolcrib.modules.lit.readability import readability, sentiment

Text = Annotated[str, Arg("English prose, plain or Markdown", max_length=3_000_000)]

_LEAST_ENGLISH = 0.7
_ALL_ENGLISH = 0.9
_STEADY_SAMPLE = 100  # words
_LONGEST_LIKELY_SENTENCE = 100  # words, on average


def _read(ctx: ReadContext, text: str) -> tuple[Document, str]:
    """The parsed text, and the code of its language."""
    document = parse(text, ctx.check_cancelled)
    if not document.sentences:
        raise ToolError("invalid_arguments", "The text has no prose: only headings, code, tables or numbers.")
    shares = language_shares(document.sentences)
    english = shares.pop("en", 0)
    if english < _LEAST_ENGLISH:
        other = next(iter(shares))
        ctx.notice(
            f"{'Much of the' if english else 'The'} text is not English (best guess: {other}). "
            "The formulas and word rules are for English only, so it was not analysed."
        )
        return document, other
    if english < _ALL_ENGLISH:
        ctx.notice(f"About {1 - english:.0%} of the text does not look like English, which skews the results.")
    return document, "en"


@tool()
def read_lit_analyze_text(ctx: ReadContext, text: Text) -> Result:
    """Reading level by Flesch-Kincaid and other published formulas, with the hardest sentences, key
    concepts and sentiment. Code and markup are left out. Text that isn't English gets no grade."""
    document, language = _read(ctx, text)
    if language != "en":
        empty: Result = dict.fromkeys(("reading_level", "flesch_kincaid", "sentiment"))
        return {"language": language, **empty, "key_concepts": [], "hardest_sentences": []}
    result = readability(document.sentences)
    words, sentences = result["counts"]["words"], result["counts"]["sentences"]
    if words < _STEADY_SAMPLE:
        ctx.notice(f"The formulas are unsteady on fewer than {_STEADY_SAMPLE} words; this text has {words}.")
    if words / sentences > _LONGEST_LIKELY_SENTENCE:
        ctx.notice("The text has few sentence endings, which inflates its grade.")
    return {
        "language": language,
        **result,
        "key_concepts": [term.name for term in Concepts.of(document).terms[:10]],
        "sentiment": sentiment(document.sentences),
    }


@tool()
def read_lit_extract_concepts(
    ctx: ReadContext,
    text: Text,
    limit: Annotated[int, Arg("How many concepts", minimum=1, maximum=100)] = 15,
) -> Result:
    """A text's main terms, each with the sentence that defines it (null if none does) and the relations
    that its sentences state, such as causes, contains or is_a, each quoted."""
    document, language = _read(ctx, text)
    if language != "en":
        return {"language": language, "concepts": []}
    concepts = describe(document, Concepts.of(document), limit)
    if not concepts:
        ctx.notice("No term was found.")
    return {"language": language, "concepts": concepts}


@tool()
def read_lit_generate_study_guide(
    ctx: ReadContext,
    content: Text,
    max_cards: Annotated[int, Arg("How many cloze cards, at most", minimum=1, maximum=100)] = 15,
) -> Result:
    """An outline, a summary, defined terms and cloze cards, all from the text's own sentences. Save
    `anki_import` as a .txt file and open it with Anki's File > Import."""
    document, language = _read(ctx, content)
    if language != "en":
        return {"language": language, "outline": [], "summary": [], "terms": [], "cards": []}
    sentences, concepts = document.sentences, Concepts.of(document)
    salience = study.Salience(document, concepts)
    summary = salience.best(list(range(len(sentences))), min(8, round(len(sentences) ** 0.5)))
    outline = study.outline(document, concepts, salience)
    if len(outline) < len(document.headings):
        ctx.notice(f"The outline shows {len(outline)} of {len(document.headings):,} headings.")
    cards = study.cloze_cards(document, concepts, salience, max_cards)
    if not cards:
        ctx.notice("No sentence suits a card.")
    defined = [term for term in concepts.terms if term.key in concepts.definitions]
    if not defined:
        ctx.notice("No sentence defines a term, so `terms` is empty.")
    return {
        "language": language,
        "outline": outline,
        "summary": [excerpt(sentences[index].text) for index in summary],
        "terms": [
            {"term": term.name, "definition": sentences[concepts.definitions[term.key].sentence].text}
            for term in defined[: max(20, max_cards)]
        ],
        "cards": cards,
        "anki_import": study.anki_file(cards),
    }


@tool()
def read_lit_analyze_philosophy(
    ctx: ReadContext,
    text: Text,
    limit: Annotated[int, Arg("How many of each part, at most", minimum=1, maximum=200)] = 20,
) -> Result:
    """The claims, premises, conclusions, objections and replies of an argument, each quoted with the cue
    word that marks it, and which premises lead to which conclusion. It does not judge validity."""
    document, language = _read(ctx, text)
    parts = find_parts(document) if language == "en" else []
    if language == "en" and not parts:
        ctx.notice("No argument was found: no word such as because, therefore or 'one might object' marks one.")
    found = {role: [part.shown() for part in parts if part.role == role] for role in ROLES}
    found["arguments"] = [
        {"conclusion": excerpt(part.quote), "premises": [excerpt(ground.quote) for ground in part.grounds]}
        for part in parts
        if part.grounds
    ]
    if any(len(entries) > limit for entries in found.values()):
        ctx.notice(f"Only the first {limit} of each part are shown; `counts` has the totals.")
    return {
        "language": language,
        **{role: entries[:limit] for role, entries in found.items()},
        "counts": {role: len(entries) for role, entries in found.items()},
        "basis": "Found by cue words. Where cue is null, only the sentence's place suggests its role.",
    }
