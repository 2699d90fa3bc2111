"""Run the jobs that the Go tests send as JSON, and print each one's answer. Numbers travel as text, for NaN's sake."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import safetensors.numpy

Json = dict[str, Any]


def spelt(values: Any) -> list[str]:
    return [repr(float(value)) for value in values]


def points(job: Json) -> Any:
    return np.array(job["Columns"], dtype=np.float64).T


def run_export(job: Json) -> Json:
    onnx.checker.check_model(job["File"], full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(job["File"], options, providers=["CPUExecutionProvider"])
    (given,) = session.get_inputs()
    batch = points(job).astype({"tensor(double)": np.float64, "tensor(float)": np.float32}[given.type])
    for rows in (0, 1, len(batch)):
        outputs = session.run(None, {given.name: batch[:rows]})
        assert all(output.shape == (rows,) for output in outputs)
    return {
        "Input": f"{given.name} {given.type} {given.shape}",
        "Metadata": session.get_modelmeta().custom_metadata_map,
        "Names": [output.name for output in session.get_outputs()],
        "Columns": [spelt(output) for output in outputs],
    }


def run_reader(job: Json) -> Json:
    """Run a network through the reader that the manual prints."""
    page: Json = {}
    (reader,) = re.findall(r"## In Python\n.*?```python\n(.*?)```", Path(job["Page"]).read_text("utf-8"), re.DOTALL)
    exec(reader, page)
    path = Path(job["File"])
    ours, theirs = page["read"](path)[1], safetensors.numpy.load_file(path)
    assert ours.keys() == theirs.keys() and all(np.array_equal(ours[name], theirs[name]) for name in ours)
    outputs = page["run"](path, points(job), *job["Place"])
    return {"Names": list(outputs), "Columns": [spelt(output) for output in outputs.values()]}


json.dump([run_reader(job) if job["Page"] else run_export(job) for job in json.load(sys.stdin)], sys.stdout)
