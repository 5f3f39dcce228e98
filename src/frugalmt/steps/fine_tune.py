"""The `fine-tune` step: train the pretrained model on all translations."""

__lazy_modules__ = ["frugalmt.steps.base_model_training", "frugalmt.steps.native_training"]


from dataclasses import replace
from typing import Any

from frugalmt.backends.metadata import ModelMetadata
from frugalmt.campaign.events import BASE_MODEL
from frugalmt.engine.run import Run
from frugalmt.engine.step import Step, StepContext, StepMetadata
from frugalmt.errors import InputError
from frugalmt.steps.base_model_training import fine_tune_base_model
from frugalmt.steps.native_training import fine_tune_model
from frugalmt.steps.prepare_base_model import get_training_settings, has_base_model, has_base_model_settings


def compute_model(context: StepContext, settings: Any) -> StepMetadata:
    uses_base_model = has_base_model_settings(settings)
    if uses_base_model != bool(ModelMetadata.load(context.get_directory(BASE_MODEL)).base_model):
        raise InputError("The project's base model has changed since its last pretraining. Run `pretrain` first.")
    return (fine_tune_base_model if uses_base_model else fine_tune_model)(context, settings)


def _get_settings(run: Run) -> tuple[object, ...]:
    config = run.config.fine_tune
    if has_base_model(run) and not run.inputs.get("glossary"):
        config = replace(config, code_switching=0)  # A base model's few steps are spent on terms only if there are any.
    return config, run.config.seed, *get_training_settings(run)


STEP = Step(
    "fine-tune",
    "Fine-tune the pretrained model on all translations",
    version=6,
    list_inputs=lambda run: (BASE_MODEL, "pairs", "dev", "dictionary", "dp-bpe", *["mlm"] * has_base_model(run)),
    get_settings=_get_settings,
    compute=compute_model,
    is_needed=lambda run: bool(run.inputs["pairs"]),
    fallback_input=BASE_MODEL,
    is_distributed=True,
    needs_gpu=lambda run: True,
)
