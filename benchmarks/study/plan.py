"""The trials of each table. A part maps row labels to trials, and several parts may share a trial."""

from dataclasses import dataclass

from study.peers import PeerTrial
from study.trial import Trial

BIBLE_TASK = "en-kn-bible"
WORD_BUDGETS = {"en-de-captions": 12_000, BIBLE_TASK: 48_000, "en-kn-news": 20_000}
# No one setting of `paper` is best on all tasks, so it has overrides tuned on a task's dev set. `frugal` has none.
TUNED_SETTINGS = {("en-de-captions", "paper"): {"fine_tune.learning_rate": 0.004, "fine_tune.dropout": 0.1}}

STAGES = ("mlm", "unmt", "fine_tune")
MWE, BPE = {"mapping.enabled": False}, {"subwords.preserve_dictionary": False}
NO_PRETRAINING = {
    "embeddings.enabled": False,
    "mlm.max_steps": 0,
    "unmt.max_steps": 0,
    "fine_tune.freeze_embeddings": False,
}


@dataclass(frozen=True)
class Scale:
    name: str
    task: str
    settings: dict
    single_batch_size: dict  # Of the one-round trials, which correspond to the paper's training on all pairs.
    round_batch_size: dict
    round_count: int


SMALL_SCALE = Scale(
    "small",
    "en-de-captions",
    {
        "subwords.vocabulary": 3000,
        "embeddings.tokens": 4_000_000,
        "embeddings.character_ngrams": False,
        "mapping.vocabulary": 1500,
        "model.width": 128,
        "model.feed_forward": 256,
        "model.decoder_layers": 1,
        "mlm.max_steps": 100,
        "unmt.max_steps": 400,
        "fine_tune.max_steps": 200,
        "fine_tune.dropout": 0.1,
        **{f"{stage}.validations": 1 for stage in STAGES},
        "decoding.beam": 1,
        "selection.candidates": 6000,
    },
    single_batch_size={"words": 48_000},
    round_batch_size={"words": 8000},
    round_count=2,
)


def build_full_scale(task):
    return Scale("full", task, {"preset": "paper"}, {"sentences": 1_000_000}, {"sentences": 5000}, round_count=4)


def build_all_parts():
    """Return all parts, the cheapest first."""
    return {
        **build_paper_parts(SMALL_SCALE),
        "recipes": build_recipes_part(),
        "time-budget": build_time_budget_part(minutes=20),
        "peers": build_peers_part(),
        "hour": build_time_budget_part(minutes=60),
    }


def build_paper_parts(scale):
    def build_trial(name, settings, **options):
        options = {"batch_size": scale.single_batch_size} | options
        return Trial(f"{scale.name}.{name}", scale.task, "paper", settings=scale.settings | settings, **options)

    def build_freezing_trial(stages):
        return build_trial(f"frozen-{len(stages)}", {f"{stage}.freeze_embeddings": stage in stages for stage in STAGES})

    def build_campaign_trial(name, settings, strategy):
        return build_trial(
            f"{name}.{strategy}",
            settings,
            batch_size=scale.round_batch_size,
            round_count=scale.round_count,
            strategy=strategy,
        )

    full_method = build_trial("clwe.dp-bpe", {})
    return {
        "embeddings": {
            "MWE + BPE": build_trial("mwe.bpe", MWE | BPE),
            "MWE + DP-BPE": build_trial("mwe.dp-bpe", MWE),
            "CLWE + BPE": build_trial("clwe.bpe", BPE),
            "CLWE + DP-BPE": full_method,
        },
        "freezing": {
            "Never": build_freezing_trial(()),
            "MLM": build_freezing_trial(STAGES[:1]),
            "MLM, UNMT": build_freezing_trial(STAGES[:2]),
            "MLM, UNMT, fine-tuning": full_method,
        },
        "strategies": {
            f"{label}, `{strategy}`": build_campaign_trial(name, settings, strategy)
            for label, name, settings in (("Not pretrained", "new", NO_PRETRAINING), ("Pretrained", "pretrained", {}))
            for strategy in ("random", "ce-difference", "rttl", "ngram-overlap")
        },
        "dictionary": {
            "Without, batches": build_campaign_trial("no-dictionary", MWE | BPE, "random"),
            "With, batches": build_campaign_trial("pretrained", {}, "random"),
            "Without, all": build_trial("mwe.bpe", MWE | BPE),
            "With, all": full_method,
        },
    }


def build_recipes_part():
    return {
        f"`{task}`, `{recipe}`, {multiplier}N": Trial(
            f"recipe.{task}.{recipe}.{multiplier}",
            task,
            recipe,
            {"words": multiplier * words},
            settings=TUNED_SETTINGS.get((task, recipe), {}),
        )
        for task, words in WORD_BUDGETS.items()
        for recipe, multiplier in (("frugal", 1), ("paper", 4), ("paper", 1))
    }


def build_time_budget_part(minutes):
    settings = {"budget.minutes": minutes}
    return {
        f"`{task}`": Trial(f"minutes-{minutes}.{task}", task, "frugal", {"words": words}, settings=settings)
        for task, words in WORD_BUDGETS.items()
    }


def build_peers_part():
    frugalmt_trial = Trial(f"recipe.{BIBLE_TASK}.frugal.1", BIBLE_TASK, "frugal", {"words": WORD_BUDGETS[BIBLE_TASK]})
    return {
        name.title(): PeerTrial(f"peer.{name}", name, frugalmt_trial, 4 * WORD_BUDGETS[BIBLE_TASK])
        for name in ("sockeye", "eole", "joey")
    }
