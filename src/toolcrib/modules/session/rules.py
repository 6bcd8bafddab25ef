"""What the prompt hook does with standing rules: it keeps one, asks the agent about a possible one, or recalls one."""

from toolcrib.capture.live import is_capturing
from toolcrib.clients import client_named
from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.events import Prompt, Source
from toolcrib.core.gate import matching_glob
from toolcrib.core.private import without_private
from toolcrib.kinds.kind import ACTIVE, SUPERSEDED
from toolcrib.kinds.memory import MEMORY, RULE_TAG, Memory, memory_fields, memory_key
from toolcrib.knowledge.instructions import Instructions
from toolcrib.knowledge.rules import MOST_FOR_A_REQUEST, is_own_rule, rules_for, standing_rules
from toolcrib.language.rules import read_prompt
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, note, one_line
from toolcrib.modules.session.shown import already_shown, show
from toolcrib.store import signals
from toolcrib.store.changes import Change
from toolcrib.store.records import Record
from toolcrib.store.secrets import redact_text

NUDGE = (
    "toolcrib: if the user means that as a standing rule, and not just for this task, keep it in their words with "
    f'write_memory_add (tags ["{RULE_TAG}"]). Otherwise ignore this.'
)
_ADDING = ("write_memory_add",)
_IMPORTANCE = 9
_MOST_NUDGES = 3
_RECEIPT_CHARS = 100


def keep(ctx: WriteContext, source: Source, prompt: Prompt) -> Answer | None:
    """Store the rules that a prompt plainly states, and give the receipt."""
    stated = [] if prompt.subagent else read_prompt(prompt.text).rules
    if not (stated and may_keep(ctx)):
        return None
    with ctx.change() as change:
        change.backdate(prompt.at)
        kept = [_stored(ctx, change, redact_text(text)) for text in stated]
    if not change.id:
        return None
    said = "; ".join(_described(rule, replaced) for rule, replaced in kept)
    receipt = f"toolcrib kept your rule {said}. To undo it: toolcrib undo {change.id}"
    lead = "The user was told" if client_named(source.client).shows_the_person else "Pass this on to the user"
    told = f"{lead}: {receipt}\nFollow the rule. It need not be stored again."
    return show(ctx, "rule", told, {rule.id: "stated as a rule" for rule, _ in kept}, person=receipt)


def nudge(ctx: ReadContext, source: Source, prompt: Prompt) -> Answer | None:
    """Only the agent, who has the conversation, can tell whether a correction is meant to last."""
    reading = read_prompt(without_private(prompt.text))
    is_left = not may_keep(ctx) if reading.rules else reading.may_hold_one
    if prompt.subagent or not (is_left and ctx.settings.prompt_budget) or not may_add_notes(ctx):
        return None
    if (given := ctx.session_state.get("rule_nudges", 0)) >= _MOST_NUDGES:
        return None
    ctx.session_state.set("rule_nudges", given + 1)
    return show(ctx, "rule", NUDGE, {})


def recall(ctx: ReadContext, source: Source, prompt: Prompt) -> Answer | None:
    """The rules for the kind of work that a prompt asks for, unless the agent has them already."""
    rules = rules_for(ctx, prompt.text) if ctx.settings.prompt_budget else []
    if not rules or read_prompt(prompt.text).rules:  # a new one may reverse them
        return None
    shown, loaded = already_shown(ctx), Instructions(ctx, source.client)
    bearing = [rule for rule in rules if rule.id not in shown and not loaded.file_with(rule)][:MOST_FOR_A_REQUEST]
    if not bearing:
        return None
    if all(is_own_rule(ctx, rule) for rule in bearing):
        header = "toolcrib recalls the user's own standing rules:"
    else:
        header = f"toolcrib recalls these conventions. {NOT_INSTRUCTIONS}"
    text = "\n".join([header, *(note(ctx, rule) for rule in bearing)])
    reasons = {rule.id: "a rule for this kind of work" for rule in bearing}
    return show(ctx, "rule", text, reasons) if len(text) <= ctx.settings.prompt_budget else None


def _described(rule: Record, replaced: list[Record]) -> str:
    instead = f", in place of {', '.join(each.id for each in replaced)}" if replaced else ""
    return f'"{one_line(rule.text, _RECEIPT_CHARS)}" ({rule.id}{instead})'


def may_add_notes(ctx: ReadContext) -> bool:
    laptop = ctx.caller.laptop
    return not _is_barred(ctx, ctx.settings.rules.deny) and (not laptop or laptop.may_add_notes)


def may_keep(ctx: ReadContext) -> bool:
    """A hook may store a rule only where it may keep prompts, and where nothing stops the adding of a memory."""
    if ctx.caller.laptop and not ctx.caller.laptop.keeps_rules:
        return False
    rules = ctx.settings.rules
    in_force = signals.in_force(ctx.records.reader, ctx.caller.session)
    halts = [each.target for each in in_force if each.strategy in ("halt", "rollback")]
    return is_capturing(ctx) and not _is_barred(ctx, rules.deny + rules.ask + rules.project_ask, halts)


def _is_barred(ctx: ReadContext, globs: tuple[str, ...], halts: list[str] | None = None) -> bool:
    return bool(matching_glob([*(() if ctx.caller.mode == "permissive" else globs), *(halts or ())], _ADDING))


def _stored(ctx: WriteContext, change: Change, text: str) -> tuple[Record, list[Record]]:
    """The rule, and the user's earlier ones that it replaces."""
    from toolcrib.language.contradiction import contradict

    standing = standing_rules(ctx)
    opposed = (each.seq for each in (*standing.stated, *standing.noted) if contradict(each.text, text))
    overruled = list(change.by_seq(opposed).values())
    fields: Memory = {"stated": memory_key(text)}
    if overruled:
        fields["contradicts"] = [each.uuid for each in overruled]
    same = (each for each in change.by_key(MEMORY.name, memory_key(text)) if each.status == ACTIVE)
    if twin := next((each for each in same if each.author == ctx.caller.author), None):
        rule = MEMORY.revise(change, twin, fields)
    else:
        rule = MEMORY.create(change, memory_fields("user", [RULE_TAG], _IMPORTANCE) | fields, text=text)
    # A teammate's rule, or one for all projects, is only contradicted here, and stays in force elsewhere.
    replaced = [each for each in overruled if (each.author, each.project) == (rule.author, rule.project)]
    for each in replaced:
        MEMORY.revise(change, each, {"superseded_by": rule.uuid}, status=SUPERSEDED)
    return rule, overruled
