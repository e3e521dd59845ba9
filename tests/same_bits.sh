#!/usr/bin/env bash
# Usage: same_bits.sh FOLDER COMMAND...
# Fails unless COMMAND, another build of lda, trains and infers to the same bytes as the one in .venv.
set -euo pipefail
folder=$1
shift

runs=(
    "sample_corpora/sotu.tsv -k 10 --starts 4"
    "sample_corpora/sotu.tsv -k 300 --starts 2"
    "sample_corpora/sotu.tsv -k 20 --model plsa"
    "sample_corpora/sotu.tsv -k 20 --model mixture --starts 2"
    "sample_corpora/sotu.tsv --model unigram"
    "sample_corpora/sotu-raw.csv.xz --tokenize --phrases --min-df 5 --label-column party --covariates date:smooth --starts 2"
)
# shellcheck disable=SC2086 # a run is several words
results() {
    local output=$1 run=$2
    shift 2
    [[ $run == *unigram* ]] || run+=" -n 20"
    "$@" train $run --tables npy -q -o "$output"
    "$@" infer "$output" "${run%% *}" -q -o "$output.npy"
}

"$@" --version
for run in "${runs[@]}"; do
    results "$folder/usual" "$run" .venv/bin/lda
    results "$folder/other" "$run" "$@"
    cmp "$folder"/{usual,other}/theta.npy
    cmp "$folder"/{usual,other}/phi.npy
    # The mixture infers with numpy's log, whose last bit depends on the CPU.
    [[ $run == *mixture* ]] || cmp "$folder"/{usual,other}.npy
    echo "Same bits: $run"
done
