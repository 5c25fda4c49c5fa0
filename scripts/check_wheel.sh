#!/usr/bin/env bash
# Installs fastnoise as strangers would, outside the checkout, and runs it:
# a wheel built from the sdist, on each Python given, and then a git URL of the last commit.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || set -- python3

python -m build --outdir "$work/dist" "$root" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
cd "$work"
ls dist

try() {
    "$1" -m venv --clear env
    env/bin/python -m pip install --quiet --disable-pip-version-check "${@:2}"
    env/bin/python "$root/scripts/smoke_test.py"
}

for python in "$@"; do
    CC=false try "$python" --only-binary :all: dist/fastnoise-*-cp311-abi3-*.whl
done
try "$1" "git+file://$root"
