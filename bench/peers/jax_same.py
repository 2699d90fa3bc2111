# mypy: disable-error-code="import-not-found"
"""Time to accuracy in JAX with the network, points and method of a jetpinn run.

From that run's result.json come the final widths, the number of points, and each term's scale and weight. So this is
spared the search for them, and compiles once. The first layer is sin and the rest tanh, with inputs in [-1, 1].
"""

import argparse
import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import jax_step
import laplacian
import numpy as np
import workloads
from jax.flatten_util import ravel_pytree
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dpotrf, dpotrs
from watch import Watch, grid, rms
from workloads import Array, Jet, Layer, Net

ROWS_PER_WEIGHT = 1.5
REDRAW_EVERY, PICKED_SHARE, CANDIDATES = 5, 0.3, 4
CORRECTIONS = 16
EPSILON = float(np.finfo(float).eps)
PLASTIC = 1.324717957244746  # Its inverse powers step through a square evenly.


def spread(net: Net, rng: np.random.Generator) -> list[Layer]:
    """Draw weights as jetpinn does by default."""
    (first, _), *hidden, (last, zeros) = workloads.glorot(net, rng, np.float64)
    layers = [(rng.uniform(-3, 3, first.shape), rng.uniform(-2, 2, first.shape[1]))]
    return [*layers, *((w, rng.uniform(-0.5, 0.5, b.shape)) for w, b in hidden), (0.1 * last, zeros)]


class Problem:
    """Weighted residuals at interior and boundary points, as functions of the flat weights."""

    def __init__(self, name: str, like: Any, rng: np.random.Generator) -> None:
        self.work, self.rng = workloads.load(name), rng
        self.net = Net(tuple(map(int, like["networks"][0].split()[0].split("-"))), "tanh", (0, 1), "sin")
        theta, self.unravel = ravel_pytree(spread(self.net, rng))
        self.start = np.asarray(theta)
        self.factors = [
            np.array([t["weight"] ** 0.5 / t["scale"] for t in like["terms"] if t["kind"] == kind])
            for kind in ("equation", "condition")
        ]
        interior = math.ceil(ROWS_PER_WEIGHT * len(theta) / len(self.factors[0]))
        self.counts = interior, like["stages"][-1]["points"] - interior
        self.points = [self.inside(self.counts[0]), self.around(self.counts[1])]
        self.values = [jax.jit(f) for f in (self.equations, self.conditions)]
        self.jacobians = [jax.jit(partial(by_point, f)) for f in (self.equations, self.conditions)]

    def layers(self, theta: Array) -> list[Layer]:
        """Fold the scaling of the inputs into the first layer."""
        (weight, bias), *rest = self.unravel(theta)
        weight = weight * (2 / np.ptp(self.work.box, axis=0))[:, None]
        return [(weight, bias - self.work.box.mean(0) @ weight), *rest]

    def fitted(self, theta: Array, x: Array) -> Array:
        return laplacian.propagate(self.net, self.layers(theta), x, derivatives=False)[0][: len(self.factors[1])]

    def equations(self, theta: Array, x: Array, source: Array) -> Array:
        jet = laplacian.jet(self.net, self.layers(theta), x)
        pressure = Jet(None, [d[2:] for d in jet.first], None)
        return jnp.stack(self.work.residuals([jet, pressure], {"source": source}), axis=1) * self.factors[0]

    def conditions(self, theta: Array, x: Array, values: Array) -> Array:
        return (self.fitted(theta, x).T - values) * self.factors[1]

    def inside(self, n: int) -> tuple[Array, Array]:
        unit = (self.rng.random(2) + np.arange(n)[:, None] / PLASTIC ** np.array([1, 2])) % 1
        x = self.work.box[0] + unit * np.ptp(self.work.box, axis=0)
        return x, workloads.poisson_source(x)

    def around(self, n: int) -> tuple[Array, Array]:
        corners = self.work.box[[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], [0, 1]]
        lengths = np.cumsum([0, *np.abs(np.diff(corners, axis=0)).sum(1)])
        along = (self.rng.random() + np.arange(n)) / n * lengths[-1]
        x = np.stack([np.interp(along, lengths, column) for column in corners.T], axis=1)
        return x, self.work.fitted(x)

    def redraw(self, theta: Array) -> None:
        """Take fresh points, some of them picked in proportion to the squared residual."""
        for i, (draw, n) in enumerate(zip((self.inside, self.around), self.counts)):
            candidates, picks = draw(CANDIDATES * n), int(PICKED_SHARE * n)
            # In blocks of the usual size, so that nothing is compiled again.
            blocks = zip(*(np.split(a, CANDIDATES) for a in candidates))
            sizes = np.cumsum([np.square(self.values[i](theta, *block)).sum(1) for block in blocks])
            picked = np.searchsorted(sizes, sizes[-1] * (np.arange(picks) + self.rng.random()) / picks)
            x, given = (np.concatenate([a, b[picked]]) for a, b in zip(draw(n - picks), candidates))
            self.points[i] = x, given

    def rows(self, functions: list[Callable], theta: Array) -> Array:
        """Stack residuals, or their derivatives, so scaled that the squares sum to the loss."""
        parts = [np.asarray(f(theta, *at)) / len(at[0]) ** 0.5 for f, at in zip(functions, self.points)]
        return np.concatenate([part.reshape(-1, *part.shape[2:]) for part in parts])


