#!/bin/bash
# Makes tests/extracting/files/archive-*. Needs Debian's zip, tnef and python3.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=$here/../../tests/extracting/files
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
rm -f "$out"/archive-*

# pack NAME CODE_PAGE FILE TEXT [OPTION...] adds a file. In the C locale, zip takes its name's bytes as they are.
pack() {
    local file
    file=$(printf %s "$3" | iconv -f UTF-8 -t "$2")
    mkdir -p "$(dirname "$file")"
    echo "$4" >"$file"
    LC_ALL=C zip -q -X -nw "${@:5}" "$out/archive-$1.zip" "$(dirname "$file")" "$file"
}

pack mac UTF-8 Order/Beställning.csv 'Regel 45x145;36'
pack mac UTF-8 Order/注文.txt '合板を20枚'
pack mac UTF-8 Order/.DS_Store clutter
pack mac UTF-8 __MACOSX/Order/._注文.txt clutter
pack mac UTF-8 Order/ritning.dwg AC1032
pack japanese CP932 注文書/価格表.txt '合板を20枚'
pack swedish CP850 Förslag.txt 'Trall på altanen'
pack locked CP932 請求書.txt '合計 12,000円' -P sesame
pack mixed UTF-8 open.txt 'For all to read'
pack mixed UTF-8 secret.txt 'For few to read' -P sesame
pack mixed UTF-8 packed.txt "$(seq 500)" -Z bzip2

# Only Outlook writes winmail.dat, so another reader checks these.
python3 "$here/archive_tnef.py" "$out"
for file in "$out"/archive-*.tnef; do
    tnef --list --save-body --body-pref=all "$file"
done
