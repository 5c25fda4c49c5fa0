import gzip
from importlib.util import find_spec

import pytest

from fastnoise.errors import DataError, FastnoiseWarning
from fastnoise.experiment.moses import prepare_moses
from fastnoise.experiment.prepare import prepare_raw
from marian_cases import lines
from support import require


def arguments(folder, source, target):
    (folder / "s.gz").write_bytes(gzip.compress(source))
    (folder / "t").write_bytes(target)
    (folder / "dev").write_bytes(b"x\n")
    outputs = [folder / "out" / name for name in ("train.src", "train.tgt", "dev.src", "dev.tgt")]
    return [folder / "s.gz", folder / "t"], [folder / "dev"] * 2, outputs


def test_pairs_stay_aligned_whatever_the_file_looks_like(tmp_path):
    source = "\ufeffviens\tdivi\r\n\r\na b c d\r\ntrīs\u2028četri\rpieci".encode()
    train, dev, outputs = arguments(tmp_path, source, b"one two\nlost\nlong\nthree\n")
    with pytest.warns(FastnoiseWarning, match="left out 2 of 4 pairs"):
        prepare_raw(train, dev, outputs, max_words=3)
    assert outputs[0].read_bytes() == "viens divi\ntrīs\u2028četri pieci\n".encode()
    assert outputs[1].read_bytes() == b"one two\nthree\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"a\n\xe2\n", "line 2: .*UTF-8"),
        (b"a\n", "line counts differ"),
        (b"\n\n", "no pair has text"),
    ],
)
def test_a_bad_corpus_leaves_no_output(tmp_path, source, message):
    train, dev, outputs = arguments(tmp_path, source, b"a\nb\n")
    with pytest.raises(DataError, match=message):
        prepare_raw(train, dev, outputs, max_words=100)
    assert not any(path.exists() for path in outputs)


@pytest.mark.slow
def test_moses_normalises_tokenises_cleans_and_truecases(tmp_path):
    require(find_spec("sacremoses"), "needs the moses extra")
    source = "Jūra ir „balta“.\nTā ir jūra, Rīga.\nJā\n".encode()
    target = b"The sea is white.\nIt is the sea, Riga.\n" + b"yes " * 10 + b"\n"
    train, dev, outputs = arguments(tmp_path, source, target)
    with pytest.warns(FastnoiseWarning, match="left out 1 of 3"):
        prepare_moses(train, dev, outputs, 100, ["lv", "en"], tmp_path / "out/truecaser")
    assert lines(outputs[0]) == ["jūra ir &quot; balta &quot; .", "Tā ir jūra , Rīga ."]
    assert lines(outputs[1])[0] == "the sea is white ."
