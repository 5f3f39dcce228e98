"""The `unadapted` step: the base model with the project's languages and characters, before any training."""

__lazy_modules__ = ["frugalmt.steps.base_model_training"]

from frugalmt.backends.huggingface.config import BaseModelConfig
from frugalmt.campaign.events import UNADAPTED_MODEL
from frugalmt.engine.run import Run
from frugalmt.engine.step import Step
from frugalmt.steps.base_model_training import prepare_base_model

_TEXT_INPUTS = ("pool", "mono-source", "mono-target", "parallel", "dictionary", "given-dev", "given-test")


def has_base_model(run: Run) -> bool:
    return bool(run.inputs.get("base-model"))


def get_training_settings(run: Run) -> tuple[BaseModelConfig, ...]:
    """Return the `base_model` settings that affect training, or nothing without a base model."""
    return (run.config.base_model.reset_fields("name", "new_subwords", "related_language"),) * has_base_model(run)


def has_base_model_settings(settings: tuple[object, ...]) -> bool:
    """Return whether a step's `settings` include those of `get_training_settings`."""
    return any(isinstance(section, BaseModelConfig) for section in settings)


STEP = Step(
    UNADAPTED_MODEL,
    "Add the project's languages and characters to the base model",
    list_inputs=lambda run: ("base-model", "dp-bpe", *_TEXT_INPUTS),
    get_settings=lambda run: run.config.base_model.reset_fields("name", "method", "lora_rank"),
    compute=lambda context, settings: prepare_base_model(context, settings),
    is_needed=has_base_model,
)
