"""python -m benchmarks.pulling SOURCE FOLDER: the first step of a build alone, which stores tickets as Parquet."""

import sys
from pathlib import Path

if __name__ == "__main__":
    import polars as pl

    from goldcase import parallel
    from goldcase.schemas.settings import Settings
    from goldcase.sources import pull

    path, store = sys.argv[1], Path(sys.argv[2])
    source = {"sql": {"query": "select * from tickets"}} if path.endswith(".db") else {"path": path}
    parallel.collect_garbage_rarely()
    pull.refresh(Settings.model_validate({"sources": [source]}), Path.cwd(), store)
    parallel.stop_workers()
    print(pl.scan_parquet(store / "*" / "*.parquet").select(pl.len()).collect().item())
