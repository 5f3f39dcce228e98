import pytest
from support.language import read_csv

import frugalmt
from frugalmt.api.strategy_comparison import compute_paired_interval, compute_savings
from frugalmt.selection.strategies import random

OPTIONS = {"rounds": 1, "words": 100, "settings": {"fine_tune.max_steps": 2, "decoding.beam": 1}}


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([(0, 10), (100, 25), (200, 35)], (50, 0.25)),
        ([(0, 10), (100, 15), (200, 25)], (-50, -1 / 3)),
        ([(0, 10), (100, 20), (200, 30)], (0, 0)),
        ([(0, 10), (100, 12), (200, 10)], (None, None)),
    ],
)
def test_savings_are_interpolated_at_lower_final_score(curve, expected):
    assert compute_savings(curve, [(0, 10), (100, 20), (200, 30)]) == pytest.approx(expected)


def test_interval_combines_seed_and_sampling_margins():
    assert compute_paired_interval([2], 0.5) == pytest.approx([1.02, 2.98])
    # The standard error is 1 / sqrt(3), and t with 2 degrees of freedom is 4.303.
    assert compute_paired_interval([1, 2, 3], 0) == pytest.approx([-0.484, 4.484], abs=1e-3)
    assert compute_paired_interval([1, 2, 3], 1) == pytest.approx([-1.164, 5.164], abs=1e-3)


def test_custom_strategy_is_paired_with_random_and_never_stale(cli, trained, task, tmp_path):
    oracle, scorers = task.read_lines("pool.kn"), [random.compute_scores]

    def score_sentences(context):
        return scorers[-1](context)

    same = frugalmt.simulate(trained, oracle=oracle, strategy=["random", score_sentences], **OPTIONS)
    assert [(row.strategy, row.chrf_difference, row.interval) for row in same.differences] == [
        ("score_sentences", 0, [0, 0])
    ] * 2

    scorers.append(lambda context: list(map(len, context.candidates)))
    changed = frugalmt.simulate(trained, oracle=oracle, strategy=score_sentences, **OPTIONS)
    point, random_point = changed.runs[0].points[-1], same.runs[0].points[-1]
    assert point.sentences < random_point.sentences and len(changed.differences) == 2
    for row in changed.differences:
        expected = point.scores[row.direction]["chrf"] - random_point.scores[row.direction]["chrf"]
        assert row.chrf_difference == pytest.approx(expected)
        assert row.interval[0] <= row.chrf_difference <= row.interval[1]

    (tmp_path / "mine.py").write_text("def longest(context):\n    return list(map(len, context.candidates))\n")
    arguments = [f"--set={key}={value}" for key, value in OPTIONS["settings"].items()]
    arguments += ["--rounds", 1, "--words", 100, "--strategy", f"{tmp_path}/mine.py:longest"]
    result = cli("simulate", trained, "--oracle", task / "pool.kn", *arguments)
    assert "Paired differences from random" in result.out and "fine-tune: done" not in result.err

    frugalmt.report(trained, curve=tmp_path / "curve.csv")
    last_rows = {row["strategy"]: row for row in read_csv(tmp_path / "curve.csv")}
    assert last_rows.keys() == {"", "random", "score_sentences", "longest"}
    assert float(last_rows["longest"]["chrf_to_target"]) == point.scores["en-kn"]["chrf"]
    cli("report", trained, "--no-simulations", "--curve", tmp_path / "curve.csv")
    assert {row["strategy"] for row in read_csv(tmp_path / "curve.csv")} == {""}


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (["random", "coverag"], "no strategy 'coverag'"),
        ([lambda context: [], lambda context: []], "two strategies are named lambda"),
        ("missing.py:score", "missing.py does not exist"),
        ("json:score", "cannot import json:score"),
        (3, "neither a strategy's name nor a function"),
    ],
)
def test_invalid_strategy_is_refused_before_training(project, task, strategy, message):
    with pytest.raises(frugalmt.InputError, match=message):
        frugalmt.simulate(project, oracle=task / "pool.kn", strategy=strategy, **OPTIONS)
    assert not (project / "steps").exists()
