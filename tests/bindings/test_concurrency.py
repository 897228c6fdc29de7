"""Threads, processes, signals, and the lifetime of arrays. `spin` runs until it is told to stop, so nothing is timed."""

import gc
import multiprocessing
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import vcc


def test_a_call_releases_the_lock_of_the_interpreter(native):
    flags = np.zeros(2, np.int32)

    def stop():
        while flags[0] == 0:
            pass
        flags[1] = 1

    stopper = threading.Thread(target=stop)
    stopper.start()
    native.main.spin(flags)
    stopper.join()
    assert flags.tolist() == [1, 1]


def test_threads_share_a_kernel(kernels):
    def total(count):
        return kernels.demo.blas.total(np.arange(count, dtype=np.int64))

    counts = [3, 500_000] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, counts)) == [count * (count - 1) // 2 for count in counts]


def test_an_array_lives_until_its_queued_work_is_done(native):
    flags, x, y = np.zeros(2, np.int32), np.ones(100_000, np.float32), np.zeros(100_000, np.float32)
    spinning = native.main.spin.launch(flags)
    native.demo.blas.axpy.launch(2.0, x, y)
    watched = weakref.ref(x)
    del x
    # To unload some other kernels must not wait either.
    vcc.load(native, "native")
    gc.collect()
    was_alive, was_done = watched() is not None, spinning.done()
    flags[1] = 1
    vcc.sync("native")
    assert (was_alive, was_done, watched(), y.min()) == (True, False, None, 2)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes_takes_a_kernel(native, method):
    arrays = [np.ones(count, np.int64) for count in (5, 500_000)]
    assert native.demo.blas.total(arrays[1]) == 500_000
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(native.demo.blas.total, arrays) == [5, 500_000]


INTERRUPT = """
import os, signal, threading
flags = np.zeros(2, np.int32)
def interrupt():
    while flags[0] == 0:
        pass
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt).start()
"""


def test_ctrl_c_ends_a_wait_and_the_context_goes_on(run_script):
    outcome = run_script(f"""{INTERRUPT}
try:
    kernels.main.spin(flags)
except KeyboardInterrupt:
    flags[1] = 1
    print(kernels.main.first_or(None, 7))
""")
    assert (outcome.returncode, outcome.stdout, outcome.stderr) == (0, "7\n", "")


def test_ctrl_c_ends_a_program_whose_kernel_never_would(run_script):
    outcome = run_script(f"{INTERRUPT}\nkernels.main.spin(flags)")
    assert outcome.stderr.endswith("KeyboardInterrupt\n")


def test_a_program_finishes_its_queued_work_before_it_ends(run_script, tmp_path):
    outcome = run_script("""
y = np.memmap("y", np.float32, "w+", shape=1_000_000)
for _ in range(20):
    kernels.demo.blas.axpy.launch(1.0, np.ones(len(y), np.float32), y)
""")
    assert (outcome.returncode, outcome.stderr) == (0, "")
    assert np.fromfile(tmp_path / "y", np.float32).min() == 20
