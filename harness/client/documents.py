"""Small documents to upload, built in memory."""

import io
import zipfile
from collections.abc import Mapping, Sequence

import docx
import openpyxl
import pptx
from fpdf import FPDF
from PIL import Image, ImageDraw, ImageFont


def pdf(*pages: str) -> bytes:
    document = FPDF()
    document.set_font("helvetica")
    for text in pages:
        document.add_page()
        document.cell(text=text)
    return bytes(document.output())


def scanned_pdf(text: str) -> bytes:
    """A page that holds only a picture of the text."""
    picture = Image.new("RGB", (640, 120), "white")
    ImageDraw.Draw(picture).text((30, 30), text, fill="black", font=ImageFont.load_default(48))
    document = FPDF()
    document.add_page()
    document.image(picture, w=160)
    return bytes(document.output())


def word(paragraph: str, cell: str) -> bytes:
    document = docx.Document()
    document.add_paragraph(paragraph)
    document.add_table(1, 1).cell(0, 0).text = cell
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def slides(*titles: str) -> bytes:
    deck = pptx.Presentation()
    for title in titles:
        deck.slides.add_slide(deck.slide_layouts[0]).placeholders[0].text = title
    deck.save(saved := io.BytesIO())
    return saved.getvalue()


def spreadsheet(*rows: Sequence[object]) -> bytes:
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.worksheets[0].append(list(row))
    book.save(saved)
    return saved.getvalue()


def archive(members: Mapping[str, str]) -> bytes:
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, text in members.items():
            zipped.writestr(name, text)
    return saved.getvalue()


def epub(*headings: str) -> bytes:
    body = "".join(f"<h1>{heading}</h1>" for heading in headings)
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/>'
            "</rootfiles></container>",
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf" version="3.0"><metadata/><manifest>'
            '<item id="text" href="text.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="text"/></spine></package>',
            "text.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )
