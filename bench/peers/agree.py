# mypy: disable-error-code="import-not-found"
"""Compare JAX's loss and gradient, in float64, with those that `jetpinn bench NAME --state` printed."""

import argparse
import json
from functools import partial
from itertools import pairwise
from pathlib import Path

import jax
import jax_step
import laplacian
import numpy as np
import workloads
from measure import report
from workloads import Array, Data, Params, Workload


def unpack(work: Workload, weights: Array) -> Params:
    """Split jetpinn's weights, where each layer is a row for each unit and then the biases."""
    params: Params = []
    for net in work.nets:
        params.append([])
        for m, n in pairwise(net.sizes):
            matrix, bias, weights = np.split(weights, [m * n, m * n + n])
            params[-1].append((matrix.reshape(n, m).T, bias))
    return params


def data_at(name: str, work: Workload, x: Array, fit_x: Array) -> Data:
    """Return the workload's data at other points."""
    data = {"x": x, "fit_x": fit_x, "fit_y": work.fitted(fit_x)}
    if name == "poisson":
        data["source"] = workloads.poisson_source(x)
    if "weights" in work.data:
        data |= workloads.stencils(x)
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=workloads.NAMES)
    parser.add_argument("state", type=Path)
    args = parser.parse_args()
    jax_step.configure(devices=1)
    work, state = workloads.load(args.workload), json.loads(args.state.read_text())
    data = data_at(args.workload, work, *(np.array(columns).T for columns in state["points"]))
    step = jax.jit(jax.value_and_grad(partial(laplacian.loss, work)))
    loss, layers = step(unpack(work, np.array(state["weights"])), data)
    gradient = np.concatenate([np.ravel(part.T) for part in jax.tree.leaves(layers)])
    report(
        loss=abs(state["loss"] / float(loss) - 1),
        gradient=float(np.linalg.norm(state["gradient"] - gradient) / np.linalg.norm(gradient)),
        allowed=float(1000 * np.finfo(work.data["x"].dtype).eps),
    )


if __name__ == "__main__":
    main()
