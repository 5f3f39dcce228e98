"""What to expect from a base model on this machine, from its configuration and tokenizer alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM

from frugalmt.backends.huggingface.config import BaseModelConfig
from frugalmt.backends.huggingface.memory import get_total_memory, list_matrices, plan_memory
from frugalmt.backends.huggingface.preparation import fit_tokenizer
from frugalmt.backends.huggingface.tokenizer import BaseTokenizer
from frugalmt.hardware import get_device, measure_matmul_flops
from frugalmt.text.languages import LanguagePair
from frugalmt.text.pairs import SIDES, Side

# The fraction of the device's matrix multiplication rate that training reaches.
_CPU_EFFICIENCY, _GPU_EFFICIENCY = 0.75, 0.15


@dataclass
class BaseModelForecast:
    family: str
    directions: list[str]
    tokens_per_word: dict[str, float]  # By language, with the new subwords.
    tokens_per_word_unextended: dict[str, float]  # With only the missing characters added.
    new_tokens: int
    method: str
    expected_memory_gb: float
    total_memory_gb: float
    tokens_per_second: float


def forecast_base_model(
    directory: Path,
    languages: LanguagePair,
    samples: Mapping[Side, Sequence[str]],
    config: BaseModelConfig,
    batch_tokens: int,
) -> BaseModelForecast:
    characters = {side: set("".join(samples[side])) for side in SIDES}
    fit = fit_tokenizer(directory, languages, samples, characters, config)
    tokenizer, device = fit.extension.build_tokenizer(), get_device()
    row_count = len(np.unique(np.concatenate([ids for side in SIDES for ids in tokenizer.encode(samples[side], side)])))
    with torch.device("meta"):
        model = AutoModelForSeq2SeqLM.from_config(fit.model_config, trust_remote_code=False, attn_implementation="sdpa")
    total_bytes = get_total_memory(device)
    plan = plan_memory(model, row_count, batch_tokens, config, device, total_bytes)
    weight_count = sum(matrix.numel() for matrix in list_matrices(model)) + row_count * model.config.d_model
    operations_per_token = 2 * weight_count * (2 + (plan.method == "full") + plan.checkpoints_activations)
    efficiency = _CPU_EFFICIENCY if device.type == "cpu" else _GPU_EFFICIENCY

    def compute_fertility(tokenizer: BaseTokenizer) -> dict[str, float]:
        return {
            languages.get_code(side): round(
                sum(map(len, tokenizer.encode(samples[side], side))) / len(" ".join(samples[side]).split()), 2
            )
            for side in SIDES
        }

    return BaseModelForecast(
        fit.control.family.name,
        list(map(languages.get_direction, fit.control.prompts)),
        compute_fertility(tokenizer),
        compute_fertility(fit.character_tokenizer),
        len(fit.extension.new_tokens),
        plan.method,
        round(plan.expected_bytes / 1e9, 1),
        round(total_bytes / 1e9, 1),
        round(efficiency * measure_matmul_flops(device) / operations_per_token, 1),
    )
