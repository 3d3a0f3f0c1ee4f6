#!/bin/bash
# Installs what the build needs beside Rust itself. Quick when everything is there.
set -euo pipefail

# For SQLite, ring and zstd, which are built from source.
if ! command -v cc >/dev/null; then
    [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
    $sudo apt-get update -qq
    $sudo apt-get install -qq --no-install-recommends build-essential
fi

[ -d "$(rustc --print target-libdir --target wasm32-wasip2)" ] || rustup target add wasm32-wasip2
cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
