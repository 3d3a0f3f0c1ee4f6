#!/bin/bash
# Makes tests/extracting/files/order.*, for triage's tests. Needs Debian's libreoffice-writer and libreoffice-calc.
set -euo pipefail
cd "$(dirname "$0")"
profile=$(mktemp -d)
trap 'rm -r "$profile"' EXIT

convert() {
    soffice "-env:UserInstallation=file://$profile" --headless --infilter="$1" --convert-to "$2" \
        --outdir ../../tests/extracting/files order.html
}

convert 'HTML (StarWriter)' pdf
convert 'HTML (StarWriter)' docx
convert 'HTML (StarCalc)' xlsx
