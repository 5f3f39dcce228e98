"""The `unmt` step: unsupervised translation, the last stage of pretraining."""

__lazy_modules__ = ["frugalmt.steps.base_model_training", "frugalmt.steps.native_training"]


from typing import Any

from frugalmt.campaign.events import UNADAPTED_MODEL, Pretrained
from frugalmt.campaign.model_registry import compute_settings_digest, has_same_settings
from frugalmt.campaign.state import CampaignState
from frugalmt.engine.step import Step, StepContext, StepMetadata, StepResolver
from frugalmt.steps.base_model_training import adapt_base_model
from frugalmt.steps.native_training import train_unmt
from frugalmt.steps.prepare_base_model import get_training_settings, has_base_model, has_base_model_settings
from frugalmt.steps.promote import judge_adaptation

# The steps whose outputs rounds use.
_PINNED_STEPS = ("dp-bpe", "mlm", "unmt")
_PINNED_INPUTS = ("mono-source", "mono-target", "dictionary", "given-dev", "given-test", "base-model")


def compute_model(context: StepContext, settings: Any) -> StepMetadata:
    return (adapt_base_model if has_base_model_settings(settings) else train_unmt)(context, settings)


def pin_pretraining(runner: StepResolver) -> StepMetadata:
    """Record the outputs in the ledger. A round can pin the first model, but only `pretrain` replaces one."""
    run = runner.run
    event = Pretrained(
        type="pretrained",
        outputs={name: runner.get_refs(name)[0] for name in (*_PINNED_STEPS, *[UNADAPTED_MODEL] * has_base_model(run))},
        data=[ref["digest"] for role in _PINNED_INPUTS for ref in run.inputs.get(role, ())],
        settings=compute_settings_digest(run.config),
    )

    def build_event(campaign: CampaignState) -> Pretrained | None:
        pinned = campaign.pretrained
        if pinned is None:
            return event
        is_current = (pinned["outputs"], pinned["data"]) == (event["outputs"], event["data"])
        return None if run.graph != "pretrain" or (is_current and has_same_settings(pinned, run.config)) else event

    runner.project.ledger.record(build_event)
    return judge_adaptation(runner) if has_base_model(run) else {}


STEP = Step(
    "unmt",
    "Train unsupervised translation by denoising and back-translation",
    version=2,
    # A dev set that is translated later is excluded, because its import would invalidate the pretrained model.
    list_inputs=lambda run: ("mlm", "dp-bpe", "given-dev", "dictionary", *[UNADAPTED_MODEL] * has_base_model(run)),
    get_settings=lambda run: (run.config.unmt, run.config.seed, *get_training_settings(run)),
    compute=compute_model,
    commit=pin_pretraining,
    is_distributed=True,
    needs_gpu=lambda run: run.config.unmt.max_steps > 0,
)
