from pydantic import TypeAdapter
from support.servers import put_translated_batch_in_inbox

import frugalmt
from frugalmt.engine.step_statistics import StepStatistics


def test_every_step_reports_only_declared_keys_and_types(trained, tmp_path):
    put_translated_batch_in_inbox(trained, tmp_path)
    results = [*frugalmt.pretrain(trained).steps, *frugalmt.round(trained).steps]
    adapter = TypeAdapter(StepStatistics)
    for result in results:
        adapter.validate_python(result.about, strict=True, extra="forbid")
    assert {"vocabulary", "training", "imported", "scores", "promoted", "batch"} <= {
        key for result in results for key in result.about
    }
