"""The tool that finds an article in a page."""

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result, tool
from toolcrib.modules.sensory.bodies import holds_html
from toolcrib.modules.sensory.downloads import body_of, download
from toolcrib.modules.sensory.reading import Url, parsed


@tool(outside=True)
def read_sensory_extract_article(ctx: ReadContext, url: Url) -> Result:
    """Get a news story or blog post: its title, author, date and text, without comments or promotions."""
    body = body_of(download(ctx, url))
    if not holds_html(body):
        raise ToolError("unsupported", "That URL gives no HTML. Use read_sensory_scrape.")
    return parsed(ctx, "article_text:article", body)
