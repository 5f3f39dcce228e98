"""Measure training and beam search on random tokens, beside `transformers`, on the GPU if there is one.

A shape is a preset's model with the `paper` recipe. frugalmt trains on sentences of 5 to 50 tokens, through its own
loop. `transformers` gets its best case: AdamW, and sentences of one length, so no padding and one shape.
Both use the full softmax and dropout. Both decode the same weights in fp32, with the default `decoding` settings.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import torch
from transformers import PegasusConfig, PegasusForConditionalGeneration

from frugalmt.backends.native.beam_torch import TorchSearch
from frugalmt.backends.native.model import NativeModel
from frugalmt.backends.native.pegasus import build_pegasus_documents, iterate_pegasus_weights
from frugalmt.backends.search.generation_options import build_search_options
from frugalmt.hardware import get_compute_dtype, get_device
from frugalmt.project.overrides import build_config
from frugalmt.project.presets import PRESETS
from frugalmt.subwords.reserved_tokens import BPE_SPECIAL_TOKENS, DECODER_START, SUPPRESSED_IDS
from frugalmt.training.config import TrainingConfig
from frugalmt.training.loop import train_model
from frugalmt.training.padding import pad_sentences
from frugalmt.training.session import TrainingSession
from frugalmt.training.stages import build_fine_tuning_stage

WARMUP_STEPS = 4
MEAN_LENGTH = 28
DROPOUT = 0.1
DEVICE = get_device()


def read_clock():
    if DEVICE.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def create_models(config):
    """Return a native model, and a `transformers` model with the same weights."""
    torch.manual_seed(0)
    model = NativeModel(config.model, config.subwords.vocabulary, BPE_SPECIAL_TOKENS)
    peer_config = build_pegasus_documents(model)["config.json"] | {"dropout": DROPOUT, "forced_eos_token_id": None}
    peer = PegasusForConditionalGeneration(PegasusConfig(**peer_config))
    peer.load_state_dict(dict(iterate_pegasus_weights(model)), strict=False)
    return model.to(DEVICE), peer.to(DEVICE)


class TimingSession(TrainingSession):
    def report_progress(self, progress):
        if progress.step == WARMUP_STEPS:
            self.start_time = read_clock()


def measure_training(model, batch_tokens, step_count, optimizer):
    rng = np.random.default_rng(0)
    sentences = [rng.integers(10, model.vocabulary_size, length, np.int32) for length in rng.integers(5, 51, 50_000)]
    total_steps, session = WARMUP_STEPS + step_count, TimingSession()
    config = TrainingConfig(
        min_steps=total_steps,
        max_steps=total_steps,
        batch_tokens=batch_tokens,
        learning_rate=1e-4,
        dropout=DROPOUT,
        freeze_embeddings=False,
        rivals=0,
        optimiser=optimizer,
        validations=1,
        look_ahead=WARMUP_STEPS,
    )
    stage = build_fine_tuning_stage(model, [(ids, ids) for ids in sentences], config, 0, None)
    history = train_model(model, stage, session)
    return history.tokens * step_count / total_steps / (read_clock() - session.start_time)


def measure_peer_training(peer, batch_tokens, step_count):
    optimizer = torch.optim.AdamW(peer.train().parameters(), 1e-4, fused=True)
    tokens = torch.randint(10, peer.config.vocab_size, (2 * batch_tokens // MEAN_LENGTH, MEAN_LENGTH), device=DEVICE)
    for step in range(WARMUP_STEPS + step_count):
        if step == WARMUP_STEPS:
            start_time = read_clock()
        with torch.autocast(DEVICE.type, torch.bfloat16, get_compute_dtype(DEVICE) == torch.bfloat16):
            loss = peer(input_ids=tokens, labels=tokens, use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(peer.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
    return step_count * tokens.numel() / (read_clock() - start_time)


def measure_beam_search(model, peer, decoding, sentence_count):
    """Return each one's source tokens per second. An untrained model decodes to the length limit."""
    sentences = list(np.random.default_rng(0).integers(10, model.vocabulary_size, (sentence_count, MEAN_LENGTH)))
    start_id, options = DECODER_START["target"], build_search_options(decoding)

    def search_natively(batch):
        list(TorchSearch(model).search_groups({MEAN_LENGTH: batch}, start_id, SUPPRESSED_IDS, decoding, 1))

    def search_with_peer(batch):
        source = pad_sentences(batch, BPE_SPECIAL_TOKENS).to(DEVICE)
        limits = {"max_new_tokens": MEAN_LENGTH, "suppress_tokens": SUPPRESSED_IDS}
        peer.eval().generate(source, decoder_start_token_id=start_id, **limits, **options)

    rates = {}
    for name, search in {"frugalmt": search_natively, "generate": search_with_peer}.items():
        search(sentences[:2])
        start_time = read_clock()
        search(sentences)
        rates[name] = round(sentence_count * MEAN_LENGTH / (read_clock() - start_time))
    return rates


def measure_shape(preset, step_count, should_compile):
    config = build_config({}, {"preset": preset, "recipe": "paper"})
    (model, peer), batch_tokens = create_models(config), config.unmt.batch_tokens
    beam_rates = measure_beam_search(model, peer, config.decoding, 500 if DEVICE.type == "cuda" else 32)
    rates = {
        "frugalmt": measure_training(model, batch_tokens, step_count, "muon"),
        "frugalmt with AdamW": measure_training(model, batch_tokens, step_count, "adamw"),
        "transformers": measure_peer_training(peer, batch_tokens, step_count),
    }
    if should_compile:
        rates["compiled transformers"] = measure_peer_training(torch.compile(peer), batch_tokens, step_count)
    return {"training": {name: round(rate) for name, rate in rates.items()}, "beam search": beam_rates}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", action="append", choices=PRESETS, help="may be repeated; the default is cpu")
    parser.add_argument("--steps", type=int, default=40, help="timed training steps")
    parser.add_argument("--no-compile", action="store_true", help="skip compiled transformers")
    parser.add_argument("--out", type=Path, help="a JSON file for the results")
    args = parser.parse_args()
    device_name = torch.cuda.get_device_name() if DEVICE.type == "cuda" else f"CPU, {torch.get_num_threads()} threads"
    results = {"device": device_name, "torch": torch.__version__, "unit": "tokens/s"}
    for preset in args.preset or ["cpu"]:
        results[preset] = measure_shape(preset, args.steps, not args.no_compile)
        print(f"{device_name}, {preset}: {results[preset]}", flush=True)
        if args.out:
            args.out.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
