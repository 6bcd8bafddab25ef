import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

GUIDE = "read_lit_generate_study_guide"
NOTES = """# Volcanoes

A volcano is an opening in the crust through which molten rock escapes. Magma refers to molten rock below
the surface. Magma contains dissolved gases. Rising pressure causes eruptions.

## Hazards

Eruptions produce ash. Mudflows called lahars can bury towns. Ash does not cause earthquakes. The problem
is a lack of warning. Calderas are basins that form after a collapse.
"""
FLAT = " ".join(NOTES.split())


def concepts_of(crib, text):
    found = crib.call("read_lit_extract_concepts", text=text, limit=30)["concepts"]
    return {concept["term"].lower(): concept for concept in found}


def test_definitions_are_the_texts_own_sentences(crib):
    defined = {term: c["definition"] for term, c in concepts_of(crib, NOTES).items() if c["definition"]}
    assert defined.keys() == {"volcano", "magma", "lahars", "calderas"}
    assert defined["magma"] == "Magma refers to molten rock below the surface."
    assert all(sentence in FLAT for sentence in defined.values())


def test_relations_keep_their_direction_and_negation(crib):
    concepts = concepts_of(crib, NOTES)
    relations = {
        (term, found["relation"], found["term"].lower()): found
        for term, concept in concepts.items()
        for found in concept["relationships"]
    }
    assert ("eruptions", "produces", "ash") in relations
    assert ("ash", "produced_by", "eruptions") in relations
    assert relations["ash", "causes", "earthquakes"]["negated"]
    assert all(found["quote"] in FLAT for found in relations.values())


def test_the_object_of_a_preposition_is_not_made_the_cause(crib):
    water = concepts_of(crib, "A shortage of water causes famine. Water is a liquid.")["water"]
    assert "causes" not in [found["relation"] for found in water["relationships"]]


def revealed(cloze):
    return html.unescape(re.sub(r"\{\{c1::(.*?)\}\}", r"\1", cloze))


def test_a_study_guide_is_made_of_the_texts_sentences(crib):
    guide = crib.call(GUIDE, content=NOTES)
    assert [(entry["heading"], entry["level"]) for entry in guide["outline"]] == [("Volcanoes", 1), ("Hazards", 2)]
    assert guide["summary"][0].startswith("A volcano is")
    assert guide["summary"] == sorted(guide["summary"], key=FLAT.index)
    assert len(guide["terms"]) == 4 <= len(guide["cards"])
    for card in guide["cards"]:
        assert revealed(card["cloze"]) in FLAT
        assert not re.search(rf"\b{card['answer']}\b", re.sub(r"\{\{.*?\}\}", "", card["cloze"]), re.IGNORECASE)


def test_cards_keep_the_users_text_as_text(crib):
    sentence = 'A macro is a rule like <script>x</script>, {{c2::y}}, std::map, [sound:a.mp3], "q" & more.'
    lines = crib.call(GUIDE, content=sentence)["anki_import"].splitlines()
    assert lines[:3] == ["#separator:tab", "#html:true", "#notetype:Cloze"]
    front, _ = lines[3].split("\t")
    assert revealed(front) == sentence
    assert not re.search(r'[<>"{}\[]|::', front.replace("{{c1::macro}}", ""))


PIECES = [
    "The ",
    "cell",
    " is a ",
    "called ",
    " because ",
    "Therefore ",
    ". ",
    ", ",
    "\n",
    "\n\n",
    "# ",
    "*",
    "/",
    "'s",
    "İ",
    '"',
    "- ",
    ": ",
    "<b>",
    "_",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_jumble_gets_an_answer(crib, pieces):
    text = "The cell is the unit of the body and of the mind. " + "".join(pieces)
    crib.call(GUIDE, content=text)
    for tool in ("analyze_text", "extract_concepts", "analyze_philosophy"):
        assert crib.call(f"read_lit_{tool}", text=text)["language"]


@pytest.mark.parametrize(
    ("term", "sentence"),
    [
        ("osmosis", "Osmosis is diffusion of water across a membrane."),
        ("newton's second law", "Newton's second law states that force equals mass times acceleration."),
        ("dna", "DNA (deoxyribonucleic acid) is the molecule that carries genes."),
        ("licensor", '"Licensor" shall mean the owner of the work.'),
        ("recession", "A recession occurs when output falls for two quarters."),
        ("stack", "Stack: a collection that gives back its newest item first"),
        ("drift", 'Let us give the name of "drift" to the slow change of a custom.'),
        ("folk memory", "Let us give the name of folk memory to what a village recalls."),
        ("inertia", "We shall give the name ‘inertia’ to this reluctance."),
        ("inertia", "To this reluctance we may give the name of inertia."),
        ("inertia", "The name inertia is given to this reluctance."),
        ("inertia", "This reluctance goes by the name of inertia."),
        ("liberty", "By liberty I mean the absence of outward hindrance."),
        ("liberty", "I understand by liberty the absence of outward hindrance."),
        ("rent", "I shall use the word rent to denote any unearned income."),
        ("rent", "We define rent as any unearned income."),
        ("rent", "We will refer to such income as rent."),
        ("rent", "Let us call this rent."),
        ("public good", 'A thing that all can enjoy we will call a "public good".'),
        ("public good", "Let us call such a thing a public good."),
    ],
)
def test_forms_of_definition(crib, term, sentence):
    assert concepts_of(crib, sentence)[term]["definition"] == sentence


def test_calling_a_function_defines_nothing(crib):
    assert (
        concepts_of(crib, "When we call parse, the parser reads the file.").get("parse", {}).get("definition") is None
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "Give the name of the author to the clerk.",
        "She gave the name of her doctor to the nurse.",
        "He gave the name of the driver to the police.",
        "By evening we understand the problem.",
        "We call a taxi when it rains.",
    ],
)
def test_naming_somebody_defines_nothing(crib, sentence):
    assert not any(concept["definition"] for concept in concepts_of(crib, sentence).values())
