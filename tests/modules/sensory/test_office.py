"""Word, Excel, PowerPoint and EPUB files."""

import datetime
import io
import struct
import subprocess
import zipfile

import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import PROG_ID

from tests.support.programs import need

SOURCE = r"""---
title: Report
---
# Sales

They **rose**, says [the site](https://example.com/a), by $\frac{a+1}{2}=x^2$.

- one
- two

# Stock

| Name | Count |
|---|---|
| Zoë | 3 |
"""


@pytest.fixture
def read(crib):
    return lambda name, **arguments: crib.call("read_sensory_extract_document", file_path=name, **arguments)


@pytest.fixture
def refused(crib):
    return lambda name: crib.refusal("read_sensory_extract_document", file_path=name)


def archive(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in parts.items():
            file.writestr(name, content)


@pytest.mark.parametrize("kind", ["docx", "pptx", "epub"])
def test_what_pandoc_wrote(read, crib, site, project, kind):
    need("pandoc")
    subprocess.run(["pandoc", "--mathml", "-o", project / f"a.{kind}"], input=SOURCE.encode(), check=True)
    content = (project / f"a.{kind}").rename(project / "misnamed.bin").read_bytes()
    reply = read("misnamed.bin")
    assert (reply["format"], "notices" in reply) == (kind, False)
    wanted = [
        "Report\n",
        "Sales\n\nThey **rose**, says [the site](https://example.com/a), by (a+1)/2=x^2.",
        "- one\n- two",
        "| Name | Count |\n| --- | --- |\n| Zoë | 3 |",
    ]
    places = [reply["content"].index(part) for part in wanted]
    assert places == sorted(places)
    url = site.page("/a", content, "application/octet-stream")
    assert crib.call("read_sensory_scrape", url=url)["content"] == read(url)["content"] == reply["content"]


def test_a_workbook(read, project):
    book = openpyxl.Workbook()
    rows = [["Prices"], [], ["Item", "Share", "Zip", "Day", "Sum"]]
    for row in [*rows, ["a|b\nc", 0.125, 501, datetime.date(2024, 1, 2), "=B4*2"], ["<b>", 0, 0.1 + 0.2, None, True]]:
        book.active.append(row)
    book.active["B4"].number_format, book.active["C4"].number_format = "0%", "00000"
    far = book.create_sheet("Far")
    far["A1"], far["XFD90000"], far.sheet_state = "near", "far", "hidden"
    book.save(project / "a.xlsx")
    reply = read("a.xlsx")
    assert reply["content"].split("\n\n") == [
        "## Sheet",
        "Prices",
        "| Item | Share | Zip | Day | Sum |\n| --- | --- | --- | --- | --- |\n"
        "| a\\|b<br>c | 12.5% | 00501 | 2024-01-02 | =B4*2 |\n| \\<b> | 0 | 0.3 |  | TRUE |",
        "## Far (hidden)",
        "| near |  |\n| --- | --- |\n|  | far |",
    ]
    assert "without their results" in reply["notices"][0]


def test_slides_with_a_group_a_chart_and_notes(read, project):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Plan <A>", "outer\ninner"
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    data = CategoryChartData()
    data.categories = ["May", "June"]
    data.add_series("Sold", [3, 4.5])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)
    slide.notes_slide.notes_text_frame.text = "Say hello"
    deck.save(project / "a.pptx")
    assert read("a.pptx")["content"].replace("\\<", "<").split("\n\n") == [
        "## Slide 1: Plan <A>",
        "- outer\n  * inner",
        "Grouped",
        "Chart",
        "|  | Sold |\n| --- | --- |\n| May | 3 |\n| June | 4.5 |",
        "### Notes",
        "Say hello",
    ]


def test_hours_and_windows_line_breaks_in_cells(read, project):
    book = openpyxl.Workbook()
    book.active.append([datetime.timedelta(hours=37.5), "one_x000D_\ntwo"])
    book.save(project / "a.xlsx")
    assert "| 37:30:00 | one<br>two |" in read("a.xlsx")["content"]


