"""Writes a synthetic PDF, screenshot and Word files for the tests of `ingest`.

usage: make_documents.py FOLDER FONT

FONT is a file with Chinese glyphs, such as Noto Sans CJK. Needs pillow, reportlab and python-docx.
"""

import sys
from pathlib import Path
from typing import Any

import docx
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas


def picture(size: tuple[int, int], font: str, lines: dict[int, str]) -> Any:
    image = Image.new("L", size, 255)
    for top, line in lines.items():
        ImageDraw.Draw(image).text((30, top), line, font=ImageFont.truetype(font, 36))
    return image


def main(folder: Path, font: str) -> None:
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    report = Canvas(str(folder / "report.pdf"), invariant=True)
    for line in ("年度报告（合成样本）", "公司全年营业收入同比增长12.5%。"):
        report.setFont("STSong-Light", 14)
        report.drawString(72, 720, line)
        report.drawString(72, 600, "We expect growth of 10-")
        report.drawString(72, 584, "15% in all regions")
        report.showPage()
    scan = picture((900, 120), font, {30: "管理层预计下半年毛利率将会回升。"})
    report.drawImage(ImageReader(scan), 72, 680, 300, 40)
    report.drawString(72, 40, "Scanned with a phone")
    report.save()

    chat = {
        40: "The first message opens the chat",
        3975: "The second message lies across the seam",
        8300: "The last message ends the chat",
    }
    picture((900, 8400), font, chat).save(folder / "screenshot.png", optimize=True)

    note = docx.Document()
    paragraph = note.add_paragraph("R&D grew 10")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" unseen").font.hidden = True
    note.add_paragraph("营收\t增长")
    note.save(folder / "note.docx")

    struck = docx.Document()
    paragraph = struck.add_paragraph("Rating: ")
    paragraph.add_run("BUY").font.strike = True
    paragraph.add_run("SELL").font.strike = False
    struck.save(folder / "struck.docx")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
