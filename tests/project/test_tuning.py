from dataclasses import asdict

import pytest

import frugalmt
from frugalmt.project import model_size, overrides
from frugalmt.project.format_1 import iterate_stored_settings
from frugalmt.project.overrides import build_config
from frugalmt.project.project import Project
from frugalmt.storage.serialization import compute_digest


@pytest.mark.parametrize("preset", ["cpu", "gpu", "paper"])
def test_format_1_pretraining_matches_despite_tuning(preset, monkeypatch):
    def list_digests(settings):
        config = build_config({"preset": preset}, settings)
        return [compute_digest(stored.sections) for stored in iterate_stored_settings(config)]

    tuned_digests, changed_digests = list_digests({}), list_digests({"unmt.max_steps": 7})
    monkeypatch.setattr(overrides, "get_tuning_bundle", lambda recipe, preset: {})
    monkeypatch.setattr(overrides, "get_size_bundle", lambda config, sentence_count: {})
    stored_digest = list_digests({})[0]
    assert stored_digest in tuned_digests and stored_digest not in changed_digests


def test_time_budget_is_divided_among_stages_unless_stage_is_set():
    config = asdict(build_config({"budget": {"minutes": 100}}, {"unmt.minutes": 2}))
    assert [config[stage]["minutes"] for stage in ("mlm", "unmt", "fine_tune")] == pytest.approx([3, 2, 57])


@pytest.mark.parametrize(
    ("settings", "sentence_count", "expected_width"),
    [
        ({}, 10**6, 256),
        ({"budget.minutes": 10}, 10**6, 128),
        ({"budget.minutes": 600}, 10**6, 384),
        ({"budget.minutes": 600}, 5000, 256),
        ({"budget.minutes": 10, "recipe": "paper"}, 10**6, 256),
        ({"preset": "gpu"}, 5000, 384),
        ({"preset": "gpu"}, 10**6, 512),
        ({"preset": "gpu", "budget.minutes": 5}, 10**6, 384),
    ],
)
def test_model_size_follows_time_and_text(settings, sentence_count, expected_width):
    assert build_config({}, settings, sentence_count=sentence_count).model.width == expected_width


def test_one_shape_setting_leaves_the_others_to_the_preset():
    model = build_config({"preset": "gpu"}, {"model.width": 256}).model
    assert (model.width, model.heads, model.encoder_layers) == (256, 8, 6)


def test_language_with_less_text_decides_a_projects_model_size(task, tmp_path, monkeypatch):
    small, large = model_size._SIZES["gpu"]
    monkeypatch.setitem(model_size._SIZES, "gpu", (small, large._replace(min_sentences=2100)))
    project = task.create_project(tmp_path / "project", preset="gpu")
    frugalmt.add(project, mono_source=task / "mono.en")
    assert Project(project).config.model.width == 384
    frugalmt.add(project, mono_target=task / "pool.kn")
    assert Project(project).config.model.width == 512
