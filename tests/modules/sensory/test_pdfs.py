"""Reading order, forms, right-to-left text and scans."""

import io
import random

import pytest
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, NameObject, NumberObject, TextStringObject

from tests.modules.sensory.test_files import dictionary, pdf
from tests.support.programs import need
from toolcrib.modules.sensory.pdf.direction import logical

LEFT = [(50, 700 - 12 * n, f"and the left column goes on {n}") for n in range(8)]
RIGHT = [(300, 700 - 12 * n, f"then the right column follows {n}") for n in range(8)]
TABLE = [(50 + 250 * column, 500 - 12 * n, f"{'ab'[column]}{n}") for n in range(6) for column in range(2)]


@pytest.fixture
def read(crib, project):
    def read(content, **arguments):
        if isinstance(content, PdfWriter):
            content.write(project / "a.pdf")
        else:
            (project / "a.pdf").write_bytes(content)
        return crib.call("read_sensory_extract_pdf", file_path="a.pdf", **arguments)

    return read


def lines(reply):
    return [" ".join(line.split()) for line in reply["full_text"].splitlines()[1:] if line.strip()]


def numbers(*values):
    return ArrayObject(map(NumberObject, values))


@pytest.mark.parametrize(
    "written", [LEFT + RIGHT, RIGHT + LEFT, [line for pair in zip(LEFT, RIGHT, strict=True) for line in pair]]
)
def test_columns_follow_each_other_and_a_table_keeps_its_rows(read, written):
    reply = read(pdf([[(50, 760, "Journal"), (500, 760, "17"), *written, *TABLE]]))
    assert lines(reply) == ["Journal 17", *(text for *_, text in LEFT + RIGHT), *(f"a{n} b{n}" for n in range(6))]


@pytest.mark.parametrize(("left", "count"), [(LEFT, 1), ([(x, y, text[-6:]) for x, y, text in LEFT], 3)])
def test_a_short_last_column(read, left, count):
    assert lines(read(pdf([left + RIGHT[:count]]))) == [text.strip() for *_, text in left + RIGHT[:count]]


def test_three_columns(read):
    columns = [(20 + 195 * c, 700 - 12 * n, f"column {c} has its line number {n}") for c in range(3) for n in range(6)]
    assert lines(read(pdf([columns]))) == [text for *_, text in columns]


@pytest.mark.parametrize("seed", range(4))
def test_a_table_keeps_its_rows_however_it_was_written(read, seed):
    cells = random.Random(seed).sample(TABLE, len(TABLE)) if seed else sorted(TABLE)
    assert lines(read(pdf([cells]))) == [f"a{n} b{n}" for n in range(6)]


def test_a_table_of_sentences_keeps_its_rows(read):
    rows = [(f"The service number {n} is down", f"Start the service {n} again") for n in range(8)]
    cells = [(50 + 250 * c, 700 - 12 * n, text) for n, row in enumerate(rows) for c, text in enumerate(row)]
    assert lines(read(pdf([cells]))) == [" ".join(row) for row in rows]


def test_without_layout_the_lines_are_bare(read):
    assert read(pdf([[(90, 700, "one"), (50, 600, "two")]]), layout=False)["full_text"] == "[page 1]\none\ntwo"


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_turned_text(read, degrees):
    writer = PdfWriter(clone_from=io.BytesIO(pdf([LEFT + RIGHT])))
    writer.pages[0].rotate(degrees)
    expected = [text for *_, text in LEFT + RIGHT]
    assert lines(read(writer)) == expected
    writer.pages[0].transfer_rotation_to_content()
    assert lines(read(writer)) == expected


