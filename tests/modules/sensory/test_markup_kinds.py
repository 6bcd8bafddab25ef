"""Markup whose letters alone would mislead, and content that stands in unusual places."""

import pytest
from lxml import etree

from toolcrib.modules.sensory.document import Document

PROSE = "<p>" + "Plenty of words about the subject. " * 20 + "</p>"


@pytest.mark.parametrize(
    ("mathml", "meant"),
    [
        ("<msup><mn>2</mn><mn>8</mn></msup>", "2^8"),
        ("<mn>2</mn><mfrac><mn>1</mn><mrow><mi>x</mi><mo>+</mo><mn>2</mn></mrow></mfrac>", "2 1/(x+2)"),
        ("<msqrt><mi>y</mi></msqrt><mo>−</mo><msub><mi>a</mi><mn>1</mn></msub>", "√y −a_1"),
        ("<semantics><msup><mi>x</mi><mn>2</mn></msup><annotation>x^{2}</annotation></semantics>", "x^2"),
    ],
)
def test_formulas(mathml, meant):
    document = Document(f"<p>Take <math>{mathml}</math> now</p>")
    assert document.text() == document.markdown() == f"Take {meant} now"


@pytest.mark.parametrize(
    ("html", "meant"),
    [
        ("<del>30</del><ins>5</ins>", "~~30~~5"),
        ("<s>$30 </s>$5", "~~$30~~ $5"),
        ("10<sup><i>n</i>+1</sup>", "10^(n+1)"),
        ("101<sub>2</sub> H<sub>2</sub>O", "101_2 H2O"),
        ("<ruby>漢<rt>kan</rt></ruby>", "漢(kan)"),
    ],
)
def test_text_that_would_run_together(html, meant):
    assert Document(f"<p>{html}</p>").text() == meant
    assert Document(f"<table><tr><th>a<tr><td>{html}</table>").tables()[0]["rows"] == [[meant]]


def test_reacts_streamed_parts_take_their_places():
    html = (
        '<main>Top <!--$?--><template id="B:0"></template><p>Loading</p><!--/$--> end</main>'
        '<div hidden id="S:0"><p>Orders</p><table><tr><th>Id</th></tr><template id="P:1"></template></table></div>'
        '<table hidden><tbody id="S:1"><tr><td>7</td></tr></tbody></table><div hidden>Unseen</div>'
    )
    assert Document(html).text().split() == ["Top", "Orders", "Id", "7", "end"]


@pytest.mark.parametrize(
    "html",
    [
        f"<main>{PROSE}</main><dialog open>Second</dialog><dialog>Unseen</dialog>",
        f"<main>{PROSE}</main><div role=alertdialog>Second</div><aside><article>Unseen</article></aside>",
        f"<article>{PROSE}</article><article>Second</article><article><a href=/next>Unseen</a></article>",
    ],
)
def test_content_beside_the_main_element(html):
    text = Document(html).text()
    assert text.startswith("Plenty") and text.endswith("Second") and "Unseen" not in text


def test_a_short_first_article_stays_first():
    assert Document(f"<article>First</article><article>{PROSE}</article>").text().startswith("First\n\nPlenty")


@pytest.mark.parametrize(
    ("html", "told"),
    [
        ("<meta http-equiv=Refresh content=\"0; URL='new.html'\">", "/new.html (a meta refresh)"),
        ("<frameset><frame src=menu.html><frame src=text.html></frameset>", "/text.html"),
        ("<iframe src=inner.html></iframe>", "/inner.html"),
        ('<p>Top</p><div hidden id="S:3">Lost</div>', "read_sensory_browse"),
        (f"<main>Short</main><div>{PROSE}</div>", "whole_page"),
    ],
)
def test_what_is_left_out_is_named(crib, site, html, told):
    assert told in crib.call("read_sensory_scrape", url=site.page("/", html))["notices"][0]


def test_an_ordinary_page_has_no_notice(crib, site):
    html = f"<meta http-equiv=refresh content=30><main>{PROSE}<iframe src=ad></iframe></main><footer>{PROSE}</footer>"
    assert "notices" not in crib.call("read_sensory_scrape", url=site.page("/", html))


@pytest.mark.parametrize(
    "html",
    [
        '<div class="fragment"><div class="line"><span class="lineno">1</span>f() {</div>\n<div class="line"></div>\n'
        '<div class="foldopen"><div class="line">  <a href="m">g</a>();</div></div><div class="ttc">tip</div></div>',
        '<table class="highlight"><tr><td></td><td class="blob-code">f() {</td></tr><tr><td class="blob-code">\n</td>'
        '</tr><tr><td class="blob-code">  g();</td></tr></table>',
    ],
)
def test_code_with_an_element_for_each_line(html):
    assert Document(html).markdown() == "```\nf() {\n\n  g();\n```"


def test_memory_running_out_in_the_html_parser_is_named(monkeypatch):
    def exhausted(*_):
        raise etree.XMLSyntaxError("unknown error", etree.ErrorTypes.ERR_NO_MEMORY, 0, 0)

    monkeypatch.setattr(etree, "fromstring", exhausted)
    with pytest.raises(MemoryError):
        Document("<p>")


def test_verse_is_no_code():
    assert not Document('<div class="line-block"><div class="line">A rose</div><div class="line">is</div></div>').code()


def test_a_long_table_is_one_table():
    rows = "".join(f"<tr><td>{n}<td><a href=/{n}>a</a>" for n in range(4100))
    document = Document(f"Before<table><tr><th>N<th>Link{rows}</table>after", "http://site.test/")
    expected = "".join(f"\n| {n} | [a](http://site.test/{n}) |" for n in range(4100))
    assert document.markdown() == f"Before\n\n| N | Link |\n| --- | --- |{expected}\n\nafter"
    assert (len(document.links()), document.text().count("after")) == (4100, 1)


@pytest.mark.parametrize(
    ("style", "is_shown"),
    [
        ("color: inherit; background-color: inherit", True),
        ("color: initial; background: initial", True),
        ("height: 0; overflow: hidden; padding-top: 56%", True),
        ("height: 0; overflow: hidden; padding-bottom: 0", False),
        ("color: var(--paper); background: var(--paper)", False),
    ],
)
def test_styles_that_only_look_as_if_they_hide(style, is_shown):
    assert ("Second" in Document(f'<p>First<p style="{style}">Second').text()) == is_shown


def test_a_form_around_rows_or_cells_leaves_them_in_the_table():
    html = "<table><form><tr><th>A<th>B</tr></form><tr><form><td>1</td><td>2</td></form></tr></table>"
    assert Document(html).tables() == [{"caption": "", "headers": ["A", "B"], "rows": [["1", "2"]]}]


def test_list_items_keep_their_numbers_and_ticks(browser, site):
    html = "<ol><li>a<li value=7>b<li>c</ol><ul><li><input type=checkbox checked>d<li><input id=e type=checkbox>e</ul>"
    assert Document(html).text() == "1. a\n7. b\n8. c\n- [x] d\n- [ ] e"
    url = site.page("/", f"{html}<script>e.checked = true</script>")
    assert browser.call("read_sensory_browse", url=url)["content"] == "1. a\n7. b\n8. c\n- [x] d\n- [x] e"


def test_frames_past_the_limit_are_named(browser, site):
    url = site.page("/", "".join(f"<iframe srcdoc=part{n}></iframe>" for n in range(9)))
    reply = browser.call("read_sensory_browse", url=url)
    assert "part8" not in reply["content"]
    assert "frames are left out" in " ".join(reply["notices"])
