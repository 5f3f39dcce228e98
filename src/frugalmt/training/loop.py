"""The training loop, shared by every stage and every backend."""

import json
import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor

from frugalmt.errors import FrugalError
from frugalmt.training.checkpoint import Checkpoint, StateDict, TrainingHistory
from frugalmt.training.config import TrainingConfig
from frugalmt.training.gradients import GradientComputer, PackedGradientComputer, PaddedGradientComputer
from frugalmt.training.model import LossOptions, TrainableModel, uses_static_shapes
from frugalmt.training.objectives.base import Chunk, ChunkObjective, Objective
from frugalmt.training.optimizer import ScheduledOptimizer
from frugalmt.training.packed_batch import PackedShape
from frugalmt.training.session import TrainingProgress, TrainingSession
from frugalmt.training.step_plan import StepPlan, plan_steps
from frugalmt.training.time_limit import TimeLimit

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ValidationResult:
    score: float  # Higher is better.
    warning: str | None = None
    direction_scores: dict[str, float] = field(default_factory=dict)  # By output side.


Validator = Callable[[], ValidationResult]


class StepSize(NamedTuple):
    token_count: float  # Of a typical step, counting each example's longer side.
    max_length: int  # Of any source or target, excluding EOS.


class Probe(NamedTuple):
    """The stage ends at the step that `get_step` returns, unless `validator` then reaches `min_score`."""

    get_step: Callable[[int], int]  # Of the planned step count.
    validator: Validator
    min_score: float


@dataclass(frozen=True)
class Stage:
    name: str
    objectives: Sequence[Objective]
    step_count: int
    config: TrainingConfig
    seed: int
    validator: Validator | None = None
    # Called before the first step with the initial validation score. It may modify the model.
    initialize_model: Callable[[float | None], None] | None = None
    embedding_rate: float = 1.0  # The embeddings' multiplier of the learning rate.
    # Receives the latest `direction_scores`, on every rank, after each validation and after resuming.
    observe_scores: Callable[[Mapping[str, float]], None] = lambda scores: None
    micro_batch_count: int = 1  # The initial value. It doubles after each out-of-memory error.
    chunk_objectives: Sequence[ChunkObjective] = ()
    step_size: StepSize | None = None  # If set, a `PackableModel` trains on static shapes where that is faster.
    get_dropout: Callable[[int], float] | None = None  # Of the planned step count. It replaces `config.dropout`.
    probe: Probe | None = None
    initial_validation: ValidationResult | None = None  # The result of `validator` at step 0, if it is known.


def train_model(model: TrainableModel, stage: Stage, session: TrainingSession) -> TrainingHistory:
    """Run `stage`. `model` ends with the weights that validated best, which may be its initial ones."""
    return _Trainer(model, stage, session).run_stage()


