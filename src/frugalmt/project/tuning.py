"""The native model's settings for a recipe at one preset's size, and for a time budget."""

from dataclasses import replace
from typing import Any

from frugalmt.project.config import Config
from frugalmt.project.model_size import get_size_bundle
from frugalmt.project.presets import PRESETS, RECIPES, Bundle
from frugalmt.settings import flatten_settings

_PROBED_UNMT = {"min_transfer": 6}
_LARGE_MIXTURE = {
    "monolingual_epochs": 50,
    "batch_tokens": 4096,
    "warmup": 0.01,
    "weight_decay": 0.05,
    "embedding_rate": 0.3,
    "denoising": 0.2,
    "back_translation_lead": -5,
    "look_ahead": 100,
    "validation_sentences": 500,
    "patience": 8,
}
# By recipe and preset. They take precedence over both.
_TUNING: dict[tuple[str, str], Bundle] = {
    ("frugal", "cpu"): {
        "unmt": _PROBED_UNMT,
        "fine_tune": {"max_steps": 3000, "look_ahead": 32},
    },
    ("frugal", "gpu"): {
        "subwords": {"vocabulary": 6000},
        "mapping": {"vocabulary": 3000, "first_keep": 0.5, "patience": 2, "min_gain": 1e-4},
        "mlm": {"epochs": 3, "max_steps": 400, "batch_tokens": 2048, "learning_rate": 0.005},
        "unmt": {
            **_PROBED_UNMT,
            "epochs": 5,
            "max_steps": 2000,
            "batch_tokens": 1024,
            "learning_rate": 0.005,
            "look_ahead": 16,
        },
        "fine_tune": {**_LARGE_MIXTURE, "max_steps": 100_000, "learning_rate": 0.005},
    },
    ("frugal", "paper"): {"fine_tune": {**_LARGE_MIXTURE, "max_steps": 400_000, "learning_rate": 0.002}},
}
# The rest of a time budget is for subwords, embeddings, the lexicon and evaluation.
_TIME_SHARES = {"mlm": 0.03, "unmt": 0.3, "fine_tune": 0.57}
_UNLIMITED_STEPS = 10_000_000


def get_tuning_bundle(recipe: str, preset: str) -> dict[str, Any]:
    return flatten_settings(_TUNING.get((recipe, preset), {}))


def get_time_budget_bundle(config: Config) -> dict[str, Any]:
    """A native model's round then ends by time, or when it reaches its epochs. A base model keeps its step limit."""
    if not config.budget.minutes:
        return {}
    limits = {f"{stage}.minutes": share * config.budget.minutes for stage, share in _TIME_SHARES.items()}
    return limits if config.base_model.name else limits | {"fine_tune.max_steps": _UNLIMITED_STEPS}


def remove_tuning(config: Config) -> Config:
    """Return `config` with the recipe's and preset's own value for each setting that has its tuned value."""
    untuned = (
        Config().to_flat_dict() | flatten_settings(RECIPES[config.recipe]) | flatten_settings(PRESETS[config.preset])
    )
    tuning, sections = dict(_TUNING.get((config.recipe, config.preset), {})), {}
    if (size := get_size_bundle(config, 0)).items() <= config.to_flat_dict().items():
        tuning["model"] = {key.removeprefix("model."): value for key, value in size.items()}
    for section_name, tuned_values in tuning.items():
        section = getattr(config, section_name)
        names = [name for name, value in tuned_values.items() if getattr(section, name) == value]
        # A digest distinguishes 40 from 40.0.
        values = {name: type(getattr(section, name))(untuned[f"{section_name}.{name}"]) for name in names}
        sections[section_name] = replace(section, **values)
    return replace(config, **sections)
