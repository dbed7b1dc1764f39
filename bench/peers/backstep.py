"""scikit-fem: graded Taylor-Hood quadrilaterals of rising degree; Newton's method from a coarse solution."""

from collections.abc import Callable
from functools import partial

import numpy as np
import points
from scipy.sparse import bmat
from scipy.sparse.linalg import splu
from skfem import Basis, BilinearForm, ElementQuadP, LinearForm, MeshQuad
from skfem.helpers import dot, grad
from skfem.models import laplace, mass

TURN = 1.51233  # Where the outflow reverses, read from a coarse solution: the pressure has a kink there.
Flow = Callable[[np.ndarray], list[np.ndarray]]

gradient = BilinearForm(lambda p, v, w: -p * grad(v)[w.i])
advection = BilinearForm(lambda u, v, w: dot(w.wind, grad(u)) * v)
weighted = BilinearForm(lambda u, v, w: w.c * u * v)
load = LinearForm(lambda v, w: w.c * v)


def solve(level: int, guess: Flow | None) -> Flow:
    """Return u, v and p as a function of points."""
    layers = np.arange(3 + level)
    deep, near = np.exp(-0.9 * layers - 0.09 * layers**2), 0.3 ** layers[: 1 + (level + 1) // 2]
    xs = np.r_[0, 0.1 * near, 0.4, 1, 1.5, 2 - deep / 5, 2, 2 + deep / 5, 2.5, 2.9, 3.3, 3.6, 3.8, 4 - 0.08 * near, 4]
    ys = np.r_[0, 0.06 * near, 0.25, 0.5, 0.7, 1 - deep / 8, 1, 1 + deep / 8, 1.28, 1.8, 2 - 0.06 * near, 2]
    mesh = MeshQuad.init_tensor(xs, np.r_[ys, TURN - 0.08 * near, TURN, TURN + 0.08 * near])
    mesh = mesh.remove_elements(lambda x: (x[0] < 2) & (x[1] > 1))
    degree, order = 4 + level, 10 + 2 * level
    V = Basis(mesh, ElementQuadP(degree), intorder=order)
    V.mapping.invF = partial(V.mapping.invF, newton_tol=1e-5)  # Thin cells cannot meet the default.
    Q = V.with_element(ElementQuadP(degree - 1))
    inlet, outlet = V.boundary(lambda x: x[0] == 0, order), V.boundary(lambda x: x[0] == 4, order)

    viscous, Gx, Gy = 0.01 * laplace.assemble(V), gradient.assemble(Q, V, i=0), gradient.assemble(Q, V, i=1)
    stokes = bmat([[viscous, None, Gx], [None, viscous, Gy], [Gx.T, Gy.T, None]], "csr")
    shift = -1e-6 * mass.assemble(Q)  # In the Jacobian only, so that it needs no pivoting.

    state = np.zeros(2 * V.N + Q.N)
    u, v, p = np.split(state, [V.N, 2 * V.N])
    if guess:
        u[:], v[:] = (V.project(f.reshape(V.dx.shape)) for f in guess(V.global_coordinates().reshape(2, -1))[:2])
    walls, frame = V.get_dofs(np.setdiff1d(mesh.boundary_facets(), outlet.find)).all(), V.get_dofs().all()
    u[walls], v[frame] = inlet.project(lambda x: 4 * x[1] * (1 - x[1]))[walls], 0
    free = np.setdiff1d(np.arange(state.size), np.r_[walls, frame + V.N])

    lu, last = None, np.inf
    for _ in range(50):
        fields, speed = (V.interpolate(u), V.interpolate(v)), outlet.interpolate(u)
        wind, drag = np.array(fields), 1.5 * (speed < 0)  # On the outlet u_x = -v_y = 0, so p is the whole traction.
        along, across = (load.assemble(V, c=dot(wind, grad(f))) for f in fields)
        residual = (stokes @ state + np.r_[along + load.assemble(outlet, c=drag * speed), across, Q.zeros()])[free]
        step = np.zeros(state.size)
        if lu:
            step[free] = lu.solve(residual)
        if not lu or abs(step[: 2 * V.N]).max() > last / 2:  # A Jacobian is kept while it serves.
            A = viscous + advection.assemble(V, wind=wind)
            ux, uy, vx = (weighted.assemble(V, c=c) for c in (*grad(fields[0]), grad(fields[1])[0]))
            J = bmat([[A + ux + weighted.assemble(outlet, c=drag), uy, Gx], [vx, A - ux, Gy], [Gx.T, Gy.T, shift]], "csr")
            lu = splu(J[free][:, free].tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
            step[free] = lu.solve(residual)
        state -= step
        last = abs(step[: 2 * V.N]).max()
        if last < 10.0 ** -(4 + level):
            return lambda xy: [*(V.probes(xy) @ np.c_[u, v]).T, Q.probes(xy) @ p]
    raise RuntimeError("Newton's method did not converge")


level, at = points.read()
flow = solve(level, solve(0, None) if level else None)
points.write(**dict(zip("uvp", flow(np.array([at["x"], at["y"]])))))
