"""The word lists of data/memory/claims.toml, ready to look up."""

from collections import defaultdict
from functools import cache

from toolcrib.core.shipped import load_data
from toolcrib.language.wording import stem


class Lexicon:
    def __init__(self) -> None:
        rules = load_data("memory", "claims.toml")

        def listed(*names: str) -> frozenset[str]:
            return frozenset(word for name in names for word in rules[name].split())

        self.filler = listed("filler", "possessives")
        self.possessives = listed("possessives")
        self.holding = listed("holding")
        self.platforms = listed("platforms")
        self.negations = listed("negations", "denying")
        self.unsure = listed("unsure")
        self.no_claim = listed("unsure", "past", "pronouns") | {"?"}
        self.reasons = listed("reasons")
        self.copulas = listed("copulas")
        self.changing = listed("changing")
        self.linking = listed("copulas", "linking", "changing", "denying")
        self.placing = listed("placing")
        self.listing = listed("listing")
        self.verbs = self.linking | listed("stating", "placing", "listing", "holding")
        self.scoping = listed("scoping")
        self.prepositions = listed("prepositions", "scoping")
        self.qualities = listed("qualities")
        self.attributes = frozenset(map(stem, listed("attributes")))
        self.units = frozenset(map(stem, listed("units")))
        self.opposite_of: dict[str, str] = {}
        self.spelling = {word: str(number) for number, word in enumerate(rules["numbers"].split())}
        self.choices: dict[str, set[int]] = defaultdict(set)
        for word, opposite in map(str.split, rules["opposites"]):
            self.spelling[word] = self.opposite_of.setdefault(stem(opposite), stem(word))
        for group, choices in enumerate(rules["choices"]):
            for spellings in (choice.split("/") for choice in choices.split()):
                self.spelling |= dict.fromkeys(spellings, stem(spellings[0]))
                self.choices[stem(spellings[0])].add(group)


@cache
def lexicon() -> Lexicon:
    return Lexicon()
