"""The conversion tool."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.coder.convert.documents import FORMATS, convert_document
from toolcrib.modules.coder.convert.typescript import to_javascript
from toolcrib.modules.coder.source import Code, FilePath, language_named, read_code


@tool(outside=True)
def read_coder_convert(
    ctx: ReadContext,
    from_: Annotated[str, Arg("typescript, json, yaml or toml", alias="from", max_length=40)],
    to: Annotated[str, Arg("javascript, json, yaml or toml", max_length=40)],
    code: Code = None,
    file_path: FilePath = None,
) -> Result:
    """Convert TypeScript to JavaScript, or among JSON, YAML and TOML. Whatever can't be converted faithfully
    is named and refused."""
    source, target = _format(from_), _format(to)
    if (source, target) == ("typescript", "javascript"):
        converted = to_javascript(read_code(ctx, code, file_path), ctx.notice)
    elif source in FORMATS and target in FORMATS:
        converted = convert_document(read_code(ctx, code, file_path), source, target, ctx.notice)
    else:
        raise ToolError(
            "unsupported",
            f"There is no faithful conversion from {source} to {target}. "
            "Supported: typescript to javascript, and among json, yaml and toml.",
        )
    return {"from": source, "to": target, "code": converted}


def _format(name: str) -> str:
    word = name.strip().lower().removeprefix(".")
    return "yaml" if word == "yml" else language_named(word) or word
