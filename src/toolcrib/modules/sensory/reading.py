"""The reply for a page's text, shared by the tools that read one."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.encoding import byte_size
from toolcrib.core.tool import Arg, Result
from toolcrib.modules.sensory.document import Document

Url = Annotated[str, Arg("An http or https URL", max_length=16_000)]
Focus = Annotated[str | None, Arg("A question; only the passages that bear on it are kept", max_length=2000)]
WholePage = Annotated[bool, Arg("Keep the navigation, header and footer too")]

_LINK_BYTES = 12_000


def text_reply(ctx: ReadContext, document: Document, markdown: bool, focus: str | None) -> Result:
    """`content`, and as many of the page's links as leave room for it."""
    content = document.markdown() if markdown else document.text()
    links = document.links()
    if focus:
        content = narrowed(ctx, content, focus, document)
        links = [link for link in links if link["text"] and link["text"] in content]
    room = _LINK_BYTES
    shown = [link for link in links if room > 0 and (room := room - byte_size(link)) > 0]
    if len(shown) < len(links):
        ctx.notice(f"`links` has the first {len(shown)} of {len(links)}. The mode `links` gives them all.")
    return {"content": content, "links": shown}


def narrowed(ctx: ReadContext, text: str, focus: str | None, document: Document | None = None) -> str:
    if not focus or not focus.strip():
        return text
    from toolcrib.modules.sensory.focus import focused  # it brings numpy

    passages = focused(text, focus, *((document.headings(), document.code()) if document else (set(), [])))
    if passages is None:
        ctx.notice("No passage shares a word with `focus`, so this is the whole text.")
    elif len(passages) < len(text):
        ctx.notice(f"`focus` kept {len(passages):,} of {len(text):,} characters.")
    return passages or text
