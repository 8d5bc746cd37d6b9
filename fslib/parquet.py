"""Parquet with checksums, so that damage is noticed."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from fslib.atomic import write_atomically


def write_parquet(path: Path, table: pa.Table) -> None:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", compression_level=12, write_page_checksum=True)
    write_atomically(path, sink.getvalue().to_pybytes())


def parse_parquet(data: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True).read(use_threads=False)
