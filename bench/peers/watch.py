"""Follows a solver's error without charging it for the time that this takes."""

import math
import statistics
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from measure import process_seconds, report
from workloads import Array


def grid(box: Array) -> Array:
    """Return the points of spacing 0.01 on which errors are taken."""
    axes = [np.linspace(low, high, round(100 * (high - low)) + 1) for low, high in box.T]
    return np.stack([a.ravel() for a in np.meshgrid(*axes)], axis=1)


def rms(errors: Array) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


class Watch:
    """Ends a solver at the first iterate whose error is at most the target, or when its time or iterations are up."""

    def __init__(self, error: Callable[[Array], float], target: float, seconds: float, iterations: int = 0) -> None:
        self.error, self.target, self.seconds, self.iterations = error, target, seconds, iterations or math.inf
        self.times: list[float] = []
        self.unpaid, self.latest = 0.0, math.inf

    def done(self, theta: Array) -> bool:
        now = process_seconds()
        self.times.append(now - self.unpaid)
        over = self.times[-1] > self.seconds or len(self.times) > self.iterations
        if self.target or over:
            self.latest = self.error(theta)
        self.unpaid += process_seconds() - now
        return over or self.latest <= self.target

    def report(self) -> None:
        steps = [b - a for a, b in pairwise(self.times)]
        report(
            seconds=self.times[-1],
            error=self.latest,
            iterations=len(steps),
            iteration_ms=1e3 * statistics.median(steps[1:] or [0]),  # the first compiles
        )
