"""Whether two texts give one subject different values, or one denies the other. When unsure, they don't."""

import re
from functools import lru_cache
from itertools import combinations, product

from toolcrib.language.claims import Claim, Term, claims_in
from toolcrib.language.lexicon import lexicon
from toolcrib.language.reversals import is_reversed, may_reverse, rivals
from toolcrib.language.rules import substance
from toolcrib.language.wording import sentences

_READ_CHARS = 4000
_READ_SENTENCES = 30
_SHARE_IN_COMMON = 1 / 3
_MOST_DIFFERING = 3
_WORD = re.compile(r"[a-z]+|\d+|\w")
_NUMERIC = ("number", "quantity")
_DESCRIBING = ("ed", "able", "ible", "ive", "ous", "ful", "less")


def contradict(older: str, newer: str) -> bool:
    ours, theirs = _outline(older[:_READ_CHARS]), _outline(newer[:_READ_CHARS])
    same_opening = older[:200].split()[:4] == newer[:200].split()[:4]
    return any(
        is_reversed(first, second)
        or (_overlap(our_words, their_words) and claims_in(second) and _sentences_clash(first, second))
        for our_place, (first, our_words) in enumerate(ours.items())
        for their_place, (second, their_words) in enumerate(theirs.items())
        # A later sentence leans on the first: "Billing. The port is 80." and "Auth. The port is 90."
        if (same_opening or not (our_place and their_place)) and first not in theirs and second not in ours
    )


def claiming_sentences(text: str) -> list[str]:
    return [sentence for sentence in _outline(text[:_READ_CHARS]) if claims_in(sentence) or may_reverse(sentence)]


def claimed_words(text: str) -> str:
    """What to search by, for the notes that a text may contradict."""
    return " ".join(part for sentence in claiming_sentences(text) for part in (sentence, *rivals(sentence)))


