"""A whole campaign on a simulated device, which finds tensors on the wrong device without a GPU."""

import subprocess
import sys

import pytest
from support.language import LANGUAGE
from support.servers import ROOT

import frugalmt

# Registering a device cannot be undone, so the campaign has its own process.
CAMPAIGN = """
import sys, pytest, torch
from support.simulated_device import DEVICE, enable_device

enable_device()
with pytest.raises(RuntimeError, match="both the device and the CPU"):
    torch.ones(2, device=DEVICE) + torch.ones(2)

import frugalmt

project = sys.argv[1]
frugalmt.check(project)
frugalmt.pretrain(project)
frugalmt.round(project)
for strategy in ("rttl", "ce-difference"):
    frugalmt.select(project, sentences=3, strategy=strategy, out=f"{project}/{strategy}.csv")
"""
SETTINGS = {
    "mlm": {"max_steps": 2},
    "unmt": {"max_steps": 2, "validations": 1},
    "fine_tune": {"max_steps": 4, "min_steps": 4, "look_ahead": 2, "validations": 1, "back_translation_lead": -200},
    "selection": {"candidates": 20, "language_model": {"min_steps": 2, "max_steps": 2}},
    "budget": {"held_out_sentences": 0},
}


@pytest.mark.parametrize("method", [None, "lora"])
def test_campaign_keeps_operands_on_one_device(method, task, nllb, tmp_path):
    pairs = list(zip(task.read_lines("dev.en"), task.read_lines("dev.kn"), strict=True))
    project = task.create_project(
        tmp_path / "project",
        dev=pairs[:4],
        test=(),
        parallel=pairs[4:],
        glossary=list(LANGUAGE.lexicon.items())[:3],
        base_model=method and nllb,
        settings=SETTINGS | {"base_model.method": method or "auto"},
    )
    result = subprocess.run([sys.executable, "-c", CAMPAIGN, project], cwd=ROOT / "tests", capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert frugalmt.step(project, "fine-tune").status == "cached"
    assert [batch.strategy for batch in frugalmt.list_batches(project)][-2:] == ["rttl", "ce-difference"]
