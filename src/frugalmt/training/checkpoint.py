"""The state from which an interrupted stage resumes, serialized as one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self

import torch
from safetensors.torch import load, save
from torch import Tensor

StateDict = dict[str, Tensor]


@dataclass
class TrainingHistory:
    """A stage's progress. The field names are stored keys of checkpoints and manifests."""

    planned_steps: int
    step: int = 0
    tokens: int = 0
    seconds: float = 0.0
    best_step: int = 0
    best_score: float | None = None
    stopped_early: bool = False
    curve: list[dict[str, float | None]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    direction_scores: dict[str, float] = field(default_factory=dict)  # Of the latest validation.
    elapsed_seconds: float = 0.0  # Unlike `seconds`, it includes validation and checkpoints.
    probe_score: float | None = None

    @property
    def has_trained_weights(self) -> bool:
        """False if the stage ended with its initial weights, which validation may prefer."""
        return (self.step if self.best_score is None else self.best_step) > 0


@dataclass(frozen=True)
class Checkpoint:
    history: TrainingHistory
    model_state: StateDict
    best_model_state: StateDict
    optimizer_state: StateDict

    def to_bytes(self) -> bytes:
        groups = {"model": self.model_state, "best": self.best_model_state, "optimizer": self.optimizer_state}
        tensors = {f"{group}/{name}": tensor for group, state in groups.items() for name, tensor in state.items()}
        history = torch.frombuffer(bytearray(json.dumps(asdict(self.history)).encode()), dtype=torch.uint8)
        return save({**tensors, "history": history})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors = load(data)
        history = TrainingHistory(**json.loads(tensors.pop("history").numpy().tobytes()))
        groups: dict[str, StateDict] = {"model": {}, "best": {}, "optimizer": {}}
        for path, tensor in tensors.items():
            group, name = path.split("/")
            groups[group][name] = tensor
        return cls(history, *groups.values())
