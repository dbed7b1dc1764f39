"""scikit-fem: Taylor-Hood quadrilaterals of rising degree, graded toward the corners; Newton's method."""

import numpy as np
import points
from scipy.sparse import bmat
from scipy.sparse.linalg import SuperLU, splu
from skfem import Basis, BilinearForm, ElementQuadP, LinearForm, MeshQuad
from skfem.helpers import dot, grad
from skfem.models import laplace, mass

level, at = points.read()
degree = 4 + level
angles = np.linspace(0, 2 * np.pi, 9 + 2 * level)
ends = (angles - np.sin(angles)) / (2 * np.pi)
mesh = MeshQuad.init_tensor(ends, ends)
V = Basis(mesh, ElementQuadP(degree), intorder=2 * degree + 2)
Q = V.with_element(ElementQuadP(degree - 1))

viscous = 0.01 * laplace.assemble(V)
Gx, Gy = (BilinearForm(lambda p, v, w: -p * grad(v)[w.i]).assemble(Q, V, i=i) for i in (0, 1))
stokes = bmat([[viscous, None, Gx], [None, viscous, Gy], [Gx.T, Gy.T, None]], "csr")
shift = -1e-6 * mass.assemble(Q)  # In the Jacobian only, so that it needs no pivoting.
advection = BilinearForm(lambda u, v, w: dot(w.wind, grad(u)) * v)
weighted = BilinearForm(lambda u, v, w: w.c * u * v)
load = LinearForm(lambda v, w: w.c * v)

state = np.zeros(2 * V.N + Q.N)
u, v, p = np.split(state, [V.N, 2 * V.N])
u[:] = V.boundary(intorder=2 * degree).project(lambda x: 4 * x[0] * (1 - x[0]) * x[1])
walls = V.get_dofs().all()
free = np.setdiff1d(np.arange(state.size), np.r_[walls, walls + V.N])


def factor(top: list, bottom: list) -> SuperLU:
    """Factor the Jacobian that has these blocks for the velocity."""
    J = bmat([[*top, Gx], [*bottom, Gy], [Gx.T, Gy.T, shift]], "csr")[free][:, free]
    return splu(J.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


lu, last = factor([viscous, None], [None, viscous]), np.inf
state[free] -= lu.solve((stokes @ state)[free])
for _ in range(50):
    fields = V.interpolate(u), V.interpolate(v)
    wind = np.array(fields)
    inertia = [load.assemble(V, c=dot(wind, grad(f))) for f in fields]
    residual = (stokes @ state + np.concatenate([*inertia, Q.zeros()]))[free]
    step = lu.solve(residual)
    if np.linalg.norm(step) > last / 4:  # A Jacobian is kept while it serves.
        A = viscous + advection.assemble(V, wind=wind)
        (ux, uy), (vx, vy) = ([weighted.assemble(V, c=c) for c in grad(f)] for f in fields)
        lu = factor([A + ux, uy], [vx, A + vy])
        step = lu.solve(residual)
    state[free] -= step
    last = float(np.linalg.norm(step))
    if last < 10.0 ** -(3 + level):
        break
else:
    raise RuntimeError("Newton's method did not converge")

xy = np.array([at["x"], at["y"]])
probes = V.probes(xy)
points.write(u=probes @ u, v=probes @ v, p=Q.probes(xy) @ p - p[0])
