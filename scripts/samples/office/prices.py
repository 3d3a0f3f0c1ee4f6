"""Writes a workbook with openpyxl, which stores no values for formulas."""

import sys
from datetime import date, datetime, time, timedelta

from openpyxl import Workbook  # type: ignore[import-untyped]
from openpyxl.comments import Comment  # type: ignore[import-untyped]

DAY = date(2026, 3, 9)
FORMATS: list[tuple[str, object, str]] = [
    ("date", DAY, "yyyy-mm-dd"),
    ("english", DAY, "d mmm yyyy"),
    ("svenska", DAY, "[$-41D]dddd d mmmm yyyy"),
    ("日付", DAY, 'yyyy"年"m"月"d"日"'),
    ("和暦", DAY, '[$-411]ggge"年"m"月"d"日"'),
    ("曜日", DAY, "[$-411]m/d\\(aaa\\)"),
    ("moment", datetime.combine(DAY, time(14, 5)), "yyyy-mm-dd hh:mm"),
    ("time", time(14, 5, 9), "h:mm:ss AM/PM"),
    ("hours", timedelta(hours=37, minutes=30), "[h]:mm"),
    ("share", 0.256, "0.0%"),
    ("thousands", 1234567.891, "#,##0.00"),
    ("kronor", -1250.5, '#,##0.00 "kr"'),
    ("円", 128000, "[$¥-411]#,##0"),
    ("loss", -42, "#,##0;[Red]\\(#,##0\\)"),
    ("accounts", 1999.9, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'),
    ("zeros", 42, "00000"),
    ("郵便", 600042, "000\\-0000"),
    ("half", 1.005, "0.00"),
    ("fraction", 1.5, "# ?/?"),
    ("science", 12345, "0.00E+00"),
    ("noise", "=0.1+0.2", "General"),
    ("barcode", 7350000000016, "General"),
    ("truth", True, "General"),
    ("error", "=1/0", "General"),
    ("joined", '="Räk"&"smörgås"', "General"),
    ("宛名", "山田", '@" 様"'),
    ("number", 777, ";;;"),
    ("text", "SECRET format", ";;;"),
]

book = Workbook()
prices = book.active
prices.title = "Prislista"
prices.append(["Vårens priser"])
prices.merge_cells("A1:E1")
prices.append(["Item", "SECRET column", "Note", "Price", "With tax"])
prices.append(["Blåbärssylt", 11, None, 40, "=D3*1.25"])
prices.append(["SECRET row", 12, None, 1])
prices.append([])
prices.append(["抹茶", 13, "two\nlines", 19.9, "=D6*1.25"])
prices.column_dimensions["B"].hidden = True
prices.row_dimensions[4].hidden = True
prices["A3"].comment = Comment("SECRET comment", "Maja")

for state in ("hidden", "veryHidden"):
    sheet = book.create_sheet(state)
    sheet.append(["SECRET sheet"])
    sheet.sheet_state = state

formats = book.create_sheet("書式")
formats.column_dimensions["B"].width = 40
for row, (name, value, code) in enumerate(FORMATS, 1):
    formats.append([name, value])
    formats.cell(row, 2).number_format = code

# XLS splits a text of this length over several records.
long = book.create_sheet("Long")
long.append(["a" * 9000 + "語" * 5000, "end"])
book.save(sys.argv[1])
