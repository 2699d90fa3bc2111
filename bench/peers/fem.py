"""Time to accuracy with finite elements: Poisson's equation by scikit-fem, imports included.

It tries finer and finer meshes, and counts only the imports and the first mesh that is accurate enough.
"""

import argparse
from typing import Any

import numpy as np
import skfem
from measure import process_seconds, report
from skfem.models.poisson import laplace
from watch import rms
from workloads import Array, poisson_exact, poisson_source

ELEMENTS = {2: skfem.ElementTriP2, 4: skfem.ElementTriP4}
COARSEST = {2: 32, 4: 4}  # cells along a side


def at_quadrature(function: Any, x: Array) -> Array:
    return function(x.reshape(2, -1).T).reshape(x.shape[1:])


def solve(degree: int, cells: int) -> tuple[Any, Array]:
    nodes = np.linspace(0, 1, cells + 1)
    basis = skfem.Basis(skfem.MeshTri.init_tensor(nodes, nodes), ELEMENTS[degree]())
    source = at_quadrature(poisson_source, np.asarray(basis.global_coordinates()))
    load = skfem.LinearForm(lambda v, _: source * v).assemble(basis)
    return basis, skfem.solve(*skfem.condense(laplace.assemble(basis), load, D=basis.get_dofs()))


def error(degree: int, basis: Any, u: Array) -> float:
    """Return the RMS error over the square, by a finer rule than the solution's."""
    fine = skfem.Basis(basis.mesh, basis.elem, intorder=2 * degree + 2)
    errors = np.asarray(fine.interpolate(u)) - at_quadrature(poisson_exact, np.asarray(fine.global_coordinates()))
    return rms(errors * np.sqrt(fine.dx / fine.dx.mean()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("degree", type=int, choices=ELEMENTS)
    parser.add_argument("--target", type=float, required=True, help="the RMS error to stop at")
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    imports, cells = process_seconds(), COARSEST[args.degree]
    while True:
        start = process_seconds()
        basis, u = solve(args.degree, cells)
        seconds, reached = imports + process_seconds() - start, error(args.degree, basis, u)
        if reached <= args.target or seconds > args.seconds:
            break
        # The error falls as the power degree + 1 of the spacing.
        cells = int(cells * (reached / args.target) ** (1 / (args.degree + 1))) + 1
    report(seconds=seconds, error=reached, cells=cells, unknowns=len(u))


if __name__ == "__main__":
    main()
