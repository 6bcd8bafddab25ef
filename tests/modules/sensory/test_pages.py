"""What is kept of a page, with and without a browser."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.modules.sensory.document import Document

DOCS_PAGE = Path(__file__).with_name("docs_page.html").read_text(encoding="utf-8")
CODE = 'def run():\n    fence = "```"\n\n\n    return 1 < 2'


@pytest.fixture(params=["scrape", "browse"])
def read(request):
    if request.param == "scrape":
        crib = request.getfixturevalue("crib")
        return lambda url, mode="text", **more: crib.call("read_sensory_scrape", url=url, mode=mode, **more)
    crib = request.getfixturevalue("browser")
    return lambda url, mode="text", **more: crib.call("read_sensory_browse", url=url, extract_mode=mode, **more)


def test_a_docs_page_as_text(read, site):
    reply = read(site.page("/guide/retries.html", DOCS_PAGE))
    assert reply["title"] == "Retries · Widget docs"
    assert reply["content"] == "\n\n".join([
        "Retries",
        "Pass max_tries to the client. It returns Vec<T>.",
        "1. Write this:",
        CODE,
        "2. Run it.",
        "Installing",
        "npm install\n  widget",
        "yarn add\n  widget",
        "a = 1\nb = 2",
        "Never retry a payment.",
        "Why",
        "It may be charged twice.",
        "Options",
        "Defaults\nName | Default | Unit\nbackoff | 2 | seconds\njitter",
    ])  # fmt: skip
    assert reply["links"] == [
        {"text": "client", "url": f"{site.url}/client.html#init"},
        {"text": "run", "url": f"{site.url}/run"},
        {"text": "Options", "url": f"{site.url}/guide/retries.html#menu"},
    ]


def test_a_docs_page_as_markdown(read, site):
    url = site.page("/guide/retries.html", DOCS_PAGE)
    content = read(url, "markdown")["content"]
    assert "HIDDEN" not in content
    assert "CHROME" not in content
    assert f"`max_tries` to the [client]({site.url}/client.html#init)" in content
    assert f"````python\n{CODE}\n````" in content.replace("\n   ", "\n")
    assert "```\na = 1\nb = 2\n```" in content
    assert "| backoff | 2 | seconds |" in content
    whole = read(url, "markdown", whole_page=True)["content"]
    assert "CHROME install" in whole
    assert "HIDDEN" not in whole


@pytest.mark.parametrize("mode", ["text", "markdown"])
def test_focus_keeps_the_answer_with_its_code(read, site, mode):
    filler = "".join(f"<h2>Topic {n}</h2><p>{'Widgets have many other settings. ' * 30}</p>" for n in range(40))
    answer = f"<h2>Proxies</h2><p>{'Set the proxy before connecting. ' * 20}</p><pre>a = 1\n\n# next\nb = 2</pre>"
    url = site.page("/", filler + answer + filler)
    content = read(url, mode, focus="How do I use a proxy?")["content"]
    assert "a = 1\n\n# next\nb = 2" in content
    assert "Proxies" in content
    assert "Topic" not in content
    assert "No passage" in read(url, mode, focus="zebra")["notices"][0]


def test_an_encoding_declared_only_in_a_meta_tag(read, site):
    page = '<meta http-equiv="Content-Type" content="text/html; charset=windows-1251"><p>Привет, мир'
    assert read(site.page("/", page.encode("cp1251"), "text/html"))["content"] == "Привет, мир"
    assert read(site.page("/undeclared", "<p>Привет, мир", "text/html"))["content"] == "Привет, мир"


def test_text_and_json_are_given_as_they_are(read, site):
    assert read(site.page("/a.py", "if a < b:\n    <p>é", "text/plain"))["content"] == "if a < b:\n    <p>é"
    assert read(site.page("/a.json", {"a": 1}))["content"] == '{"a": 1}'
    assert read(site.page("/a.md", "# Notes", "application/octet-stream"))["content"] == "# Notes"


def test_a_huge_table_is_bounded_with_a_way_to_go_on(crib, site):
    rows = "".join(f"<tr><td>row {n}<td>{n * n}" for n in range(20_000))
    arguments = {"url": site.page("/", f"<table><tr><th>Name<th>Square{rows}</table>"), "mode": "tables"}
    first = crib.reply("read_sensory_scrape", arguments)
    assert len(first.text.encode()) <= 40_000
    count = len(first.body["content"][0]["rows"])
    second = crib.call("read_sensory_scrape", **arguments, offset=first.body["next_offset"])
    assert second["content"][0]["rows"][0] == [f"row {count}", str(count * count)]
    assert len(site.seen) == 1


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("<p>café “x”".encode("utf-8-sig"), "text/html; charset=iso-8859-1"),
        ("<p>café “x”".encode("utf-16"), "text/html"),
        ("<p>café “x”".encode("cp1252"), "text/html; charset=ISO-8859-1"),
        ("<p>café “x”".encode(), "text/html; charset=nonsense"),
        ('<meta charset="UTF-16"><p>café “x”'.encode(), "text/html"),
        ('<?xml version="1.0" encoding="utf-8"?>\r\n<html><p>café\r\n“x”'.encode(), "application/xhtml+xml"),
    ],
)
def test_encodings(crib, site, content, kind):
    assert crib.call("read_sensory_scrape", url=site.page("/", content, kind))["content"] == "café “x”"


def test_scrape_says_what_went_wrong(crib, site):
    assert crib.refusal("read_sensory_scrape", url=f"{site.url}/none")["error"] == "not_found"
    assert "JSON" in crib.refusal("read_sensory_scrape", url=site.page("/", "<p>a"), mode="json")["message"]
    picture = site.page("/a.png", b"\x89PNG\0", "image/png")
    assert "extract_image" in crib.refusal("read_sensory_scrape", url=picture)["message"]
    app = site.page("/app", "<div id=root></div><script src=app.js></script>")
    assert "read_sensory_browse" in crib.call("read_sensory_scrape", url=app)["notices"][0]


def test_scrape_links_follow_the_base_and_the_redirect(crib, site):
    site.page("/v2/index", '<base href="api/"><a href="a">A</a><a href="a">again</a><a href="javascript:x()">B</a>')
    links = crib.call("read_sensory_scrape", url=site.redirect("/", "/v2/index"), mode="links")["content"]
    assert links == [{"text": "A", "url": f"{site.url}/v2/api/a"}]


def test_tables_with_spans(crib):
    html = (
        "<table><thead><tr><th rowspan=2>City<th colspan=2>Rain<tr><th>May<th>June</thead>"
        "<tr><th rowspan=2>Oslo<td colspan=2>n/a<tr><td>3<td><b>4</b> mm</table>"
    )
    (table,) = crib.call("read_sensory_extract_html", html_content=html, mode="tables")["tables"]
    assert table["headers"] == ["City", "Rain / May", "Rain / June"]
    assert table["rows"] == [["Oslo", "n/a", "n/a"], ["Oslo", "3", "4 mm"]]


def test_clean_and_soup(crib):
    clean, soup = (
        json.dumps(crib.call("read_sensory_extract_html", html_content=DOCS_PAGE, mode=mode))
        for mode in ("clean", "soup")
    )
    assert ("CHROME" in clean, "CHROME" in soup, "HIDDEN" in clean + soup) == (False, True, False)


def test_deep_nesting_loses_nothing_or_says_so(crib):
    for mode in ("clean", "markdown"):
        deep = crib.call("read_sensory_extract_html", html_content="<div>" * 1500 + "core", mode=mode)
        assert deep["content"] == "core"
    assert crib.refusal("read_sensory_extract_html", html_content="<div>" * 5000 + "core")["error"] == "too_large"


TAGS = "p pre code table tr td th ul ol li a main nav h1 br svg select style title body frameset x:y dl sup img"
PIECES = [form.format(tag) for tag in TAGS.split() for form in ("<{}>", "</{}>", "<{} class=toc href=#a hidden>")]


@given(st.lists(st.sampled_from([*PIECES, "&#1;", "&#xFFFF;", "\0", "<a href='http://['>"]) | st.text(max_size=5)))
def test_any_markup_has_every_form(pieces):
    document = Document("".join(pieces), "http://docs.test/")
    forms = [document.visible_html(), document.text(), document.markdown(), document.tables(), document.links()]
    assert json.dumps([*forms, document.metadata()])


@given(st.lists(st.text(" \tab<>&`*_\\|#", max_size=12), max_size=6))
def test_code_is_kept_exactly(lines):
    code = "\n".join(["start", *(line.rstrip() for line in lines), "end"])
    document = Document(f"<p>Run:<pre>{code.replace('&', '&amp;').replace('<', '&lt;')}</pre>")
    assert code in document.text()
    assert code in document.markdown()


def test_an_article(crib, site):
    prose = "".join(f"<p>Paragraph {n} explains how the harbour bridge was repaired last spring.</p>" for n in range(8))
    page = (
        '<title>Bridge reopens | Daily</title><meta name="author" content="Harbour Desk">'
        '<meta property="article:published_time" content="2025-03-04T10:00:00Z"><nav><a href="/">CHROME</a></nav>'
        f'<article><h1>Bridge reopens</h1>{prose}<p style="opacity:0">HIDDEN words, at some length.</p>CODE</article>'
    )
    for code in ("", "<pre>if a:\n    b()</pre>"):
        reply = crib.call("read_sensory_extract_article", url=site.page("/", page.replace("CODE", code)))
        assert (reply["title"], reply["author"], reply["date"]) == ("Bridge reopens", "Harbour Desk", "2025-03-04")
        assert "Paragraph 7" in reply["content"]
        assert "HIDDEN" not in reply["content"]
        assert "CHROME" not in reply["content"]
    assert "if a:\n    b()" in reply["content"]


def test_an_article_without_a_date_is_given_none(crib, site):
    reply = crib.call("read_sensory_extract_article", url=site.page("/", "<p>The tower was built in 2009."))
    assert (reply["author"], reply["date"]) == (None, None)
