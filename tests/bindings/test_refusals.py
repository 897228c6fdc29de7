"""A wrong argument is refused by its name, and changes nothing."""

import numpy as np
import pytest

import vcc

X = np.ones(4, np.float32)


def unaligned():
    return np.frombuffer(bytearray(17), np.float32, offset=1)


@pytest.mark.parametrize(
    ("y", "words"),
    [
        (np.zeros(4), "'y' takes View<float, m<N>>, but is given an array of double"),
        (np.zeros(4, np.int32), "'y' takes .* an array of int32_t"),
        (np.zeros((4, 1), np.float32), "'y' takes .* of rank 2"),
        (np.zeros(5, np.float32), "axis N is 4 in 'x' but 5 in 'y'"),
        (np.zeros(4, ">f4"), "'y' holds >f4, whose byte order"),
        (np.zeros(4, np.float32)[::-1], "'y' has a stride of -4 bytes"),
        (np.zeros(4, "f4,u1")["f0"], "'y' has a stride of 5 bytes"),
        (np.lib.stride_tricks.as_strided(np.zeros(1, np.float32), (4,), (0,)), "'y' .* its cells overlap"),
        (np.frombuffer(bytes(16), np.float32), "'y' takes .* a read-only array"),
        (unaligned(), "'y' is not aligned"),
        (np.zeros(4, object), "'y' holds object"),
        (np.zeros(4, "datetime64[s]"), "'y' cannot be shared"),
        ([0.0] * 4, "'y' takes .* a list of 4 items"),
        ("text", "'y' is a str"),
        (None, "'y' takes .* nothing"),
    ],
)
def test_a_wrong_array(kernels, y, words):
    with pytest.raises(vcc.Error, match=words):
        kernels.demo.blas.axpy(1.0, X, y)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda k: k.main.echo(128, 0, 0), "'small' is 128, which does not fit in int8_t"),
        (lambda k: k.main.echo(0, -1, 0), "'large' is -1"),
        (lambda k: k.main.echo(0, 2**64, 0), "'large' is an integer of more than 64 bits"),
        (lambda k: k.main.echo(1.0, 0, 0), "'small' takes int8_t, but is given a number of type double"),
        (lambda k: k.main.echo(0, 0, 1j), "'half' takes"),
        (lambda k: k.main.echo(0, 0), "'half' is missing"),
        (lambda k: k.main.echo(0, 0, 0, 0), "4 arguments are too many"),
        (lambda k: k.main.echo(0, 0, 0, small=0), "'small' is given twice"),
        (lambda k: k.main.echo(0, 0, whole=0), "there is no parameter 'whole'"),
        (lambda k: k.main.invert(np.zeros((2, 4), np.uint8)), "'pixels' has 4 along axis Rgb, which is fixed at 3"),
        (lambda k: k.main.first_or(np.zeros(4, np.int32)[::2], 0), "'cells' needs contiguous cells"),
        (lambda k: k.main.doubled(np.zeros(4, np.int32)[::2]), "'x' needs contiguous cells"),
        (lambda k: k.main.add_rows(np.zeros((4, 2), np.int32)), "'x' takes .* copy it into a tensor"),
        (lambda k: k.main.add_rows.empty("x", (5, 2)), "4 divides"),
        (lambda k: k.main.swapped(np.zeros((), [("y", "f4"), ("x", "f4")]), (0, 0)), "'p' takes Point, whose dtype"),
        (lambda k: k.main.swapped(np.zeros((), [("x", ">f4"), ("y", "f4")]), (0, 0)), "'p' takes Point, whose dtype"),
        (lambda k: k.main.swapped(np.zeros((), k.main.swapped.types["Point"]), (0,)), "'pair' takes array<int32_t, 2>"),
        (lambda k: k.demo.blas.total(np.zeros(1)), r"(?s)no kernel of this name.*'x' takes View<const float"),
        (lambda k: k.demo.blas.total(vcc.tensor(X, vcc.Context("native"))), "'x' is a tensor of another context"),
        (lambda k: k.demo.blas.axpi, "has no kernel demo.blas.axpi; the nearest: demo.blas.axpy"),
        (lambda k: vcc.tensor(X).copy_from(X[:3]), r"the tensor is \[4\] of float, but the array is \[3\]"),
        (lambda k: vcc.empty(-1, np.float32), "negative size"),
        (lambda k: vcc.empty(1, ">f4"), "byte order"),
        (lambda k: vcc.Context("cpu"), "runs only original bodies"),
    ],
)
def test_a_wrong_call(kernels, call, words):
    with pytest.raises(vcc.Error, match=words):
        call(kernels)
