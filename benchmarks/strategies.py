"""Compare every selection strategy with `random`, at equal words, on each task.

    python benchmarks/strategies.py DATA_DIRECTORY WORK_DIRECTORY [--base-model HUB_ID|DIRECTORY] [--set KEY=VALUE...]

The same command resumes an interrupted comparison. It prints a table, and writes each task's curves and differences
to its own file, so tasks can run in separate processes.
"""

import argparse
import json
import logging
from pathlib import Path

from rounding import round_floats
from tasks import get_parallel_paths, init_project, read_task_pairs

import frugalmt
from frugalmt.selection.registry import STRATEGIES
from frugalmt.storage.serialization import to_json

SHARED_SETTINGS = {"decoding.beam": 1, "fine_tune.validations": 1, "fine_tune.validation_sentences": 50}
# A round takes about two minutes of one core.
SCRATCH_SETTINGS = {
    "model.width": 128,
    "model.heads": 2,
    "model.feed_forward": 384,
    "unmt.max_steps": 800,
    "unmt.validations": 1,
    "fine_tune.max_steps": 240,
    "fine_tune.learning_rate": 0.012,
    "fine_tune.embedding_rate": 0.3,
    "fine_tune.exact": 0.05,
    "fine_tune.epochs": 2,
    "fine_tune.back_translation": 0,
}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("work_directory", type=Path)
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results" / "strategies")
    parser.add_argument("--tasks", nargs="+", default=["en-de-captions", "en-kn-bible", "en-kn-news"])
    parser.add_argument("--strategies", nargs="+", default=list(STRATEGIES))
    parser.add_argument("--base-model")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--words", type=int, default=6000, help="in each round")
    parser.add_argument("--held-out", type=int, help="the sentences to keep of the dev set and of the test set")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    start = Path(arguments.base_model or "scratch").name
    settings = SHARED_SETTINGS | ({} if arguments.base_model else SCRATCH_SETTINGS)
    settings |= dict(item.split("=", 1) for item in arguments.set)
    arguments.results.mkdir(parents=True, exist_ok=True)
    print("| Task | Strategy | Direction | Words | chrF++ against random (95%) | Words saved |")
    print("|---|---|---|---|---|---|")
    for task_name in arguments.tasks:
        task, name = arguments.data_directory / task_name, f"{start}.{task_name}"
        sets = {key: read_task_pairs(task, key)[: arguments.held_out] for key in ("dev", "test") if arguments.held_out}
        init_project(task, arguments.work_directory / name, base_model=arguments.base_model, **sets)
        result = frugalmt.simulate(
            arguments.work_directory / name,
            oracle=get_parallel_paths(task, "pool")[1],
            rounds=arguments.rounds,
            words=arguments.words,
            strategy=["random", *arguments.strategies],
            seeds=arguments.seeds,
            settings=settings,
        )
        record = json.loads(to_json({"settings": settings, "result": result}))
        (arguments.results / f"{name}.json").write_text(json.dumps(round_floats(record, ".3f")) + "\n")
        for row in result.differences:
            difference = f"{row.chrf_difference:+.1f} ({row.interval[0]:+.1f} to {row.interval[1]:+.1f})"
            saved = "-" if row.fraction_saved is None else f"{row.fraction_saved:.0%}"
            cells = (task_name, row.strategy, row.direction, f"{row.words:,}", difference, saved)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
