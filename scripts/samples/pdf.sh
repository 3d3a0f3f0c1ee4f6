#!/bin/bash
# Makes the PDF files in tests/extracting/files. Needs Debian's libreoffice-writer, chromium, ghostscript, poppler-utils,
# qpdf, python3-reportlab, fonts-dejavu-core and fonts-ipaexfont-gothic.
set -euo pipefail
sources=$(realpath "$(dirname "$0")/pdf")
cd "$sources/../../../tests/extracting/files"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# The same four pages from five writers.
# Ghostscript 10.0 gives ligatures the wrong characters, so its source has none.
sed 's/DejaVu Serif/&:-liga/' "$sources/terms.fodt" >"$scratch/unjoined.fodt"
soffice "-env:UserInstallation=file://$scratch/office" --headless --convert-to pdf --outdir "$scratch" \
    "$sources/terms.fodt" "$scratch/unjoined.fodt"
mv "$scratch/terms.pdf" libreoffice.pdf
chromium --headless --no-sandbox --disable-background-networking --user-data-dir="$scratch/browser" \
    --no-pdf-header-footer --print-to-pdf=chromium.pdf "file://$sources/terms.html"
gs -q -sDEVICE=pdfwrite -o ghostscript.pdf "$scratch/unjoined.pdf"
pdftocairo -pdf libreoffice.pdf cairo.pdf
/usr/bin/python3 "$sources/with_reportlab.py" .

qpdf reportlab.pdf --allow-weak-crypto --encrypt '' owner 128 --use-aes=n --modify=none -- no-editing-rc4.pdf
qpdf reportlab.pdf --encrypt '' owner 128 --use-aes=y --modify=none -- no-editing-aes128.pdf
qpdf reportlab.pdf --object-streams=generate --encrypt '' owner 256 --modify=none -- no-editing-aes256.pdf
qpdf reportlab.pdf --encrypt secret owner 256 -- password.pdf
qpdf reportlab.pdf --rotate=90:1 --rotate=180:2 --rotate=270:3 --flatten-rotation "$scratch/turned.pdf"
qpdf "$scratch/turned.pdf" --rotate=270:1 --rotate=180:2 --rotate=90:3 rotated.pdf

gs -q -sDEVICE=pdfimage8 -r30 -dLastPage=1 -o scan.pdf libreoffice.pdf
qpdf --empty --pages reportlab.pdf 1 scan.pdf 1,1 reportlab.pdf 2 scan.pdf 1 -- partly-scanned.pdf
