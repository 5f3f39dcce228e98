"""Projects that start from a base model, through the public functions."""

import json
import re
import shutil
import subprocess

import pytest
import torch
from safetensors.torch import load_file
from support.base_models import RELATED_LANGUAGE, save_base_model
from support.language import LANGUAGE, Task, select_and_translate, write_csv, write_task
from support.servers import build_torchrun_command

import frugalmt
from frugalmt.backends.huggingface.lexicon_bridge import LexiconBridge
from frugalmt.backends.huggingface.network import BaseNetwork
from frugalmt.backends.metadata import ModelMetadata
from frugalmt.campaign.project import CampaignProject
from frugalmt.engine.session import StoreSession
from frugalmt.errors import InputError
from frugalmt.selection.registry import STRATEGIES

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

SETTINGS = {
    "unmt.max_steps": 60,
    "unmt.learning_rate": 0.01,
    "fine_tune.max_steps": 100,
    "fine_tune.epochs": 5,
    "fine_tune.learning_rate": 0.01,
    "selection.strategy": "random",
}


@pytest.fixture(scope="session")
def adapted_once(task, nllb, built_once):
    """A project with a language that the base model lacks, after one round. Its base model's directory is gone."""

    def build(directory):
        base_directory = shutil.copytree(nllb, directory / "small-nllb")
        project = task.create_project(directory / "project", base_model=base_directory, settings=SETTINGS)
        shutil.rmtree(base_directory)
        frugalmt.pretrain(project)
        rows = select_and_translate(project, directory, sentences=300)
        frugalmt.import_translations(project, write_csv(directory / "back.csv", rows))
        frugalmt.round(project, settings={"budget.total_words": 0})

    return built_once("adapted", build) / "project"


@pytest.fixture
def adapted(adapted_once, tmp_path):
    return shutil.copytree(adapted_once, tmp_path / "adapted")


def run_model_card_code(directory, sentences):
    code = re.search(r"```python\n(.*?)```", (directory / "README.md").read_text(), re.DOTALL)[1]
    variables = {"directory": str(directory), "sentences": sentences}
    exec(code, variables)
    return variables["translations"]


def test_new_language_improves_from_round_0_through_adaptation_to_round_1(adapted, tmp_path):
    curve = frugalmt.report(adapted, out=tmp_path / "report.html").curve
    assert ["/unadapted/" in point.model for point in curve] == [True, False, False]
    assert [point.words > 0 for point in curve] == [False, False, True]
    for direction in ("en-kn", "kn-en"):
        unadapted, adapted_score, fine_tuned = (point.scores[direction]["chrf"] for point in curve)
        assert unadapted + 5 < adapted_score < fine_tuned - 5 and fine_tuned > 60
    assert "cc-by-nc-4.0" in (tmp_path / "report.html").read_text()
    frugalmt.gc(adapted)
    assert frugalmt.promote(adapted, frugalmt.status(adapted).models[0].name).pretrained_only


def test_exports_translate_alike_in_both_libraries(adapted, task, tmp_path):
    settings = {"decoding.no_repeat": 0}  # Only frugalmt lifts that rule for a source that repeats.
    # On longer sentences this small model never emits EOS, and each caller has its own length limit.
    sentences, outputs = [line for line in task.read_lines("test.en") if len(line.split()) <= 10][:40], {}
    for library in ("transformers", "ctranslate2"):
        frugalmt.export(adapted, format=library, out=tmp_path / library, settings=settings)
        outputs[library] = run_model_card_code(tmp_path / library, sentences)
        card = (tmp_path / library / "README.md").read_text()
        assert 'license: "cc-by-nc-4.0"' in card and str(adapted.parents[1]) not in card
    assert outputs["transformers"] == outputs["ctranslate2"]
    assert frugalmt.translate(tmp_path / "transformers", sentences, to="kn") == outputs["transformers"]
    expected = frugalmt.translate(adapted, sentences, to="kn", settings=settings)
    assert frugalmt.translate(tmp_path / "ctranslate2", sentences, to="kn") == expected


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_selects_a_batch(strategy, adapted, tmp_path):
    settings = {"selection.candidates": 200}
    assert frugalmt.select(adapted, sentences=5, strategy=strategy, out=tmp_path / "batch.csv", settings=settings)
    assert frugalmt.status(adapted).outstanding_sentences == 5


