"""Text files, PDFs and pictures."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from tests.support.programs import need


def dictionary(**entries):
    return DictionaryObject({
        NameObject(f"/{key}"): NameObject(value) if type(value) is str else value for key, value in entries.items()
    })  # fmt: skip


def pdf(pages, password=None):
    """Each page is a list of (x, y, text)."""
    writer = PdfWriter()
    for lines in pages:
        page = writer.add_blank_page(600, 800)
        font = dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Courier")
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
        stream = DecodedStreamObject()
        stream.set_data("".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in lines).encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password, algorithm="AES-128")
    writer.write(content := io.BytesIO())
    return content.getvalue()


def picture(text, paper="white", ink="black", size=14):
    image = Image.new("RGBA", (420, 60), paper)
    ImageDraw.Draw(image).text((10, 15), text, ink, ImageFont.load_default(size))
    return image


@pytest.mark.parametrize("saved", [b"\xc3\xa9\n\nb\n", b"\xef\xbb\xbf\xc3\xa9\r\n\r\nb\r\n"])
def test_bom_and_crlf_change_nothing(crib, project, saved):
    (project / "a.txt").write_bytes(saved)
    assert crib.call("read_sensory_read_file", file_path="a.txt")["content"] == "é\n\nb\n"


def test_what_read_file_refuses(crib, project):
    (project / "big").write_bytes(b"a" * 2000)
    (project / "wide").write_text("é", encoding="utf-16")
    assert "max_size_kb" in crib.refusal("read_sensory_read_file", file_path="big", max_size_kb=1)["message"]
    assert "`encoding`" in crib.refusal("read_sensory_read_file", file_path="wide")["message"]
    assert crib.call("read_sensory_read_file", file_path="wide", encoding="UTF-16")["content"] == "é"
    assert crib.refusal("read_sensory_read_file", file_path="wide", encoding="hex")["error"] == "invalid_arguments"
    assert crib.refusal("read_sensory_read_file", file_path="absent")["error"] == "not_found"
    assert crib.refusal("read_sensory_read_file", file_path=".")["error"] == "invalid_arguments"


def test_a_linked_project_root_is_allowed_by_either_name(make_crib, tmp_path):
    (real := tmp_path / "café project").mkdir()
    (real / "a.txt").write_text("inside", encoding="utf-8")
    (link := tmp_path / "link é").symlink_to(real)
    crib = make_crib(link, mode="auto")
    for name in (real / "a.txt", link / "a.txt", "a.txt"):
        assert crib.call("read_sensory_read_file", file_path=str(name))["content"] == "inside"


@pytest.mark.parametrize("tool", ["read_file", "extract_pdf", "extract_image", "extract_document"])
def test_auto_mode_keeps_to_the_project(make_crib, project, tmp_path, tool):
    (outside := tmp_path / "outside").write_text("a", encoding="utf-8")
    (project / "link").symlink_to(outside)
    (project / ".env").write_text("A=1", encoding="utf-8")
    crib = make_crib(mode="auto")
    for name in (str(outside), "link", ".env"):
        assert crib.refusal(f"read_sensory_{tool}", file_path=name)["error"] == "permission_denied"


def test_a_pdf_keeps_its_indentation(crib, project):
    (project / "a.pdf").write_bytes(pdf([[(50, 700, "if ready:"), (74, 690, "start")]]))
    lines = crib.call("read_sensory_extract_pdf", file_path="a.pdf")["full_text"].splitlines()
    assert (lines[:2], lines[2].lstrip(), lines[2][0]) == (["[page 1]", "if ready:"], "start", " ")


def test_a_long_pdf_says_where_to_go_on(crib, project):
    (project / "a.pdf").write_bytes(pdf([[(50, 700, f"Sheet {n}.")] for n in range(1, 401)]))
    first = crib.call("read_sensory_extract_pdf", file_path="a.pdf")
    assert (first["pages_extracted"], first["total_pages"], first["next_page"]) == (50, 400, 51)
    last = crib.call("read_sensory_extract_pdf", file_path="a.pdf", first_page=400)
    assert (last["full_text"], "next_page" in last) == ("[page 400]\nSheet 400.", False)
    assert "400 pages" in crib.refusal("read_sensory_extract_pdf", file_path="a.pdf", first_page=401)["message"]


def test_a_pdf_by_url(browser, site):
    url = site.page("/a", pdf([[(50, 700, "Remote")]]), "application/pdf")
    assert "Remote" in browser.call("read_sensory_extract_pdf", file_path=url)["full_text"]
    assert "Remote" in browser.call("read_sensory_scrape", url=url)["content"]
    assert "Remote" in browser.call("read_sensory_browse", url=url)["content"]


def test_a_pdf_may_follow_a_bom_and_blank_lines(crib, site):
    url = site.page("/a", b"\xef\xbb\xbf\r\n" + pdf([[(50, 700, "Remote")]]), "text/html")
    assert crib.call("read_sensory_scrape", url=url)["content"] == "[page 1]\nRemote"


def test_a_locked_pdf_is_read_by_ocr(crib, project):
    need("tesseract")
    picture("Invoice 4821", size=28).convert("RGB").save(scan := io.BytesIO(), "PDF")
    (writer := PdfWriter(clone_from=scan)).encrypt("key", algorithm="AES-128")
    writer.write(project / "a.pdf")
    assert "`password`" in crib.refusal("read_sensory_extract_image", file_path="a.pdf")["message"]
    assert crib.call("read_sensory_extract_image", file_path="a.pdf", password="key")["text"] == "Invoice 4821"


def test_locked_and_broken_pdfs(crib, project):
    (project / "locked.pdf").write_bytes(locked := pdf([[(50, 700, "Inside")]], "key"))
    (project / "cut.pdf").write_bytes(locked[:200])
    (project / "text.pdf").write_bytes(b"words")
    for name, cause in (("locked", "locked"), ("cut", "damaged"), ("text", "not a PDF")):
        assert cause in crib.refusal("read_sensory_extract_pdf", file_path=f"{name}.pdf")["message"]
    assert "Inside" in crib.call("read_sensory_extract_pdf", file_path="locked.pdf", password="key")["full_text"]


def test_a_scan_is_named_and_read_by_ocr(crib, project):
    need("tesseract")
    picture("Invoice 4821", size=28).convert("RGB").save(project / "scan.pdf")
    reply = crib.call("read_sensory_extract_pdf", file_path="scan.pdf")
    assert (reply["scanned"], reply["full_text"], "OCR" in reply["notices"][0]) == (True, "", True)
    assert crib.call("read_sensory_extract_image", file_path="scan.pdf")["text"] == "Invoice 4821"


@pytest.mark.parametrize(
    ("paper", "ink"), [("white", "black"), ("#1e1e1e", "#ddd"), ("#0000", "black"), ("#fff0", "white")]
)
def test_ocr_of_small_screenshots(crib, project, paper, ink):
    need("tesseract")
    picture("Connection refused on port 5432", paper, ink).save(project / "a.png")
    reply = crib.call("read_sensory_extract_image", file_path="a.png")
    assert reply == {"size": [420, 60], "format": "PNG", "text": "Connection refused on port 5432"}


def test_a_photo_is_turned_upright(crib, project):
    need("tesseract")
    exif = Image.Exif()
    exif[274] = 6
    picture("Serial 9071", size=28).convert("RGB").rotate(90, expand=True).save(project / "a.jpg", exif=exif)
    assert crib.call("read_sensory_extract_image", file_path="a.jpg")["text"] == "Serial 9071"
    assert "no data" in crib.refusal("read_sensory_extract_image", file_path="a.jpg", language="zzz")["message"]


def test_without_ocr_the_reply_names_what_to_install(crib, project, monkeypatch):
    picture("a").save(project / "a.png")
    monkeypatch.setenv("PATH", "")
    refusal = crib.refusal("read_sensory_extract_image", file_path="a.png")
    assert (refusal["error"], refusal["size"]) == ("missing_dependency", [420, 60])
    assert "tesseract-ocr" in refusal["message"]


def test_pictures_that_are_refused(crib, project):
    Image.new("1", (10_000, 10_000)).save(project / "huge.png")
    (project / "a.png").write_bytes(b"\x89PNG\r\n\x1a\nbroken")
    page = Image.new("L", (8, 8))
    page.save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=[page])
    uncompressed = b"\x03\x01\x03\x00\x01\x00\x00\x00\x01\x00"  # the tag, which gets an unknown method on page 2
    (project / "a.tif").write_bytes((uncompressed[:-1] + b"\x77").join(tiff.getvalue().rsplit(uncompressed, 1)))
    assert crib.refusal("read_sensory_extract_image", file_path="a.tif")["error"] == "unsupported"
    assert crib.refusal("read_sensory_extract_image", file_path="huge.png")["error"] == "too_large"
    assert crib.refusal("read_sensory_extract_image", file_path="a.png")["error"] == "unsupported"
