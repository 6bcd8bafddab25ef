"""A truncated or mutated file is read or refused with its cause. It never gives an internal error."""

import io
import json
import random
import re
import zipfile

import openpyxl
import pptx
import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, NameObject, TextStringObject

from tests.clients.mutations import damaged_line
from tests.modules.sensory.test_files import dictionary, pdf
from tests.modules.sensory.test_office import BOOK
from tests.modules.sensory.test_pdfs import LEFT, RIGHT, TABLE, numbers
from toolcrib.access.browser.sessions import SessionStorage
from toolcrib.access.logins import Logins

ROUNDS = 40
ODD_TOKENS = [b"", b"0", b"-1", b"0.00001", b"45", b"9" * 9, b"9" * 40, b"nan", b"null", b"\xff", b"&#xD800;", b"../.."]
DOCUMENT = (
    '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"><w:body><w:p><w:r><w:t>Text</w:t></w:r>'
    "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den/></m:f></m:oMath></w:p>"
    '<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p/></w:tc></w:tr></w:tbl></w:body></w:document>'
)


def damaged(content, chance):
    """Cut short, with some bytes changed, or with an odd value in place of a number or an attribute."""
    at, values = chance.randrange(len(content)), list(re.finditer(rb'(?<==")[^"]*|(?<= )-?\d+', content))
    if values and chance.random() < 0.7:
        value = chance.choice(values)
        return content[: value.start()] + chance.choice(ODD_TOKENS) + content[value.end() :]
    return chance.choice([content[:at], content[:at] + chance.randbytes(4) + content[at + 4 :]])


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def parts_of(document):
    document.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def office_parts(kind):
    if kind == "xlsx":
        (book := openpyxl.Workbook()).active.append(["Item", 1.5, True, "=B1*2"])
        return parts_of(book)
    if kind == "pptx":
        deck = pptx.Presentation()
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = "one\ntwo"
        return parts_of(deck)
    return {name: xml.encode() for name, xml in (BOOK if kind == "epub" else {"word/document.xml": DOCUMENT}).items()}


def form():
    writer = PdfWriter(clone_from=io.BytesIO(pdf([LEFT[:3] + RIGHT[:3] + TABLE[:4]])))
    field = dictionary(Subtype="/Widget", FT="/Tx", V=TextStringObject("Zoë"), Rect=numbers(90, 695, 200, 712))
    writer.pages[0][NameObject("/Annots")] = widgets = ArrayObject([writer._add_object(field)])
    writer.root_object[NameObject("/AcroForm")] = dictionary(Fields=widgets)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def outcomes(crib, project, tool, files):
    found = set()
    for content in files:
        (project / "file").write_bytes(content)
        found.add(crib.reply(tool, {"file_path": "file"}).body.get("error", "read"))
    return found


@pytest.mark.parametrize("kind", ["docx", "xlsx", "pptx", "epub"])
def test_office_files(crib, project, kind):
    parts, chance = office_parts(kind), random.Random(kind)
    names = [name for name in parts if not re.search("Layout|Master|theme|docProps|printer", name)]
    files = [damaged(zipped(parts), chance) for _ in range(ROUNDS // 4)]
    files += [zipped(parts | {name: damaged(parts[name], chance)}) for name in chance.choices(names, k=ROUNDS)]
    assert outcomes(crib, project, "read_sensory_extract_document", files) - {"too_large"} == {"read", "unsupported"}


def test_pdfs(crib, project):
    whole, chance = form(), random.Random(1)
    files = [damaged(whole, chance) for _ in range(3 * ROUNDS)]
    assert outcomes(crib, project, "read_sensory_extract_pdf", files) == {"read", "unsupported"}


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "PDF"])
def test_pictures(crib, project, monkeypatch, kind):
    monkeypatch.setenv("PATH", "")  # so a picture that loads ends at the missing Tesseract
    picture, chance = Image.new("L", (8, 8)), random.Random(kind)
    picture.save(
        file := io.BytesIO(), kind, **({"save_all": True, "append_images": [picture]} if kind == "TIFF" else {})
    )
    files = [damaged(file.getvalue(), chance) for _ in range(ROUNDS // 2)]
    found = outcomes(crib, project, "read_sensory_extract_image", files)
    assert found - {"too_large", "missing_dependency"} == {"unsupported"}


def test_saved_logins(tmp_path):
    state = {
        "cookies": [{"name": "sid", "value": "1", "domain": "app.test", "path": "/", "expires": -1}],
        "origins": [{"origin": "https://app.test", "localStorage": [{"name": "token", "value": "2"}]}],
    }
    logins, chance, refused = Logins(tmp_path, "shop"), random.Random(1), 0
    logins.save("https://other.test", state)
    path = logins.save("https://app.test", state)
    whole = json.loads(path.read_bytes())
    for _ in range(10 * ROUNDS):
        path.write_bytes(damaged_line(whole, chance))
        usable, notices = logins.read()
        assert len(usable) + sum(str(path) in notice for notice in notices) == 2
        refused += len(notices)
        for login in usable:
            SessionStorage().merge({}, login.state)
    assert 0 < refused < 10 * ROUNDS