def test_model_worse_than_the_unadapted_one_is_never_current(nllb, tmp_path):
    """The first round has no dev set, and learns shuffled translations. A later round sees that on dev."""
    write_task(tmp_path, RELATED_LANGUAGE)
    task = Task(tmp_path)
    sources, targets = task.read_lines("pool.en")[:200], task.read_lines("pool.kn")[1:201]
    options = {"target": "de", "dev": (), "test": (), "base_model": nllb, "settings": SETTINGS}
    project = task.create_project(tmp_path / "project", **options)
    assert frugalmt.pretrain(project).steps[-1].about["training"]["step"] == 0  # Nothing could validate it.
    frugalmt.add(project, parallel=list(zip(sources, targets, strict=True)))
    frugalmt.round(project, settings={"budget.total_words": 0})
    assert "/fine-tune/" in frugalmt.status(project).model.folder
    frugalmt.add(project, dev=task.get_pair_paths("dev"))
    settings = {"budget.total_words": 0, "fine_tune.max_steps": 0, "fine_tune.min_steps": 0}
    frugalmt.round(project, settings=settings)
    assert frugalmt.evaluate(project)["en-de"]["chrf"] > 90
    assert "/unadapted/" in frugalmt.status(project).model.folder


def test_one_way_model_reports_one_direction(task, tmp_path):
    save_base_model("marian", tmp_path / "marian")
    project = task.create_project(tmp_path / "project", base_model=tmp_path / "marian", test=())
    assert frugalmt.check(project).base_model.directions == ["en-kn"]
    rows = select_and_translate(project, tmp_path, sentences=50)
    frugalmt.import_translations(project, write_csv(tmp_path / "back.csv", rows))
    frugalmt.round(project, settings={"selection.strategy": "rttl", "selection.candidates": 100})
    assert list(frugalmt.evaluate(project)) == ["en-kn"]
    assert set(frugalmt.report(project, curve=tmp_path / "curve.csv").curve[-1].scores) == {"en-kn"}
    frugalmt.export(project, format="ctranslate2", out=tmp_path / "model")
    assert frugalmt.gate(tmp_path / "model", baseline=project, test=task.get_pair_paths("dev")).passed
    assert len(run_model_card_code(tmp_path / "model", ["a b."])) == 1
    with pytest.raises(InputError, match="only from en into kn"):
        frugalmt.translate(project, ["ಕಾ"], to="en")


def test_glossary_makes_a_round_train_on_code_switched_sources(adapted, monkeypatch):
    def run_fine_tuning(**settings):
        settings = {"fine_tune": {"max_steps": 99, **settings}}
        return ModelMetadata.load(adapted / frugalmt.step(adapted, "fine-tune", settings=settings).output["folder"])

    switch_pairs, changes = LexiconBridge.switch_pairs, []

    def record_pairs(self, pairs, into, seed):
        switched = switch_pairs(self, pairs, into, seed)
        changes.extend(zip(pairs, switched, strict=True) if into == "target" else ())
        return switched

    monkeypatch.setattr(LexiconBridge, "switch_pairs", record_pairs)
    assert not run_fine_tuning().copies_terms and not changes
    frugalmt.add(adapted, glossary=list(LANGUAGE.lexicon.items())[:3])
    assert run_fine_tuning().copies_terms and len(changes) >= 50
    assert all(switched.target == pair.target for pair, switched in changes)
    assert sum(not switched.source.isascii() for _, switched in changes) > 0.8 * len(changes)
    assert not run_fine_tuning(max_steps=12, learning_rate=0.3).copies_terms  # The initial weights are kept.


def test_check_shows_tokens_per_word_and_memory(adapted, cli):
    forecast = cli("check", adapted, "--json").json["base_model"]
    assert forecast["tokens_per_word"]["kn"] < 1.5 < 4 < forecast["tokens_per_word_unextended"]["kn"]
    assert forecast["method"] == "full" and 0 < forecast["expected_memory_gb"] < forecast["total_memory_gb"]