def by_point(residuals: Callable, theta: Array, x: Array, given: Array) -> Array:
    return jax.vmap(lambda p, g: jax.jacrev(residuals)(theta, p[None], g[None])[0])(x, given)


def iterate(problem: Problem, theta: Array, damping: float) -> tuple[Array, float]:
    """Take a step of Levenberg-Marquardt with repeated geodesic corrections, as solvers/optim does."""
    r, jacobian = problem.rows(problem.values, theta), problem.rows(problem.jacobians, theta)
    gram, gradient, loss = dsyrk(1.0, jacobian.T), r @ jacobian, r @ r
    diagonal = gram.diagonal().copy()
    damping = (damping or 1e-5 * diagonal.max()) / 3
    for _ in range(40):
        damping *= 3
        np.fill_diagonal(gram, diagonal * (1 + 4 * EPSILON) + damping)
        factor, failed = dpotrf(gram, clean=False)
        if failed:
            continue
        step = -dpotrs(factor, gradient)[0]
        predicted = damping * step @ step - step @ gradient
        least, best, slow = math.inf, theta, 0
        for _ in range(CORRECTIONS + 1):
            r = problem.rows(problem.values, theta + step)
            slow += least - r @ r <= 0.3 * (r @ r - loss + predicted)
            if r @ r < least:
                least, best = r @ r, theta + step
            if not r @ r > loss - 0.9 * predicted or slow == 2:
                break
            correction = dpotrs(factor, r @ jacobian + damping * step)[0]
            if np.linalg.norm(correction) > 0.75 * np.linalg.norm(step):
                break
            step -= correction
        if (gain := (loss - least) / predicted) > 0:
            return best, damping / 3 if gain > 0.6 else damping * 3 if gain < 0.1 else damping
    return theta, 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=("poisson", "kovasznay"))
    parser.add_argument("--like", type=Path, required=True, help="the run's result.json")
    parser.add_argument("--target", type=float, required=True, help="the RMS error to stop at")
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    jax_step.configure(devices=1)
    problem = Problem(args.workload, json.loads(args.like.read_text()), np.random.default_rng(0))
    points, fitted = grid(problem.work.box), jax.jit(problem.fitted)
    exact = problem.work.fitted(points)
    watch = Watch(lambda t: rms(np.asarray(fitted(t, points)).T - exact), args.target, args.seconds)
    theta, damping = problem.start, 0.0
    while not watch.done(theta):
        theta, damping = iterate(problem, theta, damping)
        if len(watch.times) % REDRAW_EVERY == 0:
            problem.redraw(theta)
    watch.report()


if __name__ == "__main__":
    main()
