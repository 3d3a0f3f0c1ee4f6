#!/bin/bash
# Installs what the tests need on Debian 12. Quick when everything is there.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(dovecot-imapd dovecot-lmtpd dovecot-submissiond)

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# The tests start their own servers, so apt must not start the system's.
forbid_services() {
    local policy=/usr/sbin/policy-rc.d
    if [ -e $policy ]; then
        as_root mv $policy $policy.mailbay
        trap "as_root mv $policy.mailbay $policy" EXIT
    else
        trap "as_root rm $policy" EXIT
    fi
    printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
    as_root chmod +x $policy
}

install_packages() {
    local missing=() package
    for package in "${packages[@]}"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    forbid_services
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

install_packages
