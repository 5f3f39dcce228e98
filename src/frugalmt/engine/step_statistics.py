"""The keys of `StepResult.about`. They are stored in manifests, and are fields of the commands' JSON."""

from typing import TypedDict

from frugalmt.campaign.events import BatchIssued
from frugalmt.campaign.import_rows import FileImportResult


class TrainingStatistics(TypedDict, total=False):
    """A `TrainingHistory`. The manifest of an earlier release lacks the last three keys."""

    planned_steps: int
    step: int
    tokens: int
    seconds: float
    best_step: int
    best_score: float | None
    stopped_early: bool
    curve: list[dict[str, float | None]]
    warnings: list[str]
    direction_scores: dict[str, float]
    elapsed_seconds: float
    probe_score: float | None


class StepStatistics(TypedDict, total=False):
    """Each step has only its own keys, which follow its name."""

    # Every step that computes an output
    seconds: float
    cpu_seconds: float
    # prepare, dp-bpe
    source: dict[str, int]
    target: dict[str, int]
    vocabulary: int
    rare_words: int
    entries_in_text: int
    # embed-source, embed-target, map
    tokens: int
    dictionary_seeds: int
    identical_seeds: int
    # mlm, unmt, fine-tune
    training: TrainingStatistics
    method: str
    pairs: int
    too_long: int
    lexicon_chrf: float | None
    # ingest
    imported: list[FileImportResult]
    # evaluate
    scores: dict[str, dict[str, dict[str, float | None]]]  # By set, direction and metric.
    excluded_sentences: dict[str, int]
    # promote, select
    changed: bool
    promoted: bool
    reason: str
    strategy: str
    candidates: int
    batch: int | None
    files: list[str]
    limited: str
    event: BatchIssued | None  # Only in a dry run.
    # health
    texts: dict[str, dict[str, int]]
    dictionary: dict[str, int]
