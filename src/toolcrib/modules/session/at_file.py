"""What the hooks say when the agent reads or edits a file."""

from toolcrib.capture.quoting import project_path
from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext
from toolcrib.core.events import FileEdit, FileRead, Source
from toolcrib.knowledge.instructions import Instructions
from toolcrib.knowledge.remembered import remembered_about
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, labelled, one_line
from toolcrib.modules.session.shown import already_shown, show

_MOST_NOTES = 4


def on_file(ctx: ReadContext, source: Source, event: FileRead | FileEdit) -> Answer | None:
    """Only a file's closest few records are ever told, so reading it again doesn't bring up the next few."""
    if not (ctx.settings.prompt_budget and (path := path_in_project(ctx, source, event.path))):
        return None
    if not (found := remembered_about(ctx, path, limit=_MOST_NOTES)):
        return None
    shown, loaded = already_shown(ctx, event.subagent), Instructions(ctx, source.client)
    lines = [f"toolcrib recalls this about {one_line(path, 200)}. {NOT_INSTRUCTIONS}"]
    reasons = {}
    room = ctx.settings.prompt_budget - len(lines[0])
    for each in found:
        line = labelled(each.record, each.text, each.caveat)
        if len(line) >= room:
            continue
        room -= len(line) + 1
        if each.record.id not in shown and not loaded.file_with(each.record):
            lines.append(line)
            reasons[each.record.id] = each.why
    return show(ctx, "file", "\n".join(lines), reasons, subagent=event.subagent) if reasons else None


def path_in_project(ctx: ReadContext, source: Source, path: str) -> str:
    """Empty for a file outside it. Where the caller's folder is not known, the hook's `cwd` stands for it."""
    root, cwd = ctx.caller.root, source.cwd or str(ctx.caller.start or "")
    if (inside := project_path(path, cwd, ctx.caller.folder or cwd)) or not root:
        return inside
    from toolcrib.knowledge import paths  # the root may be spelled through a link

    return linked if paths.is_inside(linked := paths.project_path(path, ctx.caller)) and path != linked else ""
