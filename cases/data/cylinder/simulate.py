"""Reference solution for the flow past a cylinder of unit diameter.

Taylor-Hood (P2/P1) finite elements, rotational pressure correction, BDF2 in time with
third-order extrapolated convection. Needs scikit-fem, python-gmsh and scipy.

    python simulate.py REYNOLDS OUT.npz
"""

import sys
from collections.abc import Callable

import gmsh
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.linalg import splu
from skfem import Basis, BilinearForm, ElementTriP1, ElementTriP2, MeshTri
from skfem.models import laplace, mass

DT = 0.002
SPIN_UP, WINDOW, SNAPSHOT_EVERY = 100.0, 16.0, 0.08


def make_mesh() -> MeshTri:
    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    occ = gmsh.model.occ
    occ.cut([(2, occ.addRectangle(-10, -10, 0, 40, 20))], [(2, occ.addDisk(0, 0, 0, 0.5, 0.5))])
    occ.synchronize()

    def size(dim: int, tag: int, x: float, y: float, z: float, lc: float) -> float:
        near_wall = 0.025 + 0.08 * (np.hypot(x, y) - 0.5)
        from_wake = np.hypot(max(-1.0 - x, x - 8.5, 0), max(abs(y) - 2.0, 0))
        return float(min(near_wall, 0.11 + 0.05 * from_wake + 0.08 * max(abs(y) - 2.5, 0), 1.0))

    gmsh.model.mesh.setSizeCallback(size)
    gmsh.option.setNumber("Mesh.MeshSizeExtendFromBoundary", 0)
    gmsh.model.mesh.generate(2)
    tags, xyz, _ = gmsh.model.mesh.getNodes()
    index = np.zeros(int(tags.max()) + 1, dtype=int)
    index[tags] = np.arange(len(tags))
    triangles = index[gmsh.model.mesh.getElementsByType(2)[1]].reshape(-1, 3)
    gmsh.finalize()
    return MeshTri(xyz.reshape(-1, 3)[:, :2].T.copy(), triangles.T.copy())


def at_quadrature(basis: Basis, values: list[np.ndarray]) -> csr_matrix:
    """The matrix that takes nodal values to the given quantity at the quadrature points."""
    points = np.arange(basis.dx.size).reshape(basis.dx.shape)
    rows = np.concatenate([points.ravel()] * len(values))
    cols = np.concatenate([np.repeat(d, points.shape[1]) for d in basis.element_dofs])
    return csr_matrix((np.concatenate([np.ravel(v) for v in values]), (rows, cols)))


def factor(matrix: csr_matrix, fixed: np.ndarray) -> Callable[..., np.ndarray]:
    """Returns solve(rhs, x), which overwrites the free entries of x."""
    free = np.setdiff1d(np.arange(matrix.shape[0]), fixed)
    lu = splu(matrix[free][:, free].tocsc(), permc_spec="MMD_AT_PLUS_A",
              diag_pivot_thresh=0, options={"SymmetricMode": True})
    coupling = matrix[free][:, fixed]

    def solve(rhs: np.ndarray, x: np.ndarray) -> np.ndarray:
        x[free] = lu.solve(rhs[free] - coupling @ x[fixed])
        return x

    return solve


def main(reynolds: float, out: str) -> None:
    nu, mesh = 1 / reynolds, make_mesh()
    vb, pb = Basis(mesh, ElementTriP2(), intorder=5), Basis(mesh, ElementTriP1(), intorder=5)
    m, k, kp = mass.assemble(vb), laplace.assemble(vb), laplace.assemble(pb)
    lumped = np.asarray(mass.assemble(pb).sum(axis=1)).ravel()
    div = [BilinearForm(lambda u, q, _, i=i: u.grad[i] * q).assemble(vb, pb) for i in (0, 1)]
    value = at_quadrature(vb, [f[0].value for f in vb.basis])
    slope = [at_quadrature(vb, [f[0].grad[i] for f in vb.basis]) for i in (0, 1)]
    integrate = value.multiply(vb.dx.reshape(-1, 1)).T.tocsr()

    x, y = vb.doflocs
    edge = vb.get_dofs().flatten()
    wall = edge[np.hypot(x, y)[edge] < 0.6]
    inlet, sides = edge[x[edge] < -9.999], edge[abs(y[edge]) > 9.999]
    helmholtz = (1.5 / DT * m + nu * k).tocsr()
    fixed = [np.union1d(wall, inlet), np.union1d(np.union1d(wall, inlet), sides)]
    solve_velocity = [factor(helmholtz, f) for f in fixed]
    solve_pressure = factor(kp.tocsr(), np.flatnonzero(pb.doflocs[0] > 29.999))

    vel = np.stack([np.ones_like(x), np.zeros_like(x)], axis=1)
    p = np.zeros(pb.N)
    past, increments = [vel] * 2, [p.copy()] * 2
    convection = [np.zeros_like(vel)] * 3

    gx, gy = np.meshgrid(np.linspace(-2.5, 7.5, 251), np.linspace(-2.5, 2.5, 126))
    outside = np.hypot(gx, gy) > 0.505
    grid = np.stack([gx[outside], gy[outside]])
    chunks = np.array_split(grid, 200, axis=1)
    probe_v, probe_p = ([b.probes(c).tocsr() for c in chunks] for b in (vb, pb))

    first, every = round(SPIN_UP / DT), round(SNAPSHOT_EVERY / DT)
    snapshots, forces = [], []
    for step in range(1, first + round(WINDOW / DT) + 1):
        t = step * DT
        q = value @ past[0]
        convection = [integrate @ (q[:, :1] * (slope[0] @ past[0]) + q[:, 1:] * (slope[1] @ past[0])),
                      *convection[:2]]
        # The projection of past velocities is folded into the pressure that drives this step.
        driving = p + (4 * increments[0] - increments[1]) / 3
        rhs = m @ (2 * past[0] - 0.5 * past[1]) / DT
        rhs -= 3 * convection[0] - 3 * convection[1] + convection[2]
        rhs += np.stack([d.T @ driving for d in div], axis=1)

        vel = past[0].copy()
        spin = np.sin(np.pi * t / 4) ** 2 if t < 4 else 0.0  # starts the shedding early
        ramp = max(0.0, 1 - t)
        vel[wall] = np.stack([ramp - spin * y[wall], spin * x[wall]], axis=1)
        for i in (0, 1):
            vel[:, i] = solve_velocity[i](rhs[:, i], vel[:, i].copy())

        divergence = div[0] @ vel[:, 0] + div[1] @ vel[:, 1]
        increment = solve_pressure(-1.5 / DT * divergence, np.zeros(pb.N))
        p = p + increment - nu * divergence / lumped
        past, increments = [vel, past[0]], [increment, increments[0]]

        if step % 10 == 0:
            forces.append([t - SPIN_UP, *(2 * (rhs - helmholtz @ vel)[wall].sum(axis=0))])
        if step % 1000 == 0:
            print(f"t={t:.0f} cd={forces[-1][1]:.4f} cl={forces[-1][2]:.4f}", flush=True)
        if step >= first and (step - first) % every == 0:
            snapshots.append(np.concatenate(
                [np.column_stack([a @ vel, b @ p]) for a, b in zip(probe_v, probe_p)]))

    np.savez(out, xy=grid.T, t=np.arange(len(snapshots)) * SNAPSHOT_EVERY,
             uvp=np.array(snapshots, dtype=np.float32), forces=np.array(forces),
             triangles=mesh.nelements)


if __name__ == "__main__":
    main(float(sys.argv[1]), sys.argv[2])