def _overlap(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return len(ours & theirs) >= _SHARE_IN_COMMON * min(len(ours), len(theirs))


@lru_cache(maxsize=1024)
def _outline(text: str) -> dict[str, frozenset[str]]:
    """Each sentence with the starts of its words, by which most pairs are ruled out unparsed."""
    known = lexicon()
    return {
        sentence: frozenset(
            word[:4]
            for word in _WORD.findall(sentence.lower())
            if word not in known.filler and word not in known.prepositions
        )
        for sentence in map(substance, sentences(text)[:_READ_SENTENCES])
    }


def _sentences_clash(older: str, newer: str) -> bool:
    ours, theirs = claims_in(older), claims_in(newer)
    repeated = {(claim.keys, claim.denied) for claim in ours} & {(claim.keys, claim.denied) for claim in theirs}
    return any(
        _clash(first, second)
        for first, second in product(ours, theirs)
        if repeated.isdisjoint({(first.keys, first.denied), (second.keys, second.denied)})
    )


def _clash(first: Claim, second: Claim) -> bool:
    if first.keys.isdisjoint(second.keys) and not _bare_choices(first, second):
        return False
    ours = [term for term in first.terms if term.key not in second.keys]
    theirs = [term for term in second.terms if term.key not in first.keys]
    if max(len(ours), len(theirs)) > _MOST_DIFFERING:
        return False
    if first.denied != second.denied:
        denied, affirmed = (ours, theirs) if first.denied else (theirs, ours)
        # "Never X" contradicts "X in this case", but "not X in this case" is only an exception to "X".
        clashes = not denied and all(term.place in ("detail", "scope") for term in affirmed)
    else:
        clashes = not (first.denied or first.event or second.event) and _other_value(first, second, ours, theirs)
    return clashes and not _roles_swapped(first, second)


def _bare_choices(first: Claim, second: Claim) -> bool:
    """As in "Use pnpm" and "Use yarn", whose subject is the project itself."""
    return all(term.place == "value" for term in first.terms + second.terms)


def _other_value(first: Claim, second: Claim, ours: list[Term], theirs: list[Term]) -> bool:
    known = lexicon()
    verbs = first.verbs | second.verbs
    if verbs & known.listing and not all(term.preposition == "at" for term in ours + theirs):
        return False
    if _one_subject_only(first, second, ours, theirs):
        return True
    if verbs & known.changing:  # "moved to" answers "lives in" and "is hosted on"
        ours, theirs = ([term for term in side if term.place != "verb"] for side in (ours, theirs))
    ours, theirs = (_without_units(side) for side in (ours, theirs))
    if not (ours and theirs) or not (_are_values(ours, first) and _are_values(theirs, second)):
        return False
    if all(term.shape in _NUMERIC for term in ours + theirs):
        is_setting = ":" in verbs and ours[-1] == first.terms[-1]
        return bool(verbs & known.verbs) or is_setting or ours[0].shape == theirs[0].shape == "quantity"
    if _choices(ours) & _choices(theirs):
        return all(term.shape in _NUMERIC or _choices([term]) for term in ours + theirs)
    if any(term.place != "value" or _describes(term) for term in ours + theirs):
        return False
    if (ours[0].shape in _NUMERIC) != (theirs[0].shape in _NUMERIC):
        return False
    if "called" in verbs and ours[0].preposition:  # "called by", not "called Bob"
        return False
    if verbs & known.placing or (ours[0].shape == theirs[0].shape == "code" and verbs & known.copulas):
        return ours[0].preposition == theirs[0].preposition or bool(verbs & known.changing)
    return (_names_attribute(first) and _names_attribute(second)) or _rival_names(first, ours, theirs)


def _one_subject_only(first: Claim, second: Claim, ours: list[Term], theirs: list[Term]) -> bool:
    """As in "Lena owns billing", or "two approvals are needed"."""
    verbs = first.verbs & second.verbs
    if not (ours and theirs) or any(term.place != "subject" for term in ours + theirs):
        return False
    counted = ours == [first.terms[0]] and all(term.shape in _NUMERIC for term in ours + theirs)
    needed = any(term.written in ("needed", "required") for term in first.terms)
    return bool(verbs & lexicon().holding) or (counted and needed)


def _rival_names(claim: Claim, ours: list[Term], theirs: list[Term]) -> bool:
    """Two names for one post: "is X", "runs on X", "uses X for this". A bare "uses X" leaves room for both."""
    known = lexicon()
    if ours[0].preposition != theirs[0].preposition or ours[0].preposition in ("by", "to", "from", "with"):
        return False
    if any(term.written in known.platforms for term in ours + theirs) or not claim.verbs & known.verbs:
        return False
    has_purpose = any(term.preposition == "for" for term in claim.terms)
    has_post = ours[0].preposition or claim.verbs <= known.copulas or has_purpose
    return bool(has_post) and ours[0].shape in ("name", "code") and theirs[0].shape in ("name", "code")


def _without_units(terms: list[Term]) -> list[Term]:
    if not any(term.shape == "quantity" for term in terms):
        return terms
    return [term for term in terms if term.key not in lexicon().units or term.place == "subject"]


def _are_values(differing: list[Term], claim: Claim) -> bool:
    """Whether these are what is said, and not whom or which case it is said of."""
    has_number = any(term.place == "value" and term.shape in _NUMERIC for term in claim.terms)
    has_choice = _choices([term for term in claim.terms if term.place == "value"])
    for term in differing:
        before = claim.terms[max(claim.terms.index(term) - 1, 0)]
        is_label = term.shape == "number" and before.place == "detail" and before.key not in lexicon().attributes
        if term.place == "detail" and not (has_number or (has_choice and term.shape not in _NUMERIC) or is_label):
            continue
        if term.place != "value":
            return False
    return True


def _choices(terms: list[Term]) -> set[int]:
    return {group for term in terms for group in lexicon().choices.get(term.key, ())}


def _describes(term: Term) -> bool:
    return term.shape == "word" and (term.written in lexicon().qualities or term.written.endswith(_DESCRIBING))


def _names_attribute(claim: Claim) -> bool:
    """As in "the default branch is …" or "the owner of billing is …"."""
    known = lexicon()
    head = [term for term in claim.terms if term.place == "subject" and not term.preposition][-1:]
    is_assigned = claim.verbs & (known.copulas | known.changing | {":"})
    return bool(is_assigned and head and (head[0].key in known.attributes or claim.verbs & {"=", "=="}))


def _roles_swapped(first: Claim, second: Claim) -> bool:
    """Whether three words stand in reverse order, as in "A calls B" and "B calls A"."""
    positions = [second.order.index(key) for key in dict.fromkeys(first.order) if key in second.order]
    return any(left > middle > right for left, middle, right in combinations(positions, 3))
