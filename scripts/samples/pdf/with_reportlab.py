"""Writes the terms with fonts that are not embedded, and a filled-in form, into the folder that is named."""

import re
import sys
from pathlib import Path

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Frame, Paragraph, Table


def texts(tag: str, html: str) -> list[str]:
    return re.findall(f"<{tag}(?: [^>]*)?>(.*?)</{tag}>", html, re.DOTALL)


def write_terms(path: Path) -> None:
    html = Path(__file__).with_name("terms.html").read_text(encoding="utf-8")
    registerFont(UnicodeCIDFont("HeiseiKakuGo-W5"))
    registerFont(UnicodeCIDFont("HeiseiMin-W3", isVertical=True))
    canvas = Canvas(str(path), invariant=True)
    fonts = ["Helvetica", "Times-Roman", "HeiseiKakuGo-W5"]
    for section, font in zip(texts("section", html), fonts, strict=True):
        canvas.setFont(font, 14)
        canvas.drawString(56, 780, texts("h1", section)[0])
        style = ParagraphStyle("text", fontName=font, fontSize=12, leading=15)
        style.wordWrap = "CJK" if font == fonts[-1] else None
        for left, text in zip([50, 300], texts("p", section), strict=True):
            Frame(left, 650, 240, 120).addFromList([Paragraph(text, style)], canvas)
        rows = [texts("td", row) for row in texts("tr", section)]
        table = Table(rows, colWidths=160, style=[("FONT", (0, 0), (-1, -1), font)])
        Frame(50, 500, 500, 140).addFromList([table], canvas)
        canvas.showPage()
    canvas.setFont("HeiseiMin-W3", 12)
    for left, text in zip([500, 480], texts("p", html)[-2:], strict=True):
        canvas.drawString(left, 780, text)
    canvas.save()


def write_form(path: Path) -> None:
    canvas = Canvas(str(path), invariant=True)
    fields = [(760, "Customer", "Maja Lindqvist"), (730, "Order number", "A-20417")]
    for foot, label, value in fields:
        canvas.drawString(56, foot + 5, label)
        canvas.acroForm.textfield(name=label, value=value, x=200, y=foot, height=20)
    canvas.save()


write_terms(Path(sys.argv[1], "reportlab.pdf"))
write_form(Path(sys.argv[1], "form.pdf"))