def test_a_forms_values_stand_by_their_labels(read):
    writer = PdfWriter(clone_from=io.BytesIO(pdf([[(50, 700, "Name"), (70, 650, "Agreed"), (70, 600, "Spam")]])))
    states = dictionary(N=dictionary(Yes=writer._add_object(DecodedStreamObject())))
    fields = [
        {"FT": "/Tx", "V": TextStringObject("Zoë"), "Rect": numbers(90, 695, 200, 712)},
        {"FT": "/Btn", "V": "/Yes", "AS": "/Yes", "AP": states, "Rect": numbers(50, 648, 62, 660)},
        {"FT": "/Btn", "V": "/Off", "AS": "/Off", "AP": states, "Rect": numbers(50, 598, 62, 610)},
        {"FT": "/Tx", "V": TextStringObject("alone"), "Rect": numbers(50, 500, 200, 515)},
    ]
    widgets = ArrayObject(
        writer._add_object(dictionary(Type="/Annot", Subtype="/Widget", T=TextStringObject(f"field{n}"), **field))
        for n, field in enumerate(fields)
    )
    writer.pages[0][NameObject("/Annots")] = widgets
    writer.root_object[NameObject("/AcroForm")] = dictionary(Fields=widgets)
    assert lines(read(writer)) == ["Name [Zoë]", "[x] Agreed", "[ ] Spam", "field3: [alone]"]


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        (["םלוע", "םולש"], "שלום עולם"),
        (["Python", "3", "םע", ",2,024.5", "תנש"], "שנת 2,024.5, עם Python 3"),
        (["The", "words", "םלוע", "םולש", "are", "Hebrew"], "The words שלום עולם are Hebrew"),
        ([".(םלוע)", "םולש"], "שלום (עולם)."),
        ([".)םלוע(", "םולש"], "שלום (עולם)."),
        (["50%", "\ufee1\ufefc\ufeb3"], "سلام 50%"),
    ],
)
def test_right_to_left_lines(seen, meant):
    assert logical(list(" ".join(seen)), True) == meant


def test_a_hebrew_pdf_is_in_logical_order(read):
    writer = PdfWriter(clone_from=io.BytesIO(pdf([[(400, 700, "12 abcd efbg"), (460, 688, "eb"), (300, 688, "gc")]])))
    pairs = " ".join(
        f"<{ord(code):02x}> <{ord(letter):04x}>" for code, letter in zip("abcdefg", "םלועםוש", strict=True)
    )
    (table := DecodedStreamObject()).set_data(f"begincmap 7 beginbfchar {pairs} endbfchar endcmap".encode())
    writer.pages[0]["/Resources"]["/Font"]["/F"][NameObject("/ToUnicode")] = writer._add_object(table)
    assert lines(read(writer)) == ["שלום עולם 12", "לם וש"]


def test_pages_that_share_many_figures_are_read(read):
    writer = PdfWriter(clone_from=io.BytesIO(pdf([[(50, 700, "One")], [(50, 700, "Two")]])))
    figure = DecodedStreamObject()
    figure.update(dictionary(Type="/XObject", Subtype="/Form", BBox=numbers(0, 0, 9, 9)))
    figure.set_data(b"0 0 m 9 9 l S\n" * 500_000)
    figures = dictionary(Figure=writer._add_object(figure.flate_encode()))
    for page in writer.pages:
        page["/Resources"][NameObject("/XObject")] = figures
    reply = read(writer)
    assert (reply["full_text"], "notices" in reply) == ("[page 1]\nOne\n\n[page 2]\nTwo", False)


def scan(degrees=0):
    image = Image.new("L", (600, 800), "white")
    for n, text in enumerate(["The invoice number is 4821", "Please pay within thirty days"]):
        ImageDraw.Draw(image).text((60, 200 + 40 * n), text, "black", ImageFont.load_default(26))
    image.rotate(degrees, expand=True).save(file := io.BytesIO(), "PDF")
    return PdfWriter(clone_from=file)


def test_a_stamped_scan_is_flagged(read):
    (writer := scan()).pages[0].merge_page(PdfReader(io.BytesIO(pdf([[(50, 20, "Received 3 May")]]))).pages[0])
    reply = read(writer)
    assert (reply["scanned"], lines(reply), "OCR" in reply["notices"][0]) == (True, ["Received 3 May"], True)


@pytest.mark.parametrize(("lies", "rotate"), [(90, 90), (180, 0)])
def test_a_turned_scan_is_read_upright(crib, project, lies, rotate):
    need("tesseract")
    (writer := scan(lies)).pages[0].rotate(rotate)
    writer.write(project / "a.pdf")
    reply = crib.call("read_sensory_extract_image", file_path="a.pdf")
    assert " ".join(reply["text"].split()) == "The invoice number is 4821 Please pay within thirty days"
    assert reply["size"] == [600, 800]
