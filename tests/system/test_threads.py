import os
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="Only GNU OpenMP reports its spin count.")
@pytest.mark.parametrize(("variables", "expects_spinning"), [({}, False), ({"OMP_WAIT_POLICY": "ACTIVE"}, True)])
def test_openmp_threads_spin_only_on_request(variables, expects_spinning):
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    process = subprocess.run(
        [sys.executable, "-c", "from frugalmt import pretrain; pretrain.__name__; import torch"],
        env=environment | variables | {"OMP_DISPLAY_ENV": "VERBOSE"},
        capture_output=True,
        text=True,
        check=True,
    )

    (spin_count,) = {line.split("'")[1] for line in process.stderr.splitlines() if "GOMP_SPINCOUNT" in line}
    assert (int(spin_count) > 0) == expects_spinning
