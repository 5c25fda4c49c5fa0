#!/usr/bin/env bash
# How this folder's files were made, by the release fa937b4: make.sh ITS_BIN_FOLDER
# They are never made again. A later format gets files of its own.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
examples=$here/../../../examples
PATH=$1:$PATH
mkdir /srv/corpus && cd /srv/corpus

for side in lv en; do head -n 12 "$examples/corpus.$side" >corpus.$side; done
echo 'Paldies, tas ir ss.lv :D #jūra' >>corpus.lv # which noise version 2 treats otherwise
echo 'Thanks, that is ss.lv :D #sea' >>corpus.en
printf 'format = 1\nalphabet = "aābeēijlmrtuūzļ"\nkeyboard = "keys.toml"\n[plain]\n"ā" = "a"\n' >own.toml
printf 'format = 1\nrows = ["e r t u i", "a j l", "z b m"]\n' >keys.toml

augment=(augment corpus.lv corpus.en --lang lv --min-count 1 --copies 4)
fastnoise lexicon corpus.lv --lang lv --min-count 1 -o lexicon.tsv
fastnoise "${augment[@]}" -o augmented.tsv --edits edits.jsonl --stats stats.json
fastnoise noise corpus.lv --lang own.toml --types latinize,confuse-letters -o own.lv
fastnoise "${augment[@]}" -o finished --shards 2 --edits edits.jsonl
fastnoise "${augment[@]}" -o unfinished --shard 1/2
fastnoise lexicon corpus.lv --lang lv --min-count 1 -o counts --shard 1/2
fastnoise ter own.lv corpus.lv --sentence -o scores --shard 1/2
fastnoise ter own.lv corpus.lv --sentence -o scores.tsv
fastnoise evaluate corpus.lv --lang lv --types latinize,remove-punctuation --variants 2 \
    --reference corpus.en --resamples 100 --system 'copy=cat' -o evaluation
find evaluation -type f ! -name 'results.json' ! -name 'results.csv' ! -name '*.sqlite' -delete
python -c "import pickle, fastnoise
noiser = fastnoise.Noiser('lv', lexicon=fastnoise.Lexicon.count('corpus.lv', 'lv', min_count=1))
open('noiser.pickle', 'wb').write(pickle.dumps(noiser))"

mkdir experiment && cd experiment
for side in lv en; do head -n 80 "$examples/toy/train.$side" >text.$side; done
cat >experiment.toml <<TOML
version = 1
[[pairs]]
source = "lv"
target = "en"
train = ["text.lv", "text.en"]
dev = ["text.lv", "text.en"]
[training]
preset = "toy"
marian = { after = "2u", dim-emb = 8, transformer-dim-ffn = 8 }
[evaluation]
types = "latinize"
variants = 1
resamples = 100
TOML
fastnoise experiment experiment.toml -o out
find out \( -name '*.log' -o -name train.yml -o -name '*.npz.yml' -o -name '*decoder.yml' \
    -o -name '*optimizer*' -o -name '*.html' -o -name '*.lock' \) -delete
cd ..
tar --owner=0 --group=0 -cJf experiment.tar.xz experiment
rm -r experiment
find . -name '*.lock' -delete
cp -r . "$here"
rm -r /srv/corpus
