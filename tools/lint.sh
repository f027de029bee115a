#!/bin/sh
# Checks the given files, or the whole project: clang-format, clang-tidy, ruff and mypy.
# With --fix first, it formats them instead. BUILD is a configured build folder, and VENV the tools'
# Python environment.
set -eu
cd "$(dirname "$0")/.."
: "${BUILD:=build}" "${VENV:=$BUILD/venv}"

fix=
if [ "${1:-}" = --fix ]; then
    fix=yes
    shift
fi
[ $# -gt 0 ] || set -- $(find . -path './build*' -prune -o -path './.*' -prune -o -type f -print | cut -c3-)
files=$(printf '%s\n' "$@")
matching() { echo "$files" | grep -E "$1" || true; }

if [ -n "$fix" ]; then
    matching '\.[ch]$' | xargs -r clang-format -i
    matching '\.pyi?$' | xargs -r "$VENV/bin/ruff" format -q
    matching '\.pyi?$' | xargs -r "$VENV/bin/ruff" check -q --fix
    exit
fi

matching '\.[ch]$' | xargs -r clang-format --dry-run --Werror
matching '\.pyi?$' | xargs -r "$VENV/bin/ruff" format -q --check
matching '\.pyi?$' | xargs -r "$VENV/bin/ruff" check -q
matching '\.py$' | grep -v '^tests/' | xargs -r "$VENV/bin/mypy" --no-error-summary

# A hot loop is compiled up to six times; checking one build of each file is enough.
mkdir -p "$BUILD/tidy"
"$VENV/bin/python" - "$BUILD" <<'PYTHON'
import json, pathlib, sys
build = pathlib.Path(sys.argv[1])
commands = json.loads((build / "compile_commands.json").read_text())
(build / "tidy/compile_commands.json").write_text(json.dumps([*{c["file"]: c for c in commands}.values()]))
PYTHON
# The path search is cut to a tenth of its default, so that the whole project takes minutes.
analyser=$(printf -- "--extra-arg=%s " -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=20000)
matching '\.c$' | xargs -r -n 4 -P "$(nproc)" clang-tidy --quiet -p "$BUILD/tidy" $analyser
