"""Run jetpinn and its peers in turn on the same two cores, and print the ratios. bench/run starts this."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

CORES = 2  # what the peers' settings are tuned for
XLA_FLAGS = "--xla_cpu_prefer_vector_width=512"
# For each step: the ratio aimed at, and the best settings found for JAX on two Zen 5 cores.
STEPS = {
    "poisson": (3, ""),
    "kovasznay": (4, "--devices 2 --chunks 8"),
    "burgers": (3, "--devices 2 --chunks 10"),
    "cylinder-mlp": (2, "--devices 2 --chunks 4"),
    "cylinder-fpde": (2, "--devices 2 --chunks 4"),
    "cylinder-resnet": (5, "--devices 2 --chunks 8"),
}
SOLVERS = {"poisson": "poisson", "kovasznay": "kovasznay --devices 2 --chunks 4"}
ERRORS = {"poisson": 1e-7, "kovasznay": 1e-6}


@dataclass(frozen=True)
class Row:
    """Each side returns its time in the unit, or infinity if it missed the accuracy."""

    name: str
    peer: str
    unit: str
    target: float | None
    ours: Callable[[], float]
    theirs: Callable[[], float]


@dataclass(frozen=True)
class Runner:
    scratch: Path  # holds the jetpinn binary
    limit: float  # seconds for a peer to reach an accuracy

    def jetpinn(self, *args: str) -> Any:
        return output([str(self.scratch / "jetpinn"), *args], {})

    def peer(self, line: str, *more: str, blas_threads: int = 1) -> Any:
        script, *args = line.split()
        flags = XLA_FLAGS + " --xla_cpu_experimental_ynn_fusion_type=" * ("cylinder-resnet" in args)
        settings = {"XLA_FLAGS": flags, "OPENBLAS_NUM_THREADS": str(blas_threads)}
        return output([sys.executable, str(Path(__file__).parent / "peers" / script), *args, *more], settings)

    def bench(self, workload: str, key: str, threads: int = CORES) -> float:
        return float(self.jetpinn("bench", workload, "--json", "--threads", str(threads))[key])

    def figure(self, line: str, key: str) -> float:
        return float(self.peer(line)[key])

    def solve(self, case: str) -> float:
        """Time a whole default run, from the start of the process to its report."""
        start = time.perf_counter()
        errors = self.jetpinn("run", case, "--json", "--out", str(self.scratch / case))["errors"]
        seconds = time.perf_counter() - start
        error = math.sqrt(statistics.mean(errors[field]["rms"] ** 2 for field in "uv" if field in errors))
        note(f"    error {error:.1e}")
        return seconds if error <= ERRORS[case] else math.inf

    def reach(self, line: str, case: str, *more: str, blas_threads: int = 1) -> float:
        """Return the seconds until a peer's error is first below the case's."""
        line += f" --target {ERRORS[case]} --seconds {self.limit}"
        result = self.peer(line, *more, blas_threads=blas_threads)
        note(f"    error {result['error']:.1e} after {result['seconds']:.2f} s")
        return float(result["seconds"]) if result["error"] <= ERRORS[case] else math.inf

    def paper_method(self, case: str) -> float:
        seconds = self.reach(f"jax_solve.py {SOLVERS[case]}", case)
        if case == "poisson":
            seconds = min(seconds, self.reach("jax_solve.py poisson-deep", case, blas_threads=CORES))
        return seconds

    def our_method(self, case: str) -> float:
        return self.reach(f"jax_same.py {case}", case, "--like", str(self.scratch / case / "result.json"))


def output(command: list[str], settings: dict[str, str]) -> Any:
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def per_point(rate: Callable[[], float]) -> Callable[[], float]:
    return lambda: 1e9 / rate()


def rows(run: Runner) -> Iterator[Row]:
    for name, (target, settings) in STEPS.items():
        theirs = partial(run.figure, f"jax_step.py {name} {settings}", "step_ms")
        yield Row(f"step-{name}", "JAX", "ms", target, partial(run.bench, name, "step_ms"), theirs)
    for case, line in SOLVERS.items():
        theirs = partial(run.figure, f"jax_solve.py {line} --iterations 62", "iteration_ms")
        yield Row(f"lm-{case}", "JAX", "ms", 4, partial(run.bench, f"lm-{case}", "iteration_ms"), theirs)
    for case, target in (("poisson", 10), ("kovasznay", 15)):
        solve = partial(run.solve, case)
        yield Row(f"solve-{case}", "JAX", "s", target, solve, partial(run.paper_method, case))
        yield Row(f"same-{case}", "JAX with our method", "s", None, solve, partial(run.our_method, case))
    for degree in (2, 4):
        theirs = partial(run.reach, f"fem.py {degree}", "poisson")
        yield Row(f"fem-p{degree}", f"scikit-fem, P{degree}", "s", None, partial(run.solve, "poisson"), theirs)
    for name, point_target, batch_target in (("cylinder-mlp", 5, 1.7), ("kovasznay", 25, 4)):
        ours, jax = partial(run.bench, f"predict-{name}"), partial(run.figure, f"inference.py {name}")
        point, onnx = partial(ours, "latency_ns"), partial(run.figure, f"onnx_point.py {name}", "latency_ns")
        yield Row(f"point-{name}", "JAX", "ns", point_target, point, partial(jax, "latency_ns"))
        yield Row(f"onnx-{name}", "ONNX Runtime's C API", "ns", None, point, onnx)
        batches = (per_point(partial(side, "points_per_s")) for side in (ours, jax))
        yield Row(f"batch-{name}", "JAX", "ns a point", batch_target, *batches)
    for name in [*list(STEPS)[1:], "lm-kovasznay"]:
        timed = partial(run.bench, name, "step_ms" if name in STEPS else "iteration_ms")
        yield Row(f"threads-{name}", "jetpinn on one thread", "ms", 1.8, timed, partial(timed, threads=1))


def compare(row: Row, rounds: int) -> str:
    """Return a line of the table: each side's median, and the median of the rounds' ratios."""
    note(row.name)
    pairs = [(row.ours(), row.theirs()) for _ in range(rounds)]
    ours, theirs = (statistics.median(side) for side in zip(*pairs))
    ratio = statistics.median(b / a if a < math.inf else 0 for a, b in pairs)
    times = (f"{value:.4g} {row.unit}" if value < math.inf else "not reached" for value in (ours, theirs))
    verdict = f"{ratio:.2f}" if 0 < ratio < math.inf else ""
    return "| " + " | ".join([row.name, row.peer, *times, verdict, f"{row.target or ''}"]) + " |"


def agree(run: Runner, names: list[str]) -> bool:
    """Compare the two sides' loss and gradient at jetpinn's weights and points."""
    print("| Workload | Relative difference in the loss | In the gradient | Allowed |\n| --- | --- | --- | --- |")
    agreed = True
    for name in names:
        state = run.scratch / "state.json"
        state.write_text(json.dumps(run.jetpinn("bench", name, "--state")))
        gaps = run.peer(f"agree.py {name}", str(state))
        print(f"| {name} | {gaps['loss']:.1e} | {gaps['gradient']:.1e} | {gaps['allowed']:.0e} |", flush=True)
        agreed &= gaps["loss"] <= gaps["allowed"] and gaps["gradient"] <= gaps["allowed"]
    return agreed


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="ROW", default=["*"], help="such as lm-poisson or 'step-*'")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each side takes (default: 3)")
    parser.add_argument("--limit", type=float, default=90, help="seconds for JAX to reach an accuracy (default: 90)")
    parser.add_argument("--agree", action="store_true", help="time nothing; compare the steps' loss and gradient")
    parser.add_argument("--scratch", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    run = Runner(args.scratch, args.limit)
    known = [row for row in rows(run) if not args.agree or row.name.startswith("step-")]
    for pattern in args.patterns:
        if not any(fnmatch(row.name, pattern) for row in known):
            parser.error(f"no row matches {pattern!r}; the rows are {', '.join(row.name for row in known)}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    chosen = [row for row in known if any(fnmatch(row.name, pattern) for pattern in args.patterns)]
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    if args.agree:
        sys.exit(0 if agree(run, [row.name.removeprefix("step-") for row in chosen]) else "the two sides disagree")
    print("| Row | Peer | jetpinn | The peer | Times faster | Target |\n| --- | --- | --- | --- | --- | --- |")
    for row in chosen:
        print(compare(row, args.rounds), flush=True)


if __name__ == "__main__":
    main()
