"""The layers in onnxruntime. Weights are constants of the graph, so they are packed before the timing."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime
from onnx.helper import make_node
from peer import Array, Form, Problem, aligned, serve


class Graph(NamedTuple):
    """Its nodes write `out`."""

    nodes: list[onnx.NodeProto]
    inputs: dict[str, Array]
    constants: dict[str, Array]
    out: Array


def describe(name: str, array: Array) -> onnx.ValueInfoProto:
    return onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)


def make_form(problem: Problem, name: str, graph: Graph) -> Form:
    model = onnx.helper.make_model(
        onnx.helper.make_graph(
            graph.nodes,
            problem.kernel,
            [describe(key, array) for key, array in graph.inputs.items()],
            [describe("out", graph.out)],
            [onnx.numpy_helper.from_array(array, key) for key, array in graph.constants.items()],
        ),
        ir_version=9,
        opset_imports=[onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)],
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = problem.threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    for key, array in graph.inputs.items():
        binding.bind_cpu_input(key, array)
    binding.bind_output("out", "cpu", 0, graph.out.dtype, graph.out.shape, graph.out.ctypes.data)
    return Form(name, partial(session.run_with_iobinding, binding), graph.out)


def conv(problem: Problem) -> Iterator[Form]:
    filters, rows, columns, channels = problem.n, problem.i, problem.j, problem.k
    graph = Graph(
        [make_node("Conv", ["in", "weights", "bias"], ["sum"], pads=[1] * 4), make_node("Relu", ["sum"], ["out"])],
        {"in": problem.input(0, (1, channels, rows, columns))},
        {"weights": problem.input(1, (filters, channels, 3, 3)), "bias": problem.input(2, (filters,))},
        aligned((1, filters, rows, columns), np.float32),
    )
    yield make_form(problem, "Conv", graph)


def gemm_int8(problem: Problem) -> Iterator[Form]:
    """With signed weights onnxruntime may saturate, which vcc never does. Unsigned ones take its exact kernel."""
    weights = problem.input(1, (problem.k, problem.j), np.int8).astype(np.int16)
    graph = Graph(
        [make_node("MatMulInteger", ["a", "b", "a_zero", "b_zero"], ["out"])],
        {"a": problem.input(0, (problem.i, problem.k), np.uint8)},
        {"b": (weights + 128).astype(np.uint8), "a_zero": np.array(0, np.uint8), "b_zero": np.array(128, np.uint8)},
        aligned((problem.i, problem.j), np.int32),
    )
    yield make_form(problem, "u8u8", graph)


def attention(problem: Problem) -> Iterator[Form]:
    heads, queries, keys, size = problem.n, problem.i, problem.j, problem.k
    inputs = {
        "q": problem.input(0, (heads, queries, size)),
        "k": problem.input(1, (heads, keys, size)),
        "v": problem.input(2, (heads, keys, size)),
    }
    nodes = [
        make_node("Transpose", ["k"], ["turned"], perm=[0, 2, 1]),
        make_node("MatMul", ["q", "turned"], ["products"]),
        make_node("Mul", ["products", "scale"], ["scores"]),
        make_node("Softmax", ["scores"], ["shares"], axis=-1),
        make_node("MatMul", ["shares", "v"], ["out"]),
    ]
    constants = {"scale": np.array(size**-0.5, np.float32)}
    yield make_form(problem, "MatMul", Graph(nodes, inputs, constants, aligned((heads, queries, size), np.float32)))

    # The fused operator wants a token's heads side by side. The change of layout is not timed.
    by_token = {key: array.transpose(1, 0, 2).copy().reshape(1, -1, heads * size) for key, array in inputs.items()}
    fused = make_node("MultiHeadAttention", ["q", "k", "v"], ["out"], domain="com.microsoft", num_heads=heads)
    graph = Graph([fused], by_token, {}, aligned((1, queries, heads * size), np.float32))
    by_head = graph.out.reshape(queries, heads, size).transpose(1, 0, 2)
    yield make_form(problem, "MultiHeadAttention", graph)._replace(result=by_head)


def sgemm(problem: Problem) -> Iterator[Form]:
    graph = Graph(
        [make_node("MatMul", ["a", "b"], ["out"])],
        {"a": problem.input(0, (problem.i, problem.k))},
        {"b": problem.input(1, (problem.k, problem.j))},
        aligned((problem.i, problem.j), np.float32),
    )
    yield make_form(problem, "MatMul", graph)


def forms(problem: Problem) -> Iterator[Form]:
    return {"conv": conv, "gemm_int8": gemm_int8, "attention": attention, "sgemm": sgemm}[problem.kernel](problem)


if __name__ == "__main__":
    serve(onnxruntime.__version__, forms)
