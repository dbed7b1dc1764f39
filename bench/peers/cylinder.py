"""scikit-fem: quartic isoparametric Taylor-Hood triangles from gmsh; Newton's method; forces from the residual."""

from dataclasses import replace

import gmsh
import numpy as np
import points
from scipy.sparse import bmat
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree
from skfem import Basis, BilinearForm, ElementTriP3, ElementTriP4, LinearForm, MeshTri
from skfem.helpers import dot, grad
from skfem.models import laplace, mass

level, _ = points.read()
size = 0.016 / 1.5**level

gmsh.initialize()
gmsh.option.setNumber("General.Terminal", 0)
occ, field = gmsh.model.occ, gmsh.model.mesh.field
channel, _ = occ.cut([(2, occ.addRectangle(0, 0, 0, 2.2, 0.41))], [(2, occ.addDisk(0.2, 0.2, 0, 0.05, 0.05))])
occ.fragment(channel, [(0, occ.addPoint(0.15, 0.2, 0))])
occ.synchronize()
# Cells shrink toward the cylinder, and further at the two points where the pressure is read.
gap = "sqrt((x - 0.2)^2 + (y - 0.2)^2) - 0.05"
reach = "sqrt((abs(x - 0.2) - 0.05)^2 + (y - 0.2)^2)"
field.setString(field.add("MathEval", 1), "F", f"{size} * min(1 + 15*({gap}), 0.1 + 60*{reach})")
field.setAsBackgroundMesh(1)
gmsh.option.setNumber("Mesh.MeshSizeMax", 10 * size)
gmsh.option.setNumber("Mesh.MeshSizeExtendFromBoundary", 0)
gmsh.option.setNumber("Mesh.ElementOrder", 4)
gmsh.model.mesh.generate(2)

# scikit-fem reads no quartic mesh, so each node of the straight one moves to the nearest of gmsh's.
tags, nodes, _ = gmsh.model.mesh.getNodes()
nodes = nodes.reshape(-1, 3)[np.argsort(tags), :2]
triangles = gmsh.model.mesh.getElements(2)[2][0].reshape(-1, 15)[:, :3] - 1
straight = MeshTri(nodes.T.copy(), triangles.T.copy()).remove_unused_nodes()
nodes = nodes[KDTree(nodes).query(Basis(straight, ElementTriP4(), intorder=1).doflocs.T)[1]]
V = Basis(replace(straight, doflocs=nodes.T.copy(), elem=ElementTriP4, affine=False), ElementTriP4(), intorder=10)
Q = V.with_element(ElementTriP3())

viscous = 1e-3 * laplace.assemble(V)
Gx, Gy = (BilinearForm(lambda p, v, w: -p * grad(v)[w.i]).assemble(Q, V, i=i) for i in (0, 1))
stokes = bmat([[viscous, None, Gx], [None, viscous, Gy], [Gx.T, Gy.T, None]], "csr")
shift = -1e-5 * mass.assemble(Q)  # In the Jacobian only, so that it needs no pivoting.
advection = BilinearForm(lambda u, v, w: dot(w.wind, grad(u)) * v)
weighted = BilinearForm(lambda u, v, w: w.c * u * v)
load = LinearForm(lambda v, w: w.c * v)

state = np.zeros(2 * V.N + Q.N)
u, v, p = np.split(state, [V.N, 2 * V.N])
x, y = V.doflocs
rim = np.hypot(x - 0.2, y - 0.2) < 0.05 + 1e-9
walls = rim | (x < 1e-9) | (abs(y - 0.205) > 0.205 - 1e-9)
u[:] = 1.2 * y * (0.41 - y) / 0.41**2 * (x < 1e-9)
free = np.flatnonzero(np.r_[~walls, ~walls, Q.ones()])

lu, last = None, np.inf
for _iteration in range(50):
    fields = V.interpolate(u), V.interpolate(v)
    wind = np.array(fields)
    residual = stokes @ state + np.concatenate([*(load.assemble(V, c=dot(wind, grad(f))) for f in fields), Q.zeros()])
    if last < 10.0 ** -(5 + level):
        break
    step = lu.solve(residual[free]) if lu else np.inf
    if np.max(abs(step)) >= last / 2:  # A Jacobian is kept while it serves.
        A = viscous + advection.assemble(V, wind=wind)
        (ux, uy), (vx, vy) = ([weighted.assemble(V, c=c) for c in grad(f)] for f in fields)
        J = bmat([[A + ux, uy, Gx], [vx, A + vy, Gy], [Gx.T, Gy.T, shift]], "csr")[free][:, free]
        lu = splu(J.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        step = lu.solve(residual[free])
    state[free] -= step
    last = np.max(abs(step))
else:
    raise RuntimeError("Newton's method did not converge")

front, back = (p[np.argmin(np.hypot(Q.doflocs[0] - at, Q.doflocs[1] - 0.2))] for at in (0.15, 0.25))
drag, lift = -500 * residual[: 2 * V.N].reshape(2, -1) @ rim
points.write(drop=front - back, drag=drag, lift=lift)
