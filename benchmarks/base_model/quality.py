"""One round from a base model, scored beside the unadapted model and stock `Seq2SeqTrainer` on the same pairs.

    PYTHONPATH=benchmarks python -m base_model.quality TASK --model google-t5/t5-small --words 12000 --work DIRECTORY

Each part resumes. Every system is decoded by `Translator`, with the same settings.
"""

import argparse
import json
import logging
import time
from pathlib import Path

from study.trial import collect_cpu_seconds
from tasks import get_parallel_paths, init_project, read_task_pairs

import frugalmt
from base_model.stock_trainer import fine_tune_stock_model
from frugalmt.campaign.learning_curves import SIMULATIONS_DIRECTORY
from frugalmt.campaign.project import CampaignProject
from frugalmt.cli.main import parse_settings
from frugalmt.evaluation.scores import Scorer
from frugalmt.inference.translator import Translator
from frugalmt.text.pairs import OUTPUT_SIDES, get_other_side

DEV_SENTENCES = 200  # Each round scores three models on them.
# The test set stays outside the project, and every purchased word is trained on.
NO_RESERVED_TEST_SET = {"budget.held_out_sentences": 0}


def create_project(task, directory, model, settings):
    directory.parent.mkdir(parents=True, exist_ok=True)
    dev_path = directory.parent / "dev.tsv"
    dev = read_task_pairs(task, "dev")
    dev_path.write_text("".join(f"{a}\t{b}\n" for a, b in dev[:: len(dev) // DEV_SENTENCES][:DEV_SENTENCES]), "utf-8")
    init_project(task, directory, dev=dev_path, test=(), base_model=model, settings=NO_RESERVED_TEST_SET | settings)


def run_round(task, directory, word_count):
    """Return the simulated campaign's project."""
    _, oracle = get_parallel_paths(task, "pool")
    (run,) = frugalmt.simulate(directory, oracle=oracle, rounds=1, words=word_count).runs
    return CampaignProject(directory, {}, f"{SIMULATIONS_DIRECTORY}/{run.strategy}-{run.seed}-{run.setup}/")


def score_model(directory, decoding, pairs):
    translator, scores = Translator(directory, decoding), {}
    for into in OUTPUT_SIDES:
        outputs = translator.translate_lines([pair.get_side(get_other_side(into)) for pair in pairs], into)
        statistics = Scorer([pair.get_side(into) for pair in pairs]).compute_statistics(outputs)
        scores[translator.languages.get_direction(into)] = {
            metric: round(statistics[metric].score, 1) for metric in ("bleu", "chrf")
        }
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--words", type=int, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--systems", nargs="*", default=["frugalmt", "unadapted", "stock"])
    parser.add_argument("--test-sentences", type=int, help="score only this many, evenly spaced")
    parser.add_argument("--stock-epochs", type=float, default=3)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("frugalmt").setLevel(logging.DEBUG)
    create_project(arguments.task, arguments.work / "project", arguments.model, parse_settings(arguments.set))
    project = run_round(arguments.task, arguments.work / "project", arguments.words)
    campaign = project.ledger.read()
    test = read_task_pairs(arguments.task, "test")
    test_count = arguments.test_sentences or len(test)
    test = test[:: len(test) // test_count][:test_count]
    for system in arguments.systems:
        result = {"system": system, "test_sentences": len(test)}
        if system == "stock":
            directory, start_time = arguments.work / "stock", time.process_time()
            if not directory.exists():
                fine_tune_stock_model(project, campaign.get_pairs("train"), arguments.stock_epochs, directory)
                result["cpu_minutes"] = round((time.process_time() - start_time) / 60, 1)
        else:
            model = campaign.model if system == "frugalmt" else campaign.pretrained["outputs"]["unadapted"]
            directory = project.store.download(model["folder"])
            result["cpu_minutes"] = round(sum(collect_cpu_seconds(project.store, model).values()) / 60, 1)
        print(json.dumps(result | score_model(directory, project.config.decoding, test)), flush=True)


if __name__ == "__main__":
    main()
