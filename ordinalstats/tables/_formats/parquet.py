"""Parquet, through pyarrow. Columns are converted singly, so that a damaged one spoils no other."""

import base64
import io
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ordinalstats.tables._grid import (
    MAX_CELLS,
    Grid,
    Request,
    StoredColumn,
    numbered,
    require_size,
    tidy,
    unreadable,
)


def read(raw: bytes, request: Request) -> Grid:
    """Read the columns, after any named index of pandas."""
    file = pq.ParquetFile(io.BytesIO(raw))
    require_size("cells", file.metadata.num_rows * file.metadata.num_columns, MAX_CELLS)
    table, declared_ordered = file.read(), _declared_ordered(file)
    indexes = (table.schema.pandas_metadata or {}).get("index_columns", [])
    arrays = [
        (index["name"], pa.array(index["start"] + index["step"] * pd.RangeIndex(len(table))))
        for index in indexes
        if isinstance(index, dict) and index["name"] is not None
    ]
    named = zip(table.column_names, table.columns, strict=True)
    stored = [pair for pair in named if not pair[0].startswith("__index_level_")]
    arrays += sorted(stored, key=lambda pair: pair[0] not in indexes)

    def column(j: int) -> StoredColumn:
        name, array = arrays[j]
        try:
            array.validate(full=True)
            values = numbered(array.to_pandas(integer_object_nulls=True))
        except Exception as error:  # Arrow has many classes for a value that it cannot convert.
            raise unreadable(f"Column {name!r}", error) from error
        if array.type in (pa.binary(), pa.large_binary()):  # As some writers store text.
            values = values.str.decode(request.encoding or "utf-8", "replace")
        if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
            return StoredColumn(values=values, order=values.cat.categories.tolist())
        return StoredColumn(values=values, has_lost_order=name in declared_ordered)

    names = [tidy(name) for name, _ in arrays]
    return Grid(names=names, rows=pd.RangeIndex(1, len(table) + 1), column=column)


def _declared_ordered(file: Any) -> set[str]:
    """Name the ordered categoricals. Arrow gives back their order only if they are text."""
    stored = (file.metadata.metadata or {}).get(b"ARROW:schema")
    fields = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored))) if stored else []
    described = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    return {field.name for field in fields if getattr(field.type, "ordered", False)} | {
        column["name"] for column in described if (column.get("metadata") or {}).get("ordered")
    }
