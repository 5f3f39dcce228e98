"""A step: a function from input directories and settings to an output directory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from frugalmt.campaign.project import CampaignProject
from frugalmt.engine.run import Run
from frugalmt.engine.step_statistics import StepStatistics
from frugalmt.settings import encode_settings
from frugalmt.storage.artifacts import ArtifactRef
from frugalmt.storage.serialization import compute_digest
from frugalmt.text.languages import LanguagePair
from frugalmt.training.session import TrainingSession

# Counts and other statistics, which are stored in the manifest. `StepStatistics` lists the keys that users see.
StepMetadata = dict[str, Any]


@dataclass(frozen=True)
class StepContext:
    inputs: Mapping[str, Sequence[Path]]
    input_digests: Mapping[str, list[str]]
    output_directory: Path
    languages: LanguagePair
    session: TrainingSession

    def get_directory(self, input_name: str) -> Path:
        (directory,) = self.inputs[input_name]
        return directory


@dataclass
class StepResult:
    """The field names are the JSON fields of `step`, `pretrain` and `round`."""

    step: str
    status: Literal["ran", "cached", "skipped", "needs-gpu"]
    seconds: float = 0.0
    output: ArtifactRef | None = None
    about: StepStatistics = field(default_factory=StepStatistics)


class StepResolver(Protocol):
    """Access to a run's inputs and outputs, for `Step.commit`."""

    project: CampaignProject
    run: Run

    def run_step(self, name: str) -> StepResult:
        """Return the result of step `name`, computing it and its dependencies if they are missing."""

    def get_refs(self, name: str) -> list[ArtifactRef]:
        """Return the run's input `name`, or else the output of step `name`."""

    def get_directories(self, name: str) -> list[Path]:
        """Return local copies of `get_refs(name)`."""

    def override_inputs(self, inputs: Mapping[str, list[ArtifactRef]]) -> "StepResolver":
        """Return a resolver for the same run, in which `inputs` replace inputs or step outputs of the same name."""


@dataclass(frozen=True)
class Step[S]:
    """`compute` receives only what the step's key covers: its inputs, and the value of `get_settings`."""

    name: str
    summary: str
    version: int = 1  # Increment it when the same inputs and settings would give another output.
    list_inputs: Callable[[Run], Sequence[str]] = lambda run: ()  # Inputs of the run, and earlier steps.
    get_settings: Callable[[Run], S] | None = None
    compute: Callable[[StepContext, S], StepMetadata] | None = None
    is_needed: Callable[[Run], bool] = lambda run: True
    fallback_input: str | None = None  # The input that serves as the output when the step is not needed.
    commit: Callable[[StepResolver], StepMetadata] | None = None  # Idempotent changes to the ledger.
    is_distributed: bool = False  # Whether every `torchrun` rank takes part in `compute`.
    needs_gpu: Callable[[Run], bool] | None = None  # None if the step never uses a GPU.

    def compute_key(self, input_digests: Mapping[str, list[str]], settings: object) -> str:
        return compute_digest([self.version, input_digests, encode_settings(settings)])
