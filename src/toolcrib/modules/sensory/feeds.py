"""The tool that reads a news feed."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.downloads import body_of, download
from toolcrib.modules.sensory.reading import parsed


@tool(outside=True)
def read_sensory_fetch_rss(
    ctx: ReadContext,
    feed_url: Annotated[str, Arg("An RSS or Atom feed, or a page that links to its feed", max_length=16_000)],
    max_items: Annotated[int, Arg("How many, from the top", minimum=1, maximum=1000)] = 50,
) -> Result:
    """Read a feed, such as a project's releases. Each item has its title, link, date, author and summary."""
    feed = parsed(ctx, "feed_items:items", body_of(download(ctx, feed_url)), max_items, True)
    if linked := feed.get("linked"):
        return parsed(ctx, "feed_items:items", body_of(download(ctx, linked)), max_items, False)
    return feed
