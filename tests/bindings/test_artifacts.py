"""Compiling, loading, and warming up."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import vcc

TRIPLE = "#include <span>\n[[device]] void triple(std::span<int> x) { for (int& v : x) v *= FACTOR; }\n"


@pytest.fixture(autouse=True)
def compiler(monkeypatch, tmp_path):
    """The other tests run with no compiler in PATH."""
    monkeypatch.setenv("PATH", f"{os.environ['TEST_COMPILER_FOLDER']}:{os.environ['PATH']}")
    monkeypatch.setenv("VCC_CACHE_DIR", str(tmp_path / "a cache"))


def tripled(kernels):
    x = np.array([1, 2], np.int32)
    kernels.main.triple(x)
    return x.tolist()


def test_a_text_is_compiled_once(monkeypatch, device):
    assert tripled(vcc.compile(TRIPLE, device, flags=["-DFACTOR=3"])) == [3, 6]
    monkeypatch.setenv("PATH", "")
    assert tripled(vcc.compile(TRIPLE, device, flags=["-DFACTOR=3"])) == [3, 6]
    with pytest.raises(vcc.Error, match="there is no `vcc` program in PATH.*scripts/try.sh"):
        vcc.compile(TRIPLE, device, flags=["-DFACTOR=4"])


def test_the_errors_of_the_compiler_come_as_written():
    with pytest.raises(vcc.Error, match=r"(?s)source.cpp:2:\d+: error: use of undeclared identifier 'FACTOR'.*\^"):
        vcc.compile(TRIPLE)
    with pytest.raises(vcc.Error, match="kernel"):
        vcc.compile("int f() { return 1; }")


def test_a_folder_is_built_again_when_it_changes_and_is_stale_until_then(tmp_path):
    source = tmp_path / "my $ources" / "é.cpp"
    source.parent.mkdir()
    source.write_text("#include <vcc/vcc.hpp>\n" + TRIPLE.replace("FACTOR", "3"))
    kernels = vcc.build(source.parent)
    source.write_text(source.read_text().replace("3", "5"))
    with pytest.raises(vcc.Error, match="is stale: .*é.cpp has changed"):
        vcc.load(kernels)
    assert (tripled(kernels), tripled(vcc.build(source.parent))) == ([3, 6], [5, 10])


def test_missing_and_damaged_artifacts(native, tmp_path):
    with pytest.raises(vcc.Error, match="no artifacts at .*absent, which does not exist"):
        vcc.load(tmp_path / "absent")
    with pytest.raises(vcc.Error, match="no artifacts in"):
        vcc.load(tmp_path)
    copy = Path(shutil.copy(next(Path(native).rglob("*first_or.bin")), tmp_path))
    assert vcc.load(copy).main.first_or(None, 1) == 1
    copy.write_bytes(copy.read_bytes()[:-9])
    with pytest.raises(vcc.Error, match="first_or.bin is truncated"):
        vcc.load(tmp_path)


def test_an_artifact_with_no_code_for_the_device(device):
    if device == "native":
        pytest.skip("every artifact has code for it")
    kernels = vcc.load(vcc.compile(TRIPLE, "native", flags=["-DFACTOR=3"]), device)
    with pytest.raises(vcc.Error, match=f"has no code that the device {device} can run.*--target"):
        tripled(kernels)


def test_a_dry_run_executes_nothing(kernels):
    x, y = np.ones(3, np.float32), np.zeros(3, np.float32)
    with vcc.dry_run():
        kernels.demo.blas.axpy(1.0, x, y)
        assert kernels.demo.blas.transposed(np.ones((2, 1), np.int32)).tolist() == [[0, 0]]
        with vcc.real_run():
            kernels.demo.blas.axpy(2.0, x, y)
    assert y.tolist() == [2, 2, 2]


def test_warmup_serves_a_recorded_program(native, run_script, tmp_path):
    program = "print(kernels.demo.blas.total(np.ones(4096, np.float32)))"
    assert run_script(program, VCC_RECORD="workload.jsonl").stdout == "4096.0\n"
    warmup = ["vcc", "warmup", native, "--workload", "workload.jsonl", "--variant", "specialised", "--dry-run"]
    subprocess.run(warmup, cwd=tmp_path, check=True)
    assert run_script(program, VCC_TUNE="frozen", VCC_PROFILE="trace.json").stdout == "4096.0\n"
    assert "specialised" in json.dumps(json.loads((tmp_path / "trace.json").read_text()))


def test_the_sample(run_script):
    outcome = run_script(f"import runpy\nrunpy.run_path({os.environ['TEST_SAMPLE']!r})")
    assert (outcome.stdout, outcome.stderr) == ("[  0 111 118 178]\n", "")
