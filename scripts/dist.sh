#!/bin/bash
# Builds dist/mailbay-VERSION-TARGET.tar.gz and its checksum.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --locked --release
cargo build --locked --profile plugin --target wasm32-wasip2 --package mailbay-jmap

target=${CARGO_TARGET_DIR:-target}
mailbay=$target/release/mailbay
name=mailbay-$("$mailbay" --version | cut -d' ' -f2)-$(rustc --print host-tuple)
folder=dist/$name
rm -rf "$folder"
mkdir -p "$folder"/{plugins,completions}

cp -r "$mailbay" wit docs README.md LICENSE .env.example "$folder"
cp "$target/wasm32-wasip2/plugin/mailbay_jmap.wasm" "$folder/plugins/jmap.wasm"
for completion in bash:mailbay.bash zsh:_mailbay fish:mailbay.fish powershell:mailbay.ps1; do
    "$mailbay" completions "${completion%:*}" >"$folder/completions/${completion#*:}"
done

command -v sha256sum >/dev/null && checksum=(sha256sum) || checksum=(shasum -a 256)
sums=$(cd "$folder" && find . -type f -exec "${checksum[@]}" {} + | sort -k2)
echo "$sums" >"$folder/SHA256SUMS"
tar -C dist -czf "$folder.tar.gz" "$name"
rm -r "$folder"
(cd dist && "${checksum[@]}" "$name.tar.gz" | tee SHA256SUMS)
