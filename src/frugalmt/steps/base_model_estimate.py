"""Estimating the memory and time that a project's base model needs."""

from frugalmt.backends.huggingface.forecast import BaseModelForecast, forecast_base_model
from frugalmt.project.project import Project
from frugalmt.text.pairs import SIDES

_SAMPLE_LINES = 20_000
# The cost of a token in each stage, relative to plain training. Back-translation and validation add to it.
_ADAPTATION_COST = 2.0
_ROUND_COST = 1.4


def estimate_base_model(
    project: Project, words_per_language: int, pair_word_count: int
) -> tuple[BaseModelForecast, dict[str, float]]:
    """Return the forecast, and the minutes for `pretrain` and for `round`."""
    config, (directory,) = project.config, project.get_directories("base-model")
    samples = {side: project.sample_text(side, _SAMPLE_LINES).lines for side in SIDES}
    forecast = forecast_base_model(
        directory, project.languages, samples, config.base_model, config.fine_tune.batch_tokens
    )
    fertility = sum(forecast.tokens_per_word.values()) / len(SIDES)
    token_count, pair_token_count = round(fertility * words_per_language), round(fertility * pair_word_count)
    minutes_per_token = len(forecast.directions) / forecast.tokens_per_second / 60
    adaptation_tokens = config.unmt.compute_step_count(token_count) * config.unmt.batch_tokens
    round_steps = config.fine_tune.compute_mixed_step_count(pair_token_count, token_count)
    round_tokens = round_steps * config.fine_tune.batch_tokens
    return forecast, {
        "pretrain": config.unmt.limit_minutes(_ADAPTATION_COST * adaptation_tokens * minutes_per_token),
        "round": config.fine_tune.limit_minutes(_ROUND_COST * round_tokens * minutes_per_token),
    }
