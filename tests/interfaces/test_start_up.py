"""A short-lived process spends most of its time on imports, so each kind of run is held to what it needs."""

import json
import sys
import uuid

import pytest

from tests.support.hooks import failure
from tests.support.programs import run
from toolcrib.core.ids import new_uuid

NEVER = ("numpy", "mcp", "asyncio", "logging", "uuid", "platform", "socket", "yaml", "toolcrib.server.backlog")
TRANSCRIPTS = ("toolcrib.capture.transcripts", "toolcrib.clients.claude_code.transcript", "toolcrib.clients.codex")
FAILURES = ("toolcrib.kinds.error.signature", "toolcrib.kinds.error.registry")
LISTING = "import sys; from toolcrib.interfaces.cli.main import main; main(); print(*sys.modules, file=sys.stderr)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "event", "unneeded"),
    [
        ("call read_goal_registry_status", "", ("toolcrib.clients.client", "toolcrib.capture", *FAILURES)),
        ("hook claude-code", "PostToolUse", (*TRANSCRIPTS, *FAILURES, "argparse", "shutil")),
        ("hook claude-code", "PostToolUseFailure", TRANSCRIPTS),
    ],
)
def test_a_cold_start_imports_only_what_it_needs(crib, project, words, event, unneeded):
    payload = json.dumps(failure(project) | {"hook_event_name": event})
    imported = run(sys.executable, "-c", LISTING, *words.split(), stdin=payload, cwd=project).stderr.split()
    assert "toolcrib.server.dispatch" in imported
    assert sorted(set(imported) & {*NEVER, *unneeded}) == []


def test_our_ids_are_version_4_uuids():
    made = {new_uuid() for _ in range(100)}
    assert {str(uuid.UUID(each, version=4)) for each in made} == made
    assert len(made) == 100
