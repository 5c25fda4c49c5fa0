"""Readers and writers of records that are independent of fastnoise's."""

import csv
import json
from pathlib import Path

from support import need


def read_records(path):
    suffix = Path(path).suffix
    if suffix == ".parquet":
        return need("pyarrow.parquet").read_table(path).to_pylist()
    with open(path, encoding="utf-8-sig", newline="") as file:
        if suffix == ".csv":
            separator = max(",;", key=file.readline().count)
            file.seek(0)
            return list(csv.DictReader(file, delimiter=separator))
        return [json.loads(line) for line in file.read().split("\n") if line]


def write_records(path, records):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        table = need("pyarrow").Table.from_pylist(records)
        need("pyarrow.parquet").write_table(table, path, row_group_size=max(7, len(records) // 4))
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([records[0], *(it.values() for it in records)])
        elif path.suffix == ".tsv":
            file.writelines("\t".join(it.values()) + "\n" for it in records)
        else:
            file.writelines(json.dumps(it) + "\n" for it in records)


def read_field(path, field):
    return [record[field] for record in read_records(path)]
