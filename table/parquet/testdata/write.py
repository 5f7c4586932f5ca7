"""Writes the files in this folder with pandas and pyarrow, so that the tests read another library's work."""
from datetime import date, datetime, time, timezone
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

gauge = pd.DataFrame({"level": [1.125, None, 30]}, index=pd.date_range("2020-01-31", periods=3, name="date"))
gauge.to_parquet("gauge.parquet")
gauge.to_excel("../../xlsx/testdata/gauge.xlsx")

moment = datetime(2020, 3, 4, 5, 6, 7, 250000)
types = pa.table({
    "float32": pa.array([0.1], pa.float32()),
    "float16": pa.array(pd.Series([-1.5], dtype="float16")),
    "uint32": pa.array([4_000_000_000], pa.uint32()),
    "int8": pa.array([-5], pa.int8()),
    "decimal": [Decimal("-1.250")],
    "flag": [True],
    "date": [date(1968, 12, 31)],
    "clock": [time(14, 30, 5)],
    "naive": pa.array([moment], pa.timestamp("ms")),
    "utc": pa.array([moment.replace(tzinfo=timezone.utc)], pa.timestamp("ns", "UTC")),
    "category": pa.array(['a, "b"']).dictionary_encode(),
    "position": [{"lat": 48.5}],
    "list": [[1, 2]],
    "bytes": [b"\xff"],
})
pq.write_table(types, "types.parquet", compression="zstd", store_schema=False, write_statistics=False)
pq.write_table(types.select(["naive"]), "int96.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
