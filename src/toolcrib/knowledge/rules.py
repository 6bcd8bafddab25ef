"""Standing rules. One is a memory that is worded as a rule, or that the person stated as one."""

from typing import NamedTuple

from toolcrib.context import ReadContext
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.memory import MEMORY, STATED, WORDED, is_stated
from toolcrib.kinds.session import has_subject
from toolcrib.knowledge.conflicts import contradictors
from toolcrib.knowledge.freshness import is_unmerged
from toolcrib.recall.query import RELEVANT, Hit
from toolcrib.store.records import Record

MOST_RULES = 500
MOST_FOR_A_REQUEST = 2
_REQUEST_CHARS = 400  # a longer one has every topic's words
_SHOWN_CHARS = 600


class Rules(NamedTuple):
    """Each list is newest first."""

    stated: list[Record]  # by this user, and still in their words
    noted: list[Record]  # by an agent, an import or a teammate, so they count as notes and not as instructions
    disputed: dict[str, str]  # by the id of a stated rule, that of a later note which says otherwise


def standing_rules(ctx: ReadContext) -> Rules:
    """Those in force: a rule that a later note contradicts is left out, unless only the rule is the user's own."""
    marked = (each for mark in (STATED, WORDED) for each in MEMORY.linking(ctx.records, "rule", [mark], MOST_RULES))
    rules = {each.uuid: each for each in marked if each.status == ACTIVE}
    own = {uuid for uuid, each in rules.items() if is_own_rule(ctx, each)}
    disputed = {}
    for uuid, newer in contradictors(ctx, list(rules.values())).items():
        if uuid in own and not any(each.uuid in own for each in newer):
            disputed[rules[uuid].id] = newer[-1].id
        elif not all(is_unmerged(ctx, each) for each in newer):
            del rules[uuid]
    newest = sorted(rules.values(), key=lambda each: (each.updated_at, each.seq), reverse=True)
    stated, noted = ([each for each in newest if (each.uuid in own) == is_own] for is_own in (True, False))
    return Rules(stated, noted, disputed)


def rules_for(ctx: ReadContext, request: str) -> list[Record]:
    """Those about the kind of work that a short request asks for, with which they often share no word."""
    if len(request) > _REQUEST_CHARS or not has_subject(request):
        return []
    from toolcrib.language.rules import tools_for, words_of  # "continue" does without the patterns

    if not (tools := tools_for(request)):
        return []
    rules = standing_rules(ctx)
    return [rule for rule in (*rules.stated, *rules.noted) if tools & words_of(rule.text)]


def with_rules(ctx: ReadContext, request: str, hits: list[Hit]) -> list[Hit]:
    """A rule for that kind of work comes after the hits that answer, and before those that only fill the list."""
    rules = {
        each.uuid: Hit(each, 0.0, each.text[:_SHOWN_CHARS]) for each in rules_for(ctx, request)[:MOST_FOR_A_REQUEST]
    }
    place = max((at + 1 for at, hit in enumerate(hits) if hit.effective_score >= RELEVANT), default=0)
    above = {hit.record.uuid for hit in hits[:place]}
    raised = rules | {hit.record.uuid: hit for hit in hits if hit.record.uuid in rules}
    rest = [hit for hit in hits[place:] if hit.record.uuid not in rules]
    return [*hits[:place], *(hit for uuid, hit in raised.items() if uuid not in above), *rest]


def is_own_rule(ctx: ReadContext, record: Record) -> bool:
    return is_stated(record) and record.author == ctx.caller.author


def rule_rows(ctx: ReadContext) -> list[dict[str, str]]:
    """For a person's list."""
    rules = standing_rules(ctx)
    return [
        {"id": each.id, "whose": whose, "created_at": each.created_at, "text": each.text}
        for whose, some in (("yours", rules.stated), ("noted", rules.noted))
        for each in some
    ]
