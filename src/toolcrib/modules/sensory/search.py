"""The tool that searches the web."""

from collections.abc import Callable
from contextlib import closing
from typing import Annotated, Any

from toolcrib.access.addresses import require_online
from toolcrib.access.deadline import Deadline
from toolcrib.access.routing import proxy_for, web_url
from toolcrib.access.service import ServiceClient
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.waiting import heartbeat

_SECONDS = 20
_MAX_PAGES = 5

_Hit = tuple[Any, Any, Any]  # title, URL and snippet


@tool(outside=True)
def read_sensory_search(
    ctx: ReadContext,
    query: Annotated[str, Arg("What to search for", max_length=2000)],
    num_results: Annotated[int, Arg("How many", minimum=1, maximum=50)] = 8,
) -> Result:
    """Search the web. Each result has a title, url and snippet; read one with read_sensory_scrape."""
    require_online(ctx.settings)
    searxng = ctx.settings.searxng_url
    results: dict[str, Result] = {}
    tick = heartbeat(ctx, "Searching")
    for page in range(1, _MAX_PAGES + 1):
        known = len(results)
        try:
            hits = _searxng(ctx, searxng, query, page, tick) if searxng else _duckduckgo(query, page, tick)
        except ToolError as failure:
            if not results:
                raise
            ctx.check_cancelled()
            ctx.notice(f"Later results are missing. {failure.message}")
            break
        for title, url, snippet in hits:
            if isinstance(url, str) and url.startswith(("http://", "https://")):
                results.setdefault(url, {"title": str(title or ""), "url": url, "snippet": str(snippet or "")})
        if len(results) == known or len(results) >= num_results:
            break
    return {"engine": "searxng" if searxng else "duckduckgo", "results": list(results.values())[:num_results]}


def _searxng(ctx: ReadContext, base_url: str, query: str, page: int, tick: Callable[[], None]) -> list[_Hit]:
    base = web_url(base_url)
    base = base.copy_with(path=base.path.rstrip("/").removesuffix("/search"))
    with closing(ServiceClient(ctx.settings, str(base), [("GET", "/search")], timeout=_SECONDS)) as client:
        answer = client.request("GET", "/search", params={"q": query, "format": "json", "pageno": page}, tick=tick)
    if not answer.ok:
        hint = " Add json to search.formats in its settings.yml." if answer.status_code == 403 else ""
        raise ToolError("upstream_error", f"SearXNG answered HTTP {answer.status_code}.{hint}")
    try:
        body = answer.json()
        hits = [(hit.get("title"), hit.get("url"), hit.get("content")) for hit in body["results"]]
        silent = ", ".join(str(engine[0])[:40] for engine in body.get("unresponsive_engines", [])[:10])
    except (ValueError, LookupError, TypeError, AttributeError) as problem:
        raise ToolError("upstream_error", "The answer is not SearXNG's JSON. Check searxng_url.") from problem
    if silent and not hits and page == 1:
        raise ToolError("upstream_error", f"SearXNG found nothing, and these of its engines did not answer: {silent}.")
    return hits


def _duckduckgo(query: str, page: int, tick: Callable[[], None]) -> list[_Hit]:
    # The engine itself, not DDGS.text: that reports a refusal as "no results", and may ask other sites.
    from ddgs.engines.duckduckgo import Duckduckgo
    from ddgs.exceptions import DDGSException, TimeoutException

    proxy = proxy_for(web_url(Duckduckgo.search_url))
    proxy_url = None
    if proxy:
        proxy_url = str(
            proxy.url.copy_with(username=proxy.auth[0], password=proxy.auth[1]) if proxy.auth else proxy.url
        )
    instead = "Try again later, or set searxng_url to a SearXNG server."
    try:
        engine = Duckduckgo(proxy=proxy_url, timeout=_SECONDS)
        found = Deadline(_SECONDS, "DuckDuckGo", tick).run(lambda: engine.search(query, page=page))
    except TimeoutException as problem:
        raise ToolError("timeout", f"DuckDuckGo did not answer in time. {instead}") from problem
    except DDGSException as problem:
        raise ToolError("upstream_error", f"DuckDuckGo can't be reached. {instead}") from problem
    if found is None:
        raise ToolError("upstream_error", f"DuckDuckGo refused the search, as it does after many. {instead}")
    return [(hit.title, hit.href, hit.body) for hit in found]
