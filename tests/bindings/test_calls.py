"""Each kind of argument and result."""

import pydoc

import numpy as np
import pytest

import vcc


class Exported:
    """An array that offers only DLPack, as PyTorch's tensors do."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def counting(count, dtype=np.float32):
    return np.arange(count, dtype=dtype)


def test_arrays_are_written_in_place_and_arguments_may_be_named(kernels):
    x, y = counting(1001), np.ones(1001, np.float32)
    assert kernels.demo.blas.axpy(2.0, x, y) is None
    kernels.demo.blas.axpy(3, y=y, x=x)
    assert np.array_equal(y, 1 + 5 * x)


def test_strided_broadcast_overlapping_and_empty_arrays(kernels):
    matrix = np.zeros((5, 4), np.float32)
    kernels.demo.blas.axpy(1.0, counting(10)[::2], matrix[:, 1])
    kernels.demo.blas.axpy(1.0, np.broadcast_to(np.float32(7), 5), matrix[:, 2])
    kernels.demo.blas.axpy(1.0, matrix[:, 1], matrix[:, 3])
    kernels.demo.blas.axpy(1.0, counting(0), counting(0))
    assert matrix.tolist() == [[0, 2 * i, 7, 2 * i] for i in range(5)]


def test_dlpack_shares_memory_and_keeps_it_read_only(kernels):
    x, y = counting(8), np.zeros(16, np.float32)
    x.flags.writeable = False
    kernels.demo.blas.axpy(1.0, Exported(x), Exported(y[::2]))
    assert np.array_equal(y[::2], x)
    with pytest.raises(vcc.Error, match="'y' takes .* read-only"):
        kernels.demo.blas.axpy(1.0, x, Exported(x))


def test_a_returned_tensor_is_an_array_and_a_context_is_supplied(kernels):
    x = counting(12, np.int32).reshape(3, 4)
    for given in (x, x.T, x[:, 1:3]):
        result = kernels.demo.blas.transposed(given)
        assert type(result) is np.ndarray
        assert np.array_equal(result, given.T)


def test_a_result_never_shares_an_argument_that_was_taken_by_value(kernels, device):
    x = counting(5, np.int32)
    future = kernels.main.doubled.launch(x)
    vcc.sync(device)
    x[:] = -1
    result = future.result()
    assert result.tolist() == [0, 2, 4, 6, 8]
    del result, future
    assert x.tolist() == [-1] * 5


def test_numbers_keep_their_values(kernels):
    assert kernels.main.echo(-128, 2**64 - 1, 0.5) == (-128, 2**64 - 1, 0.5)
    assert kernels.main.echo(np.int64(-3), np.uint8(200), np.float16(2)) == (-3, 200, 2)


def test_complex_and_bfloat16(kernels):
    z = np.array([1, 2j], np.complex64)
    assert kernels.main.rotate(z, 1j) == 1
    assert z.tolist() == [1j, -2]
    wide = np.empty(2, np.float32)
    kernels.main.widen(np.array([0x3F80, 0xC040], np.uint16).view(vcc.bfloat16), wide)
    assert wide.tolist() == [1, -3]


def test_a_pointer_takes_any_contiguous_array_or_none(kernels):
    assert kernels.main.first_or(np.full((2, 2), 4, np.int32), 9) == 4
    assert kernels.main.first_or(None, 9) == 9


def test_structs_are_structured_types(kernels):
    types = kernels.main.shift.types
    point = [("x", "f4"), ("y", "f4")]
    assert types["Particle"] == np.dtype([("place", point), ("mass", "f8"), ("tags", "i2", 3), ("charge", "i1")], True)
    particles = np.zeros(3, types["Particle"])
    particles["charge"] = [-1, 1, -1]
    kernels.main.shift(particles, np.array((1, 2), types["Point"]), -1)
    assert kernels.main.places(particles).tolist() == [(1, 2), (0, 0), (1, 2)]
    swapped, pair, flag = kernels.main.swapped(particles["place"][0], [5, -6])
    assert (swapped["x"], swapped["y"], pair, flag) == (2, 1, (-6, 5), True)


def test_a_copy_keeps_bit_fields_and_unions(kernels):
    assert kernels.main.unpack(kernels.main.pack(300, 42).copy()) == 342


def test_an_axis_may_stand_for_a_std_array(kernels):
    points = np.ones((2, 3), np.float32)
    kernels.main.add_to_each(points, counting(6)[::2])
    assert points.tolist() == [[1, 3, 5]] * 2
    with pytest.raises(vcc.Error, match="'points' takes"):
        kernels.main.add_to_each(np.ones((3, 2), np.float32), (0, 0, 0))


def test_types_choose_among_overloads_and_instantiations(kernels):
    total, measure, kind_of = kernels.demo.blas.total, kernels.main.measure, kernels.main.kind_of
    assert repr(total(counting(5))) == "10.0"
    assert repr(total(counting(5, np.int64))) == "10"
    assert total["float"](counting(3)) == 3
    assert [measure(np.array((2, 5), measure.types[name])) for name in ("Point", "Size")] == [7, 10]
    assert [kind_of(value) for value in (np.int32(0), 0.5, np.int16(0))] == [1, 2, 3]
    with pytest.raises(vcc.Error, match="fit several kernels"):
        kind_of(0)
    assert kind_of.overloads["int32_t kind_of(int16_t)"](0) == 3


def test_a_tensor_stays_on_its_device(kernels, device):
    y = vcc.tensor(np.zeros(4, np.float32), device)
    for _ in range(3):
        kernels.demo.blas.axpy.launch(1.0, counting(4), y)
    assert y.numpy().tolist() == [0, 3, 6, 9]
    result = kernels.demo.blas.transposed(vcc.tensor(np.array([[1, 2]], np.int32)[:, ::-1], device))
    assert (type(result), result.shape, result.context.device) == (vcc.Tensor, (2, 1), device)
    assert np.asarray(result).tolist() == [[2], [1]]


def test_a_tiled_parameter_makes_its_own_tensors(kernels):
    x = counting(24, np.int32).reshape(8, 3)
    tiled = kernels.main.add_rows.empty("x", x.shape).copy_from(x)
    kernels.main.add_rows(tiled)
    assert np.array_equal(tiled.numpy(), x + np.arange(8)[:, None])
    with pytest.raises(vcc.Error, match="laid out as m<Row / 4, Col, Row % 4>"):
        kernels.demo.blas.transposed(tiled)


def test_a_failed_require_is_an_error_of_the_call_or_of_the_next_wait(kernels, device):
    zeros = np.zeros(3, np.int32)
    with pytest.raises(vcc.Error, match=r"kernels.cpp:\d+: a cell is not positive"):
        kernels.main.check_positive(zeros)
    kernels.main.check_positive.launch(np.zeros(5_000_000 if device == "native" else 3, np.int32))
    with pytest.raises(vcc.Error, match="a cell is not positive"):
        vcc.sync(device)
    kernels.main.check_positive(zeros + 1)


def test_help_shows_the_signature_with_its_axes(native):
    assert "View<const int32_t, m<Row, Col>> x" in pydoc.render_doc(native.demo.blas.transposed)
    assert "Particle is {'names': ['place'" in pydoc.render_doc(native.main.shift)
