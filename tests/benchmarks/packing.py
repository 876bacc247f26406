"""The GPU packing study against its published results: 3 pod lists, 6 policies, 10 seeds.

    python -m tests.benchmarks.packing FOLDER [--seeds N]

FOLDER holds the openb lists and `published_results.csv`. The exit code is 1 if a mean at 130% is
more than half a point from the published one.
"""

import argparse
import sys
import time
from pathlib import Path
from statistics import mean, stdev

import polars as pl

from k8sim.packing import packing_study

TOLERANCE = 0.5


def compare(folder, published, seeds):
    """Print a row of the table, and return the gap at 130%."""
    [pods] = folder.glob(f"{published['workload']}.csv*")
    nodes = folder / "openb_node_list_gpu_node.csv"
    began = time.process_time()
    results = [packing_study(nodes, pods, published["policy"], seed) for seed in range(seeds)]
    seconds = (time.process_time() - began) / seeds
    finals = [result.gpu_allocation_percent for result in results]
    gaps = [
        mean(result.gpu_allocation_percent_at[demand] for result in results)
        - published[f"alloc_pct_at_{demand}"]
        for demand in (80, 90, 100, 130)
    ]
    cells = [
        published["workload"].rpartition("_")[2],
        published["policy"],
        f"{published['alloc_pct_at_130']:.2f}",
        f"{mean(finals):.2f} ± {stdev(finals) / seeds**0.5:.2f}",
        f"{gaps[-1]:+.2f}",
        ", ".join(f"{gap:+.2f}" for gap in gaps[:-1]),
        f"{seconds:.1f}",
    ]
    print("|", " | ".join(cells), "|", flush=True)
    return gaps[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    print("| List | Policy | Published | k8sim | Gap | Gaps at 80, 90, 100% | CPU seconds |")
    print("| --- " * 7 + "|")
    rows = pl.read_csv(options.folder / "published_results.csv").iter_rows(named=True)
    gaps = [compare(options.folder, row, options.seeds) for row in rows]
    sys.exit(max(map(abs, gaps)) > TOLERANCE)


if __name__ == "__main__":
    main()
