#!/usr/bin/env bash
# fuzz/run.sh [SECONDS NAME...]: fuzzes the core, built with clang's coverage,
# AddressSanitizer and UBSan. Needs `make test` first. Findings land in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-600}
[ $# -gt 1 ] || set -- "$seconds" noise lexicon rules records ter
python=.venv/bin/python
out=$PWD/build/fuzz

$python -m pip install --quiet --group fuzz
CC=clang LDSHARED="clang -shared" CFLAGS=-fsanitize=fuzzer-no-link FASTNOISE_BUILD=sanitized \
    $python setup.py --quiet build --build-base "$out" --build-lib "$out/site"
runtime=$($python -c "import atheris; print(atheris.path())")/asan_with_fuzzer.so

jobs=()
for name in "${@:2}"; do
    mkdir -p "$out/$name"
    LD_PRELOAD=$runtime ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc PYTHONPATH=$out/site:tests \
        $python "fuzz/fuzz_$name.py" "$out/$name" -artifact_prefix="$out/$name-" \
        -max_total_time="$seconds" -max_len=600 -len_control=0 >"$out/$name.log" 2>&1 &
    jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do wait "$job" || status=1; done
for name in "${@:2}"; do echo "$name: $(tail -n 1 "$out/$name.log")"; done
exit $status
