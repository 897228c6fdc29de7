import os
import subprocess
import sys

import pytest

import vcc

ARTIFACTS = os.environ["TEST_ARTIFACTS"]


@pytest.fixture(scope="session", params=os.environ["TEST_DEVICES"].split())
def device(request):
    return request.param


@pytest.fixture(scope="session")
def kernels(device):
    return vcc.load(ARTIFACTS, device)


@pytest.fixture(scope="session")
def native():
    return vcc.load(ARTIFACTS, "native")


@pytest.fixture
def run_script(tmp_path):
    """Runs Python in a new process, in which `kernels` is loaded."""

    def run(text, **variables):
        script = tmp_path / "script.py"
        script.write_text(f"import numpy as np, vcc\nkernels = vcc.load({ARTIFACTS!r}, 'native')\n{text}")
        options = {"env": os.environ | variables, "cwd": tmp_path, "capture_output": True, "text": True}
        return subprocess.run([sys.executable, script], timeout=120, check=False, **options)

    return run
