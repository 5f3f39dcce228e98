"""The time limit and the probe, which both end a stage before its last step."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from support.toy import CONFIG, CrashingSession, SimulatedCrash, build_copy_stage, create_small_model

from frugalmt.training.config import UnmtConfig
from frugalmt.training.loop import Probe, ValidationResult, train_model
from frugalmt.training.optimizer import ScheduledOptimizer


@pytest.mark.parametrize("crash_step", [0, 11])
def test_time_limit_sets_step_count_and_survives_resuming(monkeypatch, crash_step):
    clock, session = SimpleNamespace(seconds=0), CrashingSession(crash_step)
    apply_gradients = ScheduledOptimizer.apply_gradients

    def apply_slowly(optimizer, step, step_count):
        clock.seconds += 1 if step else 6
        return apply_gradients(optimizer, step, step_count)

    monkeypatch.setattr(ScheduledOptimizer, "apply_gradients", apply_slowly)
    monkeypatch.setattr("frugalmt.training.loop.time", SimpleNamespace(perf_counter=lambda: clock.seconds))
    stage = build_copy_stage(replace(CONFIG, min_steps=10**6, max_steps=10**6, minutes=0.5, validations=2))
    if crash_step:
        with pytest.raises(SimulatedCrash):
            train_model(create_small_model(), stage, session)
    history = train_model(create_small_model(), stage, session)
    assert history.step == history.planned_steps == history.curve[-1]["step"] == 25
    assert history.elapsed_seconds == 30


def test_slow_validations_stay_evenly_spaced_within_the_time_limit(monkeypatch):
    clock, apply_gradients = SimpleNamespace(seconds=0), ScheduledOptimizer.apply_gradients

    def apply_slowly(*arguments):
        clock.seconds += 1
        return apply_gradients(*arguments)

    def validate_slowly():
        clock.seconds += 4
        return ValidationResult(clock.seconds)

    monkeypatch.setattr(ScheduledOptimizer, "apply_gradients", apply_slowly)
    monkeypatch.setattr("frugalmt.training.loop.time", SimpleNamespace(perf_counter=lambda: clock.seconds))
    config = replace(CONFIG, min_steps=10**6, max_steps=10**6, minutes=1, validations=3)
    stage = replace(build_copy_stage(config), validator=validate_slowly)
    history = train_model(create_small_model(), stage, CrashingSession(0))
    assert [point["step"] for point in history.curve] == [0, 15, 29, 44] and clock.seconds == 60


@pytest.mark.parametrize(
    ("score", "min_step", "expected_step"), [(4.9, 1, 3), (4.9, 5, 5), (5.0, 1, 12), (4.9, 13, 12)]
)
def test_stage_stops_at_probe_unless_it_reaches_min_score(score, min_step, expected_step):
    probe = Probe(lambda step_count: max(min_step, step_count // 4), lambda: ValidationResult(score), min_score=5)
    stage = replace(build_copy_stage(replace(CONFIG, validations=1)), probe=probe)
    history = train_model(create_small_model(), stage, CrashingSession(0))
    assert history.step == history.curve[-1]["step"] == expected_step


def test_unmt_probe_runs_after_a_tenth_of_the_steps_but_not_before_step_200():
    assert [UnmtConfig.get_probe_step(step_count) for step_count in (100, 2000, 15_000)] == [200, 200, 1500]