@pytest.mark.parametrize("method", ["full", "lora"])
def test_interrupted_round_resumes_exactly(method, adapted, tmp_path, monkeypatch):
    settings = {"base_model.method": method, "checkpoint_seconds": 0, "fine_tune.max_steps": 12}
    settings |= {
        "fine_tune.learning_rate": 0.003,
        "fine_tune.epochs": 0.2,
        "fine_tune.min_steps": 0,
        "fine_tune.validations": 3,
    }
    settings |= {"fine_tune.look_ahead": 4, "fine_tune.dropout": 0.1, "fine_tune.back_translation_lead": -20}
    undisturbed = shutil.copytree(adapted, tmp_path / "undisturbed")
    expected = frugalmt.step(undisturbed, "fine-tune", settings=settings)
    steps = []

    def interrupt_once(self, progress):
        steps.append(progress.step)
        if len(steps) == 7:
            raise KeyboardInterrupt

    monkeypatch.setattr(StoreSession, "report_progress", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        frugalmt.step(adapted, "fine-tune", settings=settings)
    result = frugalmt.step(adapted, "fine-tune", settings=settings)
    assert steps[7] == 5 and result.about["method"] == method
    assert result.about["training"]["curve"] == expected.about["training"]["curve"]  # Its last loss is of step 12.
    assert result.output["digest"] == expected.output["digest"]


def test_two_ranks_train_as_one_does(adapted):
    settings = {"fine_tune.max_steps": 4, "fine_tune.min_steps": 4, "base_model.method": "lora"}
    single_rank = frugalmt.step(shutil.copytree(adapted, adapted.with_name("copy")), "fine-tune", settings=settings)
    options = [f"--set={key}={value}" for key, value in settings.items()]
    result = subprocess.run(
        build_torchrun_command(2, "-m", "frugalmt", "step", adapted, "fine-tune", "--json", *options),
        capture_output=True,
        text=True,
    )
    assert "fine-tune: on 2 ranks" in result.stderr and result.returncode == 0, result.stderr
    curve, expected_curve = (
        json.loads(result.stdout)["about"]["training"]["curve"],
        single_rank.about["training"]["curve"],
    )
    assert curve[-1]["loss"] == pytest.approx(expected_curve[-1]["loss"], rel=0.02)


def test_running_out_of_memory_lowers_the_batch_size(adapted, tmp_path, monkeypatch):
    settings = {"fine_tune.max_steps": 4, "fine_tune.min_steps": 4, "fine_tune.learning_rate": 0.001}
    undisturbed = shutil.copytree(adapted, tmp_path / "undisturbed")
    expected_output = frugalmt.step(undisturbed, "fine-tune", settings=settings).output
    compute_loss, row_counts = BaseNetwork.compute_loss, []

    def compute_loss_in_little_memory(self, batch, options):
        row_counts.append(len(batch.inputs))
        if len(batch.inputs) > 4:
            raise torch.OutOfMemoryError
        return compute_loss(self, batch, options)

    monkeypatch.setattr(BaseNetwork, "compute_loss", compute_loss_in_little_memory)
    output = frugalmt.step(adapted, "fine-tune", settings=settings).output
    assert row_counts[0] > 4 >= row_counts[-1]
    weights, expected_weights = (
        load_file(project / ref["folder"] / "model.safetensors")
        for project, ref in ((adapted, output), (undisturbed, expected_output))
    )
    torch.testing.assert_close(weights, expected_weights, atol=0.01, rtol=0)


def test_base_model_is_stored_once_and_recorded(adapted):
    project = CampaignProject(adapted)
    assert len(list(adapted.glob("base-models/*/*/model.safetensors"))) == 1
    info = ModelMetadata.load(adapted / project.ledger.read().model["folder"]).base_model
    (file,) = (file for file in project.data if file["role"] == "base-model")
    assert (info.name, info.license, [info.digest]) == ("small-nllb", "cc-by-nc-4.0", list(file["files"].values()))
    with pytest.raises(InputError, match="init --update --base-model"):
        frugalmt.round(adapted, settings={"base_model.name": "google/flan-t5-small"})


def test_round_refuses_a_base_model_that_was_not_pretrained(trained, task, nllb):
    task.create_project(trained, base_model=nllb, update=True)
    with pytest.raises(InputError, match="Run `pretrain` first"):
        frugalmt.round(trained)
