#!/usr/bin/env bash
# How this folder's files were made, by the release 4b4fc8d: make.sh ITS_BIN_FOLDER
# They are never made again. A later format gets files of its own.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../..
examples=$root/examples
PATH=$1:$PATH
mkdir /srv/corpus && cd /srv/corpus

cp "$here"/../fa937b4/corpus.{lv,en} .
cat >own.toml <<'TOML'
format = 2
script = "Latn"
alphabet = "aābeēijlmrtuūzļ"
new_letters = "š"
comma = "،"
marks = ["l·l"]
keyboard = "keys.toml"
[plain]
"ā" = "a"
TOML
printf 'format = 2\nrows = ["e r t u i", "a j l", "z b m"]\n' >keys.toml
python -c "import csv, json, pyarrow, pyarrow.parquet
sides = [open(f'corpus.{side}').read().splitlines() for side in ('lv', 'en')]
rows = [{'text': pair[n % 2], 'lang': ('lv', 'en')[n % 2]} for n, pair in enumerate(zip(*sides))]
open('records.jsonl', 'w').writelines(json.dumps(row, ensure_ascii=False) + '\n' for row in rows)
csv.writer(open('records.csv', 'w', newline='')).writerows([rows[0], *map(dict.values, rows)])
pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), 'records.parquet')"

augment=(augment corpus.lv corpus.en --lang lv --min-count 1 --copies 4)
fastnoise lexicon corpus.lv --lang lv --min-count 1 -o lexicon.tsv
fastnoise "${augment[@]}" -o augmented.tsv --edits edits.jsonl --stats stats.json
fastnoise noise corpus.lv --lang own.toml --types latinize,confuse-letters -o own.lv
fastnoise fit "$examples"/messages.{typed,corrected}.en --lang en -o rules.toml
fastnoise noise corpus.en --lang en --types rules.toml -o /dev/null --stats rules.json
fastnoise "${augment[@]}" -o finished --shards 2 --edits edits.jsonl
fastnoise "${augment[@]}" -o unfinished --shard 1/2
fastnoise "${augment[@]}" --types robust -o robust --shard 1/2
fastnoise augment corpus.lv --lang lv --types latinize --tag-field noise -o tagged --shard 1/2
for format in jsonl csv parquet; do
    fastnoise augment records.$format --field text --lang-field lang --min-count 1 \
        -o shards-$format --shard 1/2
done
fastnoise lexicon corpus.lv --lang lv --min-count 1 -o counts --shard 1/2
fastnoise ter own.lv corpus.lv --sentence -o scores --shard 1/2
fastnoise ter own.lv corpus.lv --sentence -o scores.tsv
fastnoise evaluate corpus.lv --lang lv --types latinize,remove-punctuation --variants 2 \
    --reference corpus.en --resamples 100 --system 'copy=cat' -o evaluation
find evaluation -type f ! -name 'results.json' ! -name 'results.csv' ! -name '*.sqlite' -delete
python -c "import pickle, fastnoise
noiser = fastnoise.Noiser('lv', lexicon=fastnoise.Lexicon.count('corpus.lv', 'lv', min_count=1))
open('noiser.pickle', 'wb').write(pickle.dumps(noiser))
others = fastnoise.Noiser('el', 'uppercase'), fastnoise.Noiser('en', 'rules.toml')
open('others.pickle', 'wb').write(pickle.dumps([fastnoise.ByLanguage(types='latinize'), *others]))
"
fastnoise augment corpus.en --lang es --types robust --min-count 1 -o spanish --shard 1/2
fastnoise evaluate corpus.en --lang es --types robust --variants 2 --resamples 100 \
    --system 'copy=cat' -o spanish-evaluation
find spanish-evaluation -type f ! -name 'results.json' -delete
python -c "import hashlib, json
from fastnoise.experiment.noising import Noise
from fastnoise.languages import language_codes
stamps = {code: [Noise(code, it).preview().signature for it in ('paper', 'robust=2,latinize=0')] for code in language_codes()}
digests = {code: hashlib.sha256(' '.join(it).encode()).hexdigest()[:8] for code, it in stamps.items()}
open('stamps.json', 'w').write(json.dumps(digests))"

mkdir experiment && cd experiment
for side in lv en; do head -n 80 "$examples/toy/train.$side" >text.$side; done
cat >experiment.toml <<TOML
version = 1
noise_version = 2
[[pairs]]
source = "lv"
target = "en"
train = ["text.lv", "text.en"]
dev = ["text.lv", "text.en"]
[training]
preset = "toy"
marian = { after = "2u", dim-emb = 8, transformer-dim-ffn = 8 }
[systems.mix]
types = "robust"
[systems.fed]
types = "paper"
stream = true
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
git -C "$root" archive 4b4fc8d README.md 'docs/*.md' 'examples/*/*.md' 'examples/*/*.toml' |
    xz >manual.tar.xz
find . -name '*.lock' -delete
cp -r . "$here"
rm -r /srv/corpus
