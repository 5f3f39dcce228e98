"""Compare the recipes, strategies and peers, and replicate the paper's study. See docs/study.md for the method.

    PYTHONPATH=benchmarks python -m study [PART...] --data DATA

A trial with a result file is skipped, and an interrupted one resumes from its last checkpoint. Concurrent copies of
the command divide the trials among themselves. tasks.py describes the task directories.
"""

import argparse
import fcntl
import json
import logging
from pathlib import Path

from rounding import round_floats

from study import plan
from study.curves import render_curves
from study.tables import format_tables
from study.trial import StudyPaths

ROOT = Path(__file__).parents[2]


def run_if_unclaimed(trial, paths):
    """Run `trial` and save its result, unless it has a result or another process holds its lock."""
    result_path = paths.get_result_path(trial)
    paths.work_directory.mkdir(parents=True, exist_ok=True)
    paths.results_directory.mkdir(parents=True, exist_ok=True)
    with (paths.work_directory / f"{trial.name}.lock").open("w") as lock_file:
        try:
            fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        if not result_path.exists():
            result = trial.compute_result(paths)
            rounds = round_floats(result["rounds"], ".2f")
            result_path.write_text(json.dumps(result | {"rounds": rounds}) + "\n")


def find_trials(parts, selector):
    """Return the trials of the part named `selector`, or else the trials whose names start with it."""
    if selector in parts:
        return list(parts[selector].values())
    return [trial for rows in parts.values() for trial in rows.values() if trial.name.startswith(selector)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="part names or trial name prefixes, in execution order")
    parser.add_argument("--data", type=Path, help="the directory of tasks; without it, only the tables are printed")
    parser.add_argument("--full", metavar="TASK", help="run only the paper's study, at full size, on this task")
    parser.add_argument("--peers", type=Path, default=ROOT / "build/peers/bin/python")
    parser.add_argument("--work", type=Path, default=ROOT / "build/study")
    parser.add_argument("--results", type=Path, default=ROOT / "benchmarks/results/study")
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("frugalmt").setLevel(logging.INFO)

    parts = plan.build_paper_parts(plan.build_full_scale(args.full)) if args.full else plan.build_all_parts()
    if args.data:
        paths = StudyPaths(args.data, args.work, args.results, args.peers)
        for selector in args.parts or parts:
            trials = find_trials(parts, selector)
            if not trials:
                parser.error(f"{selector!r} is neither a trial name prefix nor one of {', '.join(parts)}")
            for trial in trials:
                run_if_unclaimed(trial, paths)
    results = {path.stem: json.loads(path.read_text()) for path in args.results.glob("*.json")}
    print(format_tables(parts, results))
    if not args.full:
        recipe_results = [results[trial.name] for trial in parts["recipes"].values() if trial.name in results]
        (args.results / "curves.svg").write_text(render_curves(recipe_results))


if __name__ == "__main__":
    main()
