#!/bin/sh
# Makes the office-* files in tests/extracting/files from the sources in the folder beside this script.
# Needs Debian's libreoffice-writer, libreoffice-calc, libreoffice-impress, python3-uno and python3-openpyxl.
set -eu
sources=$(cd "$(dirname "$0")/office" && pwd)
files=$(cd "$sources/../../../tests/extracting/files" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

/usr/bin/python3 "$sources/prices.py" "$files/office-openpyxl.xlsx"
soffice "-env:UserInstallation=file://$work" --headless "--accept=pipe,name=samples$$;urp;" &
/usr/bin/python3 "$sources/convert.py" "samples$$" "$files" <<END
$sources/letter.fodt office-letter.docx office-letter.odt office-locked.docx office-locked.odt
$sources/picture.fodt office-picture.docx office-picture.odt
$sources/slides.fodp office-slides.pptx
$files/office-openpyxl.xlsx office-prices.xlsx office-prices.xls office-prices.ods office-locked.xls
END
wait
