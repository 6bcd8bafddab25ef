"""Commits: each one's message and files, as git has them."""

import re
from typing import TypedDict

from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.fields import Count
from toolcrib.kinds.kind import Kind
from toolcrib.store.layouts import Link
from toolcrib.store.records import Record

_SEARCHED_FILES = 8
_REVERT = lazy_pattern(r"(?:revert|roll(?:ed)? ?back|back(?:ed)? out)", re.IGNORECASE)


class Commit(TypedDict, total=False):
    sha: str  # the latest, since a rebase gives the same commit another
    subject: str
    body: str
    authored_by: str
    files: list[str]  # from the project's root, with forward slashes
    omitted_files: Count
    branch: str  # if it was not on a trunk yet when it was learned


def commit_text(stored: Commit) -> str:
    fields = COMMIT.filled(stored)
    return "\n".join(filter(None, (fields["subject"], fields["body"], " ".join(fields["files"][:_SEARCHED_FILES]))))


def _bare_names(fields: Commit) -> list[str]:
    return [path.rpartition("/")[2] for path in fields.get("files", ()) if "/" in path]


def _reverted(fields: Commit) -> list[str]:
    """The files of a commit that takes earlier work back, and doesn't bring it back."""
    subject = fields.get("subject", "")
    undoes = _REVERT.match(subject) or "This reverts commit" in fields.get("body", "")
    return fields.get("files", []) if undoes and not subject.startswith(('Revert "Revert', "Reapply")) else []


def _line(commit: Record) -> str:
    fields = COMMIT.fields(commit)
    return f"{fields['sha'][:8]} {fields['subject']}"


COMMIT: Kind[Commit] = Kind(
    name="commit",
    plural="commits",
    id_format="cmt-{:03d}",
    order=80,
    schema=Commit,
    required=("sha", "subject"),
    text=commit_text,
    links=(
        Link("files", "name"),
        Link("file_names", "name", read=_bare_names),
        Link("reverted", "name", read=_reverted),
    ),
    running=("sha",),
    captured=True,
    embedded_later=True,
    identity=("sha",),
    line=_line,
    about="The messages and files of the commits that were learned from git.",
    view=lambda _, commit: {"text": _line(commit), **commit.fields},
    facets=("authored_by",),
    title="subject",
    details=("sha", "authored_by", "body", "files"),
)
