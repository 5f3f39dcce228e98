"""Time frugalmt and its peers, and write the rows to benchmarks/results/. Run it on an idle machine.

    make bench DATA=directory VECMAP=checkout

DATA contains the task directories en-de-captions, en-kn-bible and en-kn-news. The rows of parts that are not run stay
in the result files.
"""

import argparse
import importlib
import json
import os
from pathlib import Path

from rounding import round_floats

from speed.context import BenchmarkContext

RESULTS_DIRECTORY = Path(__file__).parents[1] / "results"
# A part is a module of this package with a `run_benchmark` function, which yields result rows.
RESULT_FILE_BY_PART = {
    **dict.fromkeys(("throughput", "to_bleu", "unmt", "embeddings", "selection", "translate"), "speed.json"),
    "scale": "scale.json",
    "commands": "commands.json",
}


def save_row(path, row):
    """Add `row` to the result file at `path`, with four significant digits. It replaces a row of the same name."""
    saved_rows = json.loads(path.read_text()) if path.exists() else []
    rows_by_name = {saved_row["name"]: saved_row for saved_row in saved_rows}
    rows_by_name[row["name"]] = round_floats(row, ".4g")
    path.write_text("[\n" + ",\n".join(map(json.dumps, rows_by_name.values())) + "\n]\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=RESULT_FILE_BY_PART, help="the default is all of them")
    parser.add_argument("--data", type=Path, required=True, help="the directory that contains the tasks")
    parser.add_argument("--peers", type=Path, required=True, help="the Python interpreter of the peers' environment")
    parser.add_argument("--vecmap", type=Path, help="a checkout of artetxem/vecmap, outside this project")
    parser.add_argument("--work", type=Path, default=Path("build/bench"), help="the directory for intermediate files")
    args = parser.parse_args()
    os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "AWS_EC2_METADATA_DISABLED": "true"}
    args.work.mkdir(parents=True, exist_ok=True)
    context = BenchmarkContext(args.data.absolute(), args.work.absolute(), args.peers.absolute(), args.vecmap)
    for part in args.parts or RESULT_FILE_BY_PART:
        for row in importlib.import_module(f"speed.{part}").run_benchmark(context):
            print(row, flush=True)
            save_row(RESULTS_DIRECTORY / RESULT_FILE_BY_PART[part], row)


if __name__ == "__main__":
    main()
