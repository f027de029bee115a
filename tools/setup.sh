#!/bin/sh
# Installs the system packages that are missing for the given purposes: build, test, bench, fuzz,
# package. The list is tools/packages.txt.
set -eu
cd "$(dirname "$0")"

packages=$(for purpose in "$@"; do
    grep -E "^[^#].* $purpose( |\$)" packages.txt | cut -d' ' -f1
done | sort -u)

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install the equivalents of:" $packages >&2
    exit 0
fi

missing=
for package in $packages; do
    dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null | grep -q '^installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
