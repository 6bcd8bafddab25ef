"""The tool that explains an error."""

import re
from difflib import get_close_matches
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.limits import ERROR_OUTPUT_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.error.frames import Frame, parse_frames
from toolcrib.kinds.error.matching import find_same
from toolcrib.kinds.error.registry import describe_error
from toolcrib.kinds.error.signature import read_failure
from toolcrib.modules.coder.diagnosis import Diagnosis, diagnose
from toolcrib.modules.coder.source import language_named

_FRAMES_SHOWN = 30
_OTHERS_SHOWN = 5


@tool()
def read_coder_debug(
    ctx: ReadContext,
    error: Annotated[str, Arg("The error message, stack trace or build log", max_length=ERROR_OUTPUT_CHARS)],
    language: Annotated[str | None, Arg("The language, if known", max_length=40)] = None,
    code_context: Annotated[str | None, Arg("The code around the failure", max_length=100_000)] = None,
) -> Result:
    """Explain an error: this project's own recorded fix first, else a rule for the common failures of languages,
    git, package managers, builds, databases and HTTP. Gives root_cause (null when nothing matches), fix and
    the stack frames."""
    failure, frames = read_failure(error), parse_frames(error)
    diagnoses = diagnose(failure, language_named(language or ""))
    record = find_same(ctx.records, "", error)
    known = describe_error(record) if record else None
    result: Result = {"root_cause": None, "fix": None, "source": None}
    if known and known["resolution"]:
        cause = known["root_cause"] or (diagnoses[0].root_cause if diagnoses else None)
        result = {"root_cause": cause, "fix": known["resolution"], "source": "project"}
    elif diagnoses:
        best, *diagnoses = diagnoses
        result = _shown(best) | {"source": "rule"} | _in_code(best, code_context or "")
    else:
        ctx.notice("No rule matches this error, and this project has no fix for it. Record the fix once you find it.")
    if known:
        result["known_error"] = known
    own = [frame for frame in frames if not frame.in_library]
    # Python prints the innermost frame last, and the others first.
    innermost_last = bool(frames) and frames[-1].language == "python"
    shown = frames[-_FRAMES_SHOWN:] if innermost_last else frames[:_FRAMES_SHOWN]
    return result | {
        "signature": failure.signature,
        "location": _frame(own[-1 if innermost_last else 0]) if own else None,
        "other_matches": [_shown(one) for one in diagnoses[:_OTHERS_SHOWN]],
        "frame_count": len(frames),
        "frames": [_frame(frame) for frame in shown],
    }


def _shown(diagnosis: Diagnosis) -> Result:
    return {
        "root_cause": diagnosis.root_cause,
        "fix": diagnosis.fix,
        "rule": diagnosis.rule,
        "matched": diagnosis.matched,
    }


def _frame(frame: Frame) -> dict[str, Any]:
    facts = {"file": frame.file, "line": frame.line, "function": frame.function, "in_library": frame.in_library}
    return facts | ({"source": frame.source[:200]} if frame.source else {})


def _in_code(diagnosis: Diagnosis, code: str) -> Result:
    """Where the code mentions the name at fault, and what it may be a misspelling of."""
    name = next(
        (diagnosis.names[key] for key in ("name", "key", "column", "module") if key in diagnosis.names), ""
    ).strip("'\"")
    if not name or not code:
        return {}
    mention = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    lines = [
        {"line": n, "code": line.strip()[:200]} for n, line in enumerate(code.split("\n"), 1) if mention.search(line)
    ]
    similar = get_close_matches(name[:60], set(re.findall(r"\w{2,60}", code)) - {name}, n=1, cutoff=0.8)
    return {"code_lines": lines[:5]} | ({"did_you_mean": similar[0]} if similar else {})
