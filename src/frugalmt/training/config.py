"""The settings of the training stages."""

import math
from dataclasses import dataclass
from typing import Literal, Self

from frugalmt.settings import Settings, define_setting


@dataclass(frozen=True)
class TrainingConfig(Settings):
    epochs: float = define_setting(10.0, "Epochs over the data, which determine the number of steps.", key=1, ge=0)
    min_steps: int = define_setting(0, "The minimum number of steps.", key=2, ge=0)
    max_steps: int = define_setting(1000, "The maximum number of steps. 0 skips the stage.", key=3, ge=0)
    batch_tokens: int = define_setting(1024, "Tokens per batch. A step takes one batch per objective.", key=4, gt=0)
    learning_rate: float = define_setting(
        1e-2, "The peak learning rate. Adafactor multiplies it by each tensor's RMS.", key=5, gt=0
    )
    warmup: float = define_setting(0.05, "The fraction of steps for warmup. A linear decay follows.", key=6, ge=0, lt=1)
    weight_decay: float = define_setting(0.01, "Weight decay of the hidden matrices.", key=7, ge=0)
    dropout: float = define_setting(0.0, "Dropout on embeddings and residual branches.", key=8, ge=0, lt=1)
    label_smoothing: float = define_setting(0.0, "The probability mass spread over all tokens.", key=9, ge=0, lt=1)
    rivals: int = define_setting(600, "Negative samples of the sampled softmax. 0 uses the full softmax.", key=10, ge=0)
    exact: float = define_setting(0.1, "The final fraction of steps, which uses the full softmax.", key=11, ge=0, le=1)
    look_ahead: int = define_setting(
        4, "Steps whose batches are made and back-translated together, between checkpoints.", key=12, gt=0
    )
    optimiser: Literal["muon", "adamw", "adafactor"] = define_setting(
        "muon", "`muon` (with AdamW outside the hidden matrices), `adamw` or `adafactor`.", key=13
    )
    freeze_embeddings: bool = define_setting(True, "Do not update the embedding table.", key=14)
    validations: int = define_setting(8, "Evenly spaced validations. The best one's weights are kept.", key=15, gt=0)
    validation_sentences: int = define_setting(200, "Sentences per language in a validation.", key=16, gt=0)
    patience: int = define_setting(4, "Early stopping: validations without improvement.", key=17, gt=0)
    minutes: float = define_setting(
        0.0, "A time limit, to which the number of steps and the schedule adapt. 0 sets no limit.", key=18, ge=0
    )

    def drop_unused(self) -> Self:
        return self if self.rivals else self.reset_fields("exact")

    def limit_minutes(self, minutes: float) -> float:
        """Return how long the stage runs if all its steps take `minutes`."""
        return min(minutes, self.minutes or math.inf)

    def compute_step_count(self, token_count: int) -> int:
        """Return the number of steps for data with `token_count` tokens per objective."""
        return min(self.max_steps, max(self.min_steps, math.ceil(self.epochs * token_count / self.batch_tokens)))


@dataclass(frozen=True)
class MlmConfig(TrainingConfig):
    mask: float = define_setting(0.15, "The fraction of tokens to predict.", key=101, gt=0, le=1)

    def drop_unused(self) -> Self:
        return super().drop_unused().reset_fields("look_ahead")


@dataclass(frozen=True)
class UnmtConfig(TrainingConfig):
    shuffle: float = define_setting(
        3.0, "Denoising sorts tokens by position plus uniform noise up to this.", key=101, ge=0
    )
    drop: float = define_setting(0.1, "The fraction of tokens that denoising drops.", key=102, ge=0, lt=1)
    blank: float = define_setting(0.1, "The fraction of tokens that denoising masks.", key=103, ge=0, lt=1)
    back_translation_start: float = define_setting(
        0.1, "The initial fraction of steps that only denoise.", key=104, ge=0, lt=1
    )
    min_transfer: float = define_setting(
        0.0, "Stop at a tenth of the steps, or step 200, if round trips retain less chrF++.", key=105, ge=0
    )

    @staticmethod
    def get_probe_step(step_count: int) -> int:
        """Return the step at which `min_transfer` applies. A score before step 200 would say too little."""
        return max(200, step_count // 10)


@dataclass(frozen=True)
class FineTuneConfig(TrainingConfig):
    embedding_rate: float = define_setting(
        1.0, "The embeddings' multiplier of the learning rate. A high one erases rare tokens' vectors.", key=101, gt=0
    )
    monolingual_epochs: float = define_setting(
        0.0, "Epochs over the monolingual text, as synthetic pairs. 0 trains on real pairs only.", key=102, ge=0
    )
    surprise: float = define_setting(
        0.05, "The fraction of synthetic target tokens that are replaced at random.", key=103, ge=0, le=1
    )
    back_translation: float = define_setting(
        0.7, "The fraction of synthetic pairs that are back-translated, once that starts.", key=104, ge=0, le=1
    )
    back_translation_lead: float = define_setting(
        5.0, "Back-translation starts at this margin over the lexicon's dev chrF++. It needs a dev set.", key=105
    )
    guidance: float = define_setting(
        1.75, "The logit bonus in back-translation for tokens that the lexicon predicts.", key=106, ge=0
    )
    denoising: float = define_setting(
        0.0, "The fraction of denoising among the synthetic pairs that are not back-translated.", key=107, ge=0, le=1
    )
    regularization: float = define_setting(
        0.0, "Scales the dropout and noise that rise with the epochs over the monolingual text.", key=108, ge=0, le=3
    )
    code_switching: float = define_setting(
        0.0, "The fraction of sources in which a word is replaced by its translation, as a term.", key=109, ge=0, le=1
    )

    @property
    def uses_monolingual_text(self) -> bool:
        return self.monolingual_epochs > 0

    def drop_unused(self) -> Self:
        unused = ["embedding_rate"] if self.freeze_embeddings else []
        if not self.uses_monolingual_text:
            unused += ["surprise", "back_translation", "denoising", "regularization", "code_switching"]
            unused += ["look_ahead"]
        if not (self.uses_monolingual_text and self.back_translation):
            unused += ["back_translation_lead", "guidance"]
        return super().drop_unused().reset_fields(*unused)

    def compute_mixed_step_count(self, pair_token_count: int, monolingual_token_count: int) -> int:
        monolingual_steps = math.ceil(self.monolingual_epochs * monolingual_token_count / self.batch_tokens)
        return max(self.compute_step_count(pair_token_count), min(self.max_steps, monolingual_steps))
