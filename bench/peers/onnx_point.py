# mypy: disable-error-code="import-not-found"
"""Time one point through ONNX Runtime's C API, by building the network and compiling onnx_point.c."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import workloads
from measure import report
from onnx import helper, numpy_helper
from workloads import Array, Layer, Net


def build(net: Net, layers: list[Layer]) -> onnx.ModelProto:
    nodes: list[onnx.NodeProto] = []
    weights: list[onnx.TensorProto] = []

    def node(kind: str, *inputs: str) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"node{len(nodes)}"]))
        return f"node{len(nodes) - 1}"

    def constant(values: Array) -> str:
        weights.append(numpy_helper.from_array(values, f"weights{len(weights)}"))
        return f"weights{len(weights) - 1}"

    def activate(z: str) -> str:
        return node("Mul", z, node("Sigmoid", z)) if net.activation == "swish" else node("Sigmoid", z)

    workloads.run_layers(net, layers, "x", lambda layer, h: node("Gemm", h, *map(constant, layer)), activate, max)
    nodes[-1].output[0] = "y"
    element = helper.np_dtype_to_tensor_dtype(layers[0][0].dtype)
    x, y = (helper.make_tensor_value_info(name, element, [1, net.sizes[i]]) for name, i in (("x", 0), ("y", -1)))
    graph = helper.make_graph(nodes, "network", [x], [y], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=("cylinder-mlp", "kovasznay"))
    work = workloads.load(parser.parse_args().workload)
    net, layers, prefix = work.nets[0], work.params[0], Path(sys.prefix)
    headers = next(prefix.glob("include/**/onnxruntime_c_api.h")).parent
    real = "float" if layers[0][0].dtype == np.float32 else "double"
    with tempfile.TemporaryDirectory() as scratch:
        model, program = f"{scratch}/model.onnx", f"{scratch}/point"
        onnx.save(build(net, layers), model)
        shape = [f"-DREAL={real}", f"-DINPUTS={net.sizes[0]}", f"-DOUTPUTS={net.sizes[-1]}"]
        library = [f"-I{headers}", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lonnxruntime"]
        subprocess.run(["cc", "-O2", *shape, Path(__file__).with_suffix(".c"), "-o", program, *library], check=True)
        result = json.loads(subprocess.run([program, model], stdout=subprocess.PIPE, check=True).stdout)

    def activate(z: Array) -> Array:
        return (z if net.activation == "swish" else 1) / (1 + np.exp(-z))

    x = np.full(net.sizes[0], 0.5)
    expected = workloads.run_layers(net, layers, x, lambda layer, h: h @ layer[0] + layer[1], activate, np.add)
    np.testing.assert_allclose(result["y"], expected[0], rtol=1e-4)
    report(latency_ns=result["latency_ns"])


if __name__ == "__main__":
    main()