class _Trainer:
    def __init__(self, model: TrainableModel, stage: Stage, session: TrainingSession) -> None:
        self.model, self.stage, self.session, self.process_group = model, stage, session, session.process_group
        self.is_packed = stage.step_size is not None and uses_static_shapes(model)
        self.optimizer = ScheduledOptimizer(model, stage.config, stage.embedding_rate, self.is_packed)
        self.gradient_computer = self._create_gradient_computer()
        self.history = TrainingHistory(stage.step_count)
        self.best_model_state: StateDict = {}
        self.pending_plans: list[StepPlan] = []
        seconds = 60 * stage.config.minutes
        self.time_limit = TimeLimit(seconds, stage.step_count, stage.config.validations) if seconds else None
        self.loss = 0.0

    def run_stage(self) -> TrainingHistory:
        stage, session, start_time = self.stage, self.session, time.perf_counter()
        if checkpoint := self.process_group.broadcast_bytes(session.load_checkpoint(stage.name) or b""):
            self._load_checkpoint(Checkpoint.from_bytes(checkpoint))
        elif stage.step_count:
            self._record_validation(None, stage.initial_validation)
            self._initialize_model()
        history, start_time = self.history, start_time - self.history.elapsed_seconds
        while history.step < history.planned_steps and not history.stopped_early:
            if not self._run_step():
                self._handle_non_finite_gradient()
                break
            history.elapsed_seconds = time.perf_counter() - start_time
            if self.time_limit and not self.pending_plans:
                step_count = self.time_limit.estimate_step_count(history)
                history.planned_steps = int(self.process_group.broadcast_bytes(b"%d" % step_count))
            if self._is_validation_due():
                self._record_validation(self.loss)
            if self._is_probe_due():
                self._run_probe()
            throughput = history.tokens / history.seconds
            session.report_progress(
                TrainingProgress(
                    stage.name, history.step, history.planned_steps, self.loss, throughput, history.best_score
                )
            )
            if not self.pending_plans and session.is_checkpoint_due():
                self._save_checkpoint()
        if self.best_model_state:
            self.model.load_state_dict(self.best_model_state)
        self.model.zero_grad()
        self.model.train(False)
        return history

    def _create_gradient_computer(self) -> GradientComputer:
        model, size = self.model, self.stage.step_size
        if size is None or not uses_static_shapes(model):
            return PaddedGradientComputer(model, self.stage.micro_batch_count)
        token_count = size.token_count / self.process_group.world_size
        return PackedGradientComputer(model, PackedShape.from_token_count(token_count, size.max_length))

    def _initialize_model(self) -> None:
        if not self.stage.initialize_model:
            return
        self.stage.initialize_model(self.history.best_score)
        # A GPU's reductions are not deterministic, so the ranks' results can differ.
        if self.process_group.world_size > 1:
            self.model.load_state_dict(load(self.process_group.broadcast_bytes(save(self._copy_model_state()))))

    def _copy_model_state(self) -> StateDict:
        return {name: tensor.to("cpu", copy=True) for name, tensor in self.model.state_dict().items()}

    def _save_checkpoint(self) -> None:
        states = self.model.state_dict(), self.best_model_state, self.optimizer.get_state()
        self.session.save_checkpoint(self.stage.name, Checkpoint(self.history, *states).to_bytes())

    def _load_checkpoint(self, checkpoint: Checkpoint) -> None:
        self.history, self.best_model_state = checkpoint.history, checkpoint.best_model_state
        self.model.load_state_dict(checkpoint.model_state)
        self.optimizer.load_state(checkpoint.optimizer_state)
        self.stage.observe_scores(self.history.direction_scores)
        log.info("%s: resuming at step %d of %d", self.stage.name, self.history.step, self.history.planned_steps)

    def _run_step(self) -> bool:
        """Return False if the gradient was found not to be finite."""
        history, start_time = self.history, time.perf_counter()
        if not self.pending_plans:
            self._plan_chunk()
        plan = self.pending_plans.pop(0)
        torch.manual_seed(plan.seed)
        self.model.train()
        loss = self._compute_gradients(plan)
        self.process_group.all_reduce_gradients(list(self.model.parameters()), loss)
        gradient_norm = self.optimizer.apply_gradients(history.step, history.planned_steps)
        history.step += 1
        history.tokens += plan.label_count
        # Reading a value waits for the device, so static shapes do it only before the weights are used. A gradient
        # that is not finite makes every later one so.
        if not (self.is_packed and self.pending_plans) or self._is_validation_due() or self._is_probe_due():
            if not math.isfinite(gradient_norm):
                history.step -= 1
                return False
            self.loss = float(loss) / plan.batch_count
        history.seconds += time.perf_counter() - start_time
        return True

    def _plan_chunk(self) -> None:
        stage, history, size = self.stage, self.history, self.stage.config.look_ahead
        if self.time_limit:
            size = min(size, max(2, history.step))  # Short first chunks measure the speed early.
        steps = range(history.step, min(history.planned_steps, history.step + size))
        chunk = Chunk(steps, history.planned_steps, history.best_score, self.process_group.world_size)
        self.pending_plans = plan_steps(stage.objectives, stage.chunk_objectives, chunk, stage.seed, self.process_group)
        self.model.dropout = stage.get_dropout(history.planned_steps) if stage.get_dropout else stage.config.dropout

    def _compute_gradients(self, plan: StepPlan) -> Tensor:
        config = self.stage.config
        uses_sampled_softmax = self.history.step < (1 - config.exact) * self.history.planned_steps
        options = LossOptions(config.label_smoothing, config.rivals if uses_sampled_softmax else 0)
        while True:
            try:
                return self.gradient_computer.compute_gradients(plan, options)
            except torch.OutOfMemoryError:
                if not self.gradient_computer.halve_micro_batches(plan):
                    raise
                log.info("%s: out of memory; retrying with micro-batches of half the size", self.stage.name)

    def _is_validation_due(self) -> bool:
        history = self.history
        progress = min(1, len(history.curve) / self.stage.config.validations)
        return history.step >= round(history.planned_steps * progress)

    def _is_probe_due(self) -> bool:
        probe, history = self.stage.probe, self.history
        if probe is None or history.probe_score is not None:
            return False
        return history.step >= probe.get_step(history.planned_steps)

    def _run_probe(self) -> None:
        history, probe = self.history, self.stage.probe
        assert probe
        history.probe_score = self._run_validator(probe.validator).score
        if history.probe_score < probe.min_score:
            if history.curve[-1]["step"] != history.step:
                self._record_validation(self.loss)
            history.stopped_early = True
            message = "%s: stopping at step %d, because its probe scored %.1f where %.1f is required"
            log.info(message, self.stage.name, history.step, history.probe_score, probe.min_score)

    def _run_validator(self, validator: Validator, known_result: ValidationResult | None = None) -> ValidationResult:
        """Rank 0 validates and broadcasts the result, so that all ranks stop at the same step."""
        result = b"" if self.process_group.rank else json.dumps(asdict(known_result or validator())).encode()
        return ValidationResult(**json.loads(self.process_group.broadcast_bytes(result)))

    def _record_validation(self, loss: float | None, known_result: ValidationResult | None = None) -> None:
        history, validator = self.history, self.stage.validator
        result = self._run_validator(validator, known_result) if validator else None
        history.curve.append({"step": history.step, "loss": loss, "score": result.score if result else None})
        if result is None:
            return
        history.direction_scores = result.direction_scores
        self.stage.observe_scores(result.direction_scores)
        # An untrained model is expected to produce degenerate output.
        if result.warning and history.step:
            self._record_warning(result.warning)
        if history.best_score is None or result.score > history.best_score:
            history.best_score, history.best_step = result.score, history.step
            self.best_model_state = self._copy_model_state()
        # Early stopping ignores the initial score, because fine-tuning often falls below it before exceeding it.
        scores = [point["score"] or 0.0 for point in history.curve if point["step"]]
        validations_since_best = len(scores) - 1 - int(np.argmax(scores)) if scores else 0
        is_stalled = validations_since_best >= self.stage.config.patience
        history.stopped_early = is_stalled and history.step < history.planned_steps

    def _handle_non_finite_gradient(self) -> None:
        message = "the gradient is NaN or infinite. Lower this stage's learning_rate."
        if not self.history.best_step:
            raise FrugalError(f"{self.stage.name}, step {self.history.step}: {message}")
        self.history.stopped_early = True
        self._record_warning(f"{message} The weights of step {self.history.best_step} are kept.")

    def _record_warning(self, message: str) -> None:
        self.history.warnings.append(f"{self.stage.name}, step {self.history.step}: {message}")
        log.warning("%s", self.history.warnings[-1])