def test_bullets_that_skip_a_level_and_an_embedded_document(read, project):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.placeholders[1].text = "a\nb\nc\nd"
    for paragraph, level in zip(slide.placeholders[1].text_frame.paragraphs, (0, 2, 2, 0), strict=True):
        paragraph.level = level
    slide.shapes.add_ole_object(io.BytesIO(b"sums"), PROG_ID.XLSX, 0, 0)
    deck.save(project / "a.pptx")
    with zipfile.ZipFile(project / "a.pptx", "a") as file:
        file.writestr("ppt/comments/comment1.xml", '<p:cmLst><p:cm idx="1"/><p:cm idx="2"/></p:cmLst>')
    reply = read("a.pptx")
    assert reply["content"] == "## Slide 1\n\n- a\n  * b\n  * c\n- d"
    assert "2 comments, 1 embedded document" in reply["notices"][0]


def test_tracked_changes_and_headers(read, project):
    w = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    runs = '<w:del w:id="1"><w:r><w:delText>30</w:delText></w:r></w:del><w:ins w:id="2"><w:r><w:t>5</w:t></w:r></w:ins>'
    parts = {
        "word/document.xml": f"<w:document {w}><w:body><w:p>{runs}</w:p></w:body></w:document>",
        "word/header1.xml": f"<w:hdr {w}><w:p><w:r><w:t>Q&amp;A draft</w:t></w:r></w:p></w:hdr>",
    }
    archive(project / "a.docx", parts)
    reply = read("a.docx")
    assert (reply["content"], "tracked" in reply["notices"][0]) == ("5\n\n---\n\nPage header: Q&A draft", True)


BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="x/p.opf"/></container>',
    "x/p.opf": '<package><item id="a" href="a%20b.html"/><item id="z" href="z.html"/>'
    '<itemref idref="z"/><itemref idref="a"/><itemref idref="gone"/></package>',
    "x/a b.html": "<html><head><title/></head><body><p>Second</p></body></html>",
    "x/z.html": '<html><body><script src="s.js"/><p><a href="a%20b.html">First</a></p></body></html>',
}


def test_a_book_follows_its_spine(read, refused, project):
    archive(project / "a.epub", BOOK)
    reply = read("a.epub")
    assert (reply["content"], "1 missing" in reply["notices"][0]) == ("First\n\nSecond", True)
    archive(project / "a.epub", BOOK | {"META-INF/encryption.xml": '<e><CipherReference URI="x/z.html"/></e>'})
    assert "DRM" in refused("a.epub")["message"]


def test_zip_bombs(refused, project):
    for size, cause in ((26_000_000, "limit is 25,000,000"), (6_000_000, "zip bomb")):
        archive(project / "a.docx", {"word/document.xml": b" " * size})
        problem = refused("a.docx")
        assert (problem["error"], cause in problem["message"]) == ("too_large", True)
    lying = (project / "a.docx").read_bytes().replace(struct.pack("<I", 6_000_000), struct.pack("<I", 60))
    (project / "a.docx").write_bytes(lying)
    assert "damaged" in refused("a.docx")["message"]


def test_other_files_are_named(refused, project):
    archive(project / "a.odt", {"content.xml": ""})
    archive(project / "a.xlsx", {"xl/workbook.xml": "<"})
    cases = {
        b"": "empty",
        b"%PDF-1.7": "extract_pdf",
        b"words": "read_file",
        b"\xd0\xcf\x11\xe0": "old Office",
        b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"): "locked",
        (project / "a.odt").read_bytes(): "OpenDocument",
        (project / "a.xlsx").read_bytes(): "xlsx file is damaged",
        (project / "a.xlsx").read_bytes()[:40]: "incomplete",
    }
    for content, cause in cases.items():
        (project / "file").write_bytes(content)
        assert cause in refused("file")["message"]
