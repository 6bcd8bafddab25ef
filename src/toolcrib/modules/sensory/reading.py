"""What the tools that read pages and files share: their arguments, and the way to the parsers."""

from typing import Annotated, Any

from toolcrib.access.workers import isolated
from toolcrib.context import ReadContext
from toolcrib.core.tool import Arg, Result
from toolcrib.modules.sensory.bodies import Body

Url = Annotated[str, Arg("An http or https URL", max_length=16_000)]
Headers = Annotated[dict[str, str] | None, Arg("Request headers")]
Timeout = Annotated[float, Arg("Seconds", minimum=0.1, maximum=300)]
Focus = Annotated[str | None, Arg("A question; only the passages that bear on it are kept", max_length=2000)]
WholePage = Annotated[bool, Arg("Keep the navigation, header and footer too")]


def parsed(ctx: ReadContext, parser: str, *arguments: Any) -> Result:
    """Run one of this package's parsers, named as "module:function", in a worker process."""
    result: Result = isolated(ctx, f"{__package__}.{parser}", *arguments)
    return result


def rendered_page(
    ctx: ReadContext, html: str, url: str = "", mode: str = "text", focus: str | None = None, whole_page: bool = False
) -> Result:
    """`content` and `links`, for HTML from which a browser has left out what is hidden."""
    return parsed(ctx, "pages:rendered", html, url, mode, focus, whole_page)


def file_text(ctx: ReadContext, body: Body, focus: str | None) -> Result:
    """`content`, for something that is not a page."""
    return parsed(ctx, "file_text:of_body", body, focus)
