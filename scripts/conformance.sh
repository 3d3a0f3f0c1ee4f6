#!/bin/bash
# Runs MCP's official Inspector and conformance scenarios against the demo, on loopback.
set -euo pipefail
cd "$(dirname "$0")/.."

mailbay=$(realpath "${MAILBAY_BIN:-target/debug/mailbay}")
tools=$PWD/target/tools
PATH=$tools/node/bin:$tools/inspector/node_modules/.bin:$tools/conformance/node_modules/.bin:$PATH

# The other scenarios call tools that only the protocol's reference server has.
declare -A scenarios=(
    [2025-11-25]="server-initialize ping tools-list resources-list dns-rebinding-protection
        server-session-lifecycle server-sse-multiple-streams"
    [2026-07-28]="tools-list resources-list dns-rebinding-protection http-header-validation
        sep-2164-resource-not-found server-sse-multiple-streams caching server-stateless"
)

scratch=$(mktemp -d)
isolated=(env -i "PATH=$PATH" "HOME=$scratch" "MAILBAY_HOME=$scratch")
touch "$scratch/.env" "$scratch/server.log"
"${isolated[@]}" MCP_HTTP_PORT=0 "$mailbay" --demo serve --http 2>"$scratch/server.log" &
server=$!
trap 'kill $server && wait $server; rm -r "$scratch"' EXIT
until url=$(grep -o 'http://localhost:[0-9]*/mcp' "$scratch/server.log"); do
    kill -0 $server || { cat "$scratch/server.log"; exit 1; }
    sleep 0.2
done

failures=0

# check TITLE PATTERN COMMAND...: the command must succeed, and its output must match.
check() {
    local title=$1 pattern=$2 output
    shift 2
    if output=$("${isolated[@]}" "$@" 2>&1 </dev/null) && grep -qE "$pattern" <<<"$output"; then
        echo "ok      $title"
    else
        printf 'FAILED  %s\n%s\n' "$title" "$output"
        failures=$((failures + 1))
    fi
}

"${isolated[@]}" "$mailbay" --demo client-config claude-code >"$scratch/stdio.json" 2>/dev/null
"${isolated[@]}" MCP_HTTP_PORT="${url//[^0-9]/}" "$mailbay" client-config claude-code --http >"$scratch/http.json" 2>/dev/null

for transport in stdio http; do
    for era in legacy modern; do
        inspect=(mcp-inspector --cli --config "$scratch/$transport.json" --server mailbay --protocol-era "$era" --format json)
        check "Inspector, $transport, $era: tools/list" '"name":"list_emails"' "${inspect[@]}" --method tools/list --strict
        check "Inspector, $transport, $era: tools/call" '"structuredContent":\{"emails":\[\{' \
            "${inspect[@]}" --method tools/call --tool-name list_emails --tool-args-json '{"limit":3}'
    done
done

for revision in "${!scenarios[@]}"; do
    for scenario in ${scenarios[$revision]}; do
        check "conformance, $revision: $scenario" 'Passed: [0-9]+' conformance server --url "$url" \
            --spec-version "$revision" --scenario "$scenario" --expected-failures "$PWD/scripts/conformance-baseline.yml"
    done
done

[ $failures = 0 ]
