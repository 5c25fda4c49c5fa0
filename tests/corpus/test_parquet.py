"""Parquet as other tools write it: nothing is lost, and memory stays flat."""

import datetime
import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

from fastnoise import FastnoiseWarning, Noiser, Stream
from fastnoise.augment import augment_files, noise_file
from record_cases import read_field, read_records
from support import need

pa, parquet, dataset = need("pyarrow"), need("pyarrow.parquet"), need("pyarrow.dataset")
pytestmark = pytest.mark.usefixtures("in_tmp_path")
LATINIZE = Noiser("lv", "latinize")


def noised(table, field="t", **writing):
    parquet.write_table(table, "a.parquet", **writing)
    noise_file(LATINIZE, "a.parquet", "b.parquet", field=field)
    return parquet.read_table("b.parquet")


@pytest.mark.slow
@pytest.mark.parametrize("sharding", [(), ("--shards=2",)])
def test_partitions_are_kept_and_may_name_the_language(run, sharding):
    rows = {"t": ["ā ö"] * 4, "label": ["lv", "de", "lv", "de"], "year": [1, 1, 2, None]}
    parquet.write_to_dataset(pa.table(rows), "folder", partition_cols=["label", "year"])
    noise = ("--field=t", "--lang-field=label", "--types=latinize")
    run("augment", "folder", *noise, *sharding, "-o", "shards" if sharding else "b.parquet")
    if sharding:
        run("merge", "shards", "-o", "b.parquet")
    clean = dataset.dataset("folder", partitioning="hive").to_table().to_pylist()
    noisy = [row | {"t": {"lv": "a ö", "de": "ā o"}[row["label"]]} for row in clean]
    assert (read_records("b.parquet")[::2], read_records("b.parquet")[1::2]) == (clean, noisy)


def test_a_folder_gives_what_pyarrow_reads():
    for folder in ("folder/_temporary", "elsewhere"):
        Path(folder).mkdir(parents=True)
    Path("folder/linked").symlink_to("../elsewhere")
    Path("folder/_SUCCESS").touch()
    for name in ("a.parquet", "b.parq", "c.parquet.gzip", "000000_0", "linked/d", "_temporary/e"):
        parquet.write_table(pa.table({"t": [name] * 2}), f"folder/{name}")
    noise_file(LATINIZE, "folder", "b.parquet", field="t")
    assert read_records("b.parquet") == dataset.dataset("folder").to_table().to_pylist()
    assert len(read_records("b.parquet")) == 10


def test_int96_timestamps_keep_their_years_or_their_nanoseconds():
    far = pa.table({"t": ["ā"], "at": [datetime.datetime(9999, 12, 31)]})
    with pytest.warns(FastnoiseWarning, match="nanoseconds"):
        assert noised(far, use_deprecated_int96_timestamps=True)["at"] == far["at"]
    fine = pa.table({"t": ["ā"], "at": pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))})
    assert noised(fine, use_deprecated_int96_timestamps=True)["at"] == fine["at"]


def test_the_footer_keeps_its_own_metadata():
    table = pa.table({"t": ["ā"]}, metadata={"of": "the schema"})
    with parquet.ParquetWriter("a.parquet", table.schema) as file:
        file.write(table)
        file.add_key_value_metadata({"licence": "CC0"})
    noise_file(LATINIZE, "a.parquet", "b.parquet", field="t")
    kept = parquet.read_metadata("b.parquet").metadata
    assert (kept[b"licence"], kept[b"of"]) == (b"CC0", b"the schema")


def test_a_stream_keeps_nan_and_infinity():
    parquet.write_table(pa.table({"t": ["ā"], "x": [math.nan], "y": [-math.inf]}), "a.parquet")
    rows = list(Stream(LATINIZE, "a.parquet", field="t", shuffle=False))
    assert json.dumps(rows[1]) == '{"t": "a", "x": NaN, "y": -Infinity}'


def test_a_category_or_an_enum_takes_noise_and_others_stay_what_they_are():
    pandas, polars, texts = need("pandas"), need("polars"), ["ā", None, "ē", "ā"]
    pandas.DataFrame({"t": texts, "u": texts}, dtype="category").to_parquet("a.parquet")
    augment_files(LATINIZE, "a.parquet", "b.parquet", field="t")
    assert read_field("b.parquet", "t") == ["ā", "a", None, None, "ē", "e", "ā", "a"]
    assert pandas.read_parquet("b.parquet")["u"].dtype == "category"
    for kind in (polars.Enum(["ē", "ā"]), polars.Categorical):
        frame = polars.DataFrame({"t": texts, "u": texts}, {"t": kind, "u": kind})
        frame.write_parquet("a.parquet")
        noise_file(LATINIZE, "a.parquet", "b.parquet", field="t")
        found = polars.read_parquet("b.parquet")
        assert (found["t"].to_list(), found["u"].to_list()) == (["a", None, "e", "a"], texts)
        assert found["u"].dtype == kind


def test_views_work_as_the_text_and_beside_it():
    view = pa.string_view()
    columns = {
        "t": pa.array(["ā"], view),
        "u": pa.array([[{"a": "ē"}]], pa.list_(pa.struct({"a": view}))),
    }
    parquet.write_table(pa.table(columns), "a.parquet")
    augment_files(LATINIZE, "a.parquet", "b.parquet", field="t")
    assert parquet.read_schema("b.parquet") == parquet.read_schema("a.parquet")
    assert read_records("b.parquet") == [{"t": it, "u": [{"a": "ē"}]} for it in "āa"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory as Linux gives it")
@pytest.mark.parametrize("short_rows", [0, 5000])
def test_a_repeated_long_value_needs_no_more_memory(short_rows):
    coded = pa.DictionaryArray.from_arrays([0] * short_rows + [1] * 30_000, ["ā", "zaļa " * 1700])
    parquet.write_table(pa.table({"t": coded}), "a.parquet", store_schema=False)
    script = """if True:
        import fastnoise, fastnoise.augment
        noiser = fastnoise.Noiser("lv", "latinize")
        fastnoise.augment.noise_file(noiser, "a.parquet", "b.parquet", field="t", workers=2)
        print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 450_000
    assert parquet.read_metadata("b.parquet").num_rows == len(coded)
