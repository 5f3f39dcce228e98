"""A simulated campaign, and its result record."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from tasks import get_parallel_paths, init_project

import frugalmt
from frugalmt.campaign.learning_curves import SIMULATIONS_DIRECTORY
from frugalmt.campaign.project import CampaignProject
from frugalmt.steps.evaluate import read_scores
from frugalmt.storage.artifacts import find_manifest, get_artifact_prefix


@dataclass(frozen=True)
class StudyPaths:
    data_directory: Path
    work_directory: Path
    results_directory: Path
    peer_python: Path

    def get_result_path(self, trial):
        return self.results_directory / f"{trial.name}.json"


@dataclass(frozen=True)
class Trial:
    name: str
    task: str
    recipe: str
    batch_size: dict  # The `words` or `sentences` argument of `simulate`.
    round_count: int = 1
    strategy: str | None = None
    settings: dict = field(default_factory=dict)

    def ensure_project(self, paths):
        project_directory = paths.work_directory / self.recipe / self.task
        init_project(paths.data_directory / self.task, project_directory, recipe=self.recipe)
        return project_directory

    def compute_result(self, paths):
        project_directory = self.ensure_project(paths)
        _, oracle = get_parallel_paths(paths.data_directory / self.task, "pool")
        run = frugalmt.simulate(
            project_directory,
            oracle=oracle,
            rounds=self.round_count,
            strategy=self.strategy or (),
            settings=self.settings,
            **self.batch_size,
        ).runs[-1]
        run_prefix = f"{SIMULATIONS_DIRECTORY}/{run.strategy}-{run.seed}-{run.setup}/"
        project = CampaignProject(project_directory, self.settings, run_prefix)
        model_by_round = {event["batches"]: event["current"] for event in project.ledger.read().judgments}
        return {
            "task": self.task,
            "recipe": self.recipe,
            "strategy": run.strategy,
            "settings": self.settings,
            "threads": torch.get_num_threads(),
            "rounds": [summarize_round(project, point.words, model_by_round[point.round]) for point in run.points],
        }


def summarize_round(project, word_count, scored_model):
    assessments = read_scores(project.store.download(scored_model["evaluation"]["folder"]))
    test_scores = {
        direction: extract_scores(assessment, ("bleu", "chrf", "dictionary_f1"))
        | {"lookup_chrf": assessment["floors"]["lookup"]["chrf"]}
        for direction, assessment in assessments["test"].items()
    }
    return {
        "words": word_count,
        "cpu_seconds": round(sum(collect_cpu_seconds(project.store, scored_model["model"]).values())),
        "dev_chrf": {direction: assessment["chrf"] for direction, assessment in assessments["dev"].items()},
        "test": test_scores,
    }


def extract_scores(assessment, metrics):
    """Return [score, lower bound, upper bound] for each of `metrics`."""
    return {metric: [assessment[metric], *assessment["intervals"][metric]] for metric in metrics}


def collect_cpu_seconds(store, output):
    """Return the CPU seconds of the step that produced `output` and of all its ancestors, by output directory."""
    manifest = find_manifest(store, get_artifact_prefix(output))
    assert manifest is not None
    cpu_seconds = {output["folder"]: manifest["about"]["cpu_seconds"]}
    for parent in manifest["after"]:
        cpu_seconds |= collect_cpu_seconds(store, parent)
    return cpu_seconds
