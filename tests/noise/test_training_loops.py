"""However a loop splits and orders the rows, each gets the command's noise."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastnoise import ByLanguage, DataError, Noiser, Stream, UsageError
from fastnoise.augment import noise_file
from noise_cases import noiser
from record_cases import read_field, write_records
from shard_cases import numbered
from support import need

pytestmark = pytest.mark.usefixtures("in_tmp_path")
TEXTS = numbered("lv", 60)
RECORDS = [{"t": text, "lang": ["lv", "de", "eng_Latn"][n % 3]} for n, text in enumerate(TEXTS)]
TYPES = "confuse-letters,permute-letters"


@pytest.mark.core
@given(st.lists(st.integers(0, 59) | st.integers(0, 2**64 - 1), max_size=20), st.integers(0, 20))
def test_a_batch_takes_any_indices_in_any_container(indices, cut):
    pa, texts = need("pyarrow"), [TEXTS[index % 60] for index in indices]
    expected = [noiser()(text, index, 3) for text, index in zip(texts, indices, strict=True)]
    array = pa.array(texts, pa.string())
    for given_ in (indices, np.array(indices, np.uint64), pa.array(indices, pa.uint64())):
        assert noiser().batch(texts, indices=given_, variant=3) == expected
        for column in (array, pa.chunked_array([array[:cut], array[cut:]])):
            assert noiser().batch(column, indices=given_, variant=3).to_pylist() == expected


@pytest.mark.parametrize("indices", [[1], [1, 2, 3], [1, -1], [1, None], [1, 2.5], "12", 2])
def test_wrong_indices_are_refused(indices):
    with pytest.raises(UsageError, match="indices"):
        noiser().batch(["a", "b"], indices=indices)


def test_a_value_with_a_tab_is_one_text_in_every_call():
    each, text = Noiser("en", "uppercase"), "Hi\tplease check"
    array = each.batch(need("pyarrow").array([text])).to_pylist()
    assert (
        [each(text, 0)]
        == each.batch([text])
        == list(each.stream([text]))
        == array
        == [text.upper()]
    )


def test_noise_by_language_is_the_commands_in_a_call_and_in_a_batch():
    each, pa = ByLanguage(types=TYPES), need("pyarrow")
    write_records("a.jsonl", RECORDS)
    noise_file(each, "a.jsonl", "b.jsonl", field="t", lang_field="lang")
    expected, codes = read_field("b.jsonl", "t"), [it["lang"] for it in RECORDS]
    assert [each(it["t"], n, lang=it["lang"]) for n, it in enumerate(RECORDS)] == expected
    assert each.batch(TEXTS[7:], 7, langs=codes[7:]) == expected[7:]
    found = each.batch(
        pa.array(TEXTS[::-1]), langs=pa.array(codes[::-1]), indices=range(59, -1, -1)
    )
    assert found.to_pylist() == expected[::-1]
    with pytest.raises(DataError, match="'qqq'"):
        each("a", 0, lang="qqq")


@pytest.mark.parametrize("suffix", ["tsv", "jsonl", "csv", "parquet"])
def test_the_parts_of_a_stream_take_its_rows_in_turn(run, suffix):
    records = [it | {"t": it["t"] + "\nrinda" * (suffix != "tsv")} for it in RECORDS]
    write_records(f"a.{suffix}", records)
    field = {} if suffix == "tsv" else {"field": "t"}

    def stream(**more):
        return Stream(Noiser("lv", TYPES), f"a.{suffix}", epochs=2, start=5, **field, **more)

    whole = list(stream())
    assert len(whole) == 235
    assert all((it if field else tuple(it.values())) in whole for it in records)
    options = (
        "--lang=lv",
        f"--types={TYPES}",
        "--epochs=2",
        "--start=5",
        *["--field=t"] * len(field),
    )
    assert b"".join(stream().blocks()) == run("stream", f"a.{suffix}", *options).stdout
    for number in range(3):
        assert list(pickle.loads(pickle.dumps(stream(part=(number, 3))))) == whole[number::3]
    with pytest.raises(UsageError, match="part"):
        stream(part=(3, 3))
