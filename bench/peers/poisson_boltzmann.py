"""scikit-fem: quartic isoparametric triangles on a mesh from gmsh, finer at the corners."""

from dataclasses import replace

import gmsh
import numpy as np
import points
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree
from skfem import Basis, ElementTriP4, LinearForm, MeshTri, condense
from skfem.models import laplace, mass

level, at = points.read()
size = 0.18 / 1.6**level

gmsh.initialize()
gmsh.option.setNumber("General.Terminal", 0)
occ = gmsh.model.occ
discs = [(0.5, 0.5, 0.2), (0.4, -0.4, 0.4), (-0.2, -0.7, 0.1), (-0.6, 0.5, 0.3)]
occ.cut([(2, occ.addRectangle(-1, -1, 0, 2, 2))], [(2, occ.addDisk(x, y, 0, r, r)) for x, y, r in discs])
occ.synchronize()
field = gmsh.model.mesh.field
field.setString(field.add("MathEval", 1), "F", f"{size} * min(1, 0.2 + 4*(2 - abs(x) - abs(y)))")
field.setAsBackgroundMesh(1)
gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", 2 / size)
gmsh.option.setNumber("Mesh.ElementOrder", 4)
gmsh.model.mesh.generate(2)

# scikit-fem reads no quartic mesh, so each node of the straight one moves to the nearest of gmsh's.
tags, nodes, _ = gmsh.model.mesh.getNodes()
nodes = nodes.reshape(-1, 3)[np.argsort(tags), :2]
triangles = gmsh.model.mesh.getElements(2)[2][0].reshape(-1, 15)[:, :3] - 1
straight = MeshTri(nodes.T.copy(), triangles.T.copy()).remove_unused_nodes()
nodes = nodes[KDTree(nodes).query(Basis(straight, ElementTriP4(), intorder=1).doflocs.T)[1]]
basis = Basis(replace(straight, doflocs=nodes.T.copy(), elem=ElementTriP4, affine=False), ElementTriP4())

x, y = basis.global_coordinates()
source = 10 * (17 + x**2 + y**2) * np.sin(np.pi * x) * np.sin(4 * np.pi * y)
load = LinearForm(lambda v, _: source * v).assemble(basis)
u = basis.ones()
u[basis.get_dofs(lambda x: abs(x).max(axis=0) > 0.99)] = 0.2
A, b, u, free = condense(laplace.assemble(basis) + 64 * mass.assemble(basis), load, x=u, D=basis.get_dofs())
u[free] = splu(A.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve(b)

# Basis.probes takes no curved mesh, and the finder's cost is quadratic in a batch of points.
xy = np.array([at["x"], at["y"]])
cells = np.concatenate([straight.element_finder()(*batch) for batch in np.array_split(xy, 50, axis=1)])
local = basis.mapping.invF(xy[:, :, None], cells)[:, :, 0]
points.write(u=sum(u[dofs[cells]] * basis.elem.lbasis(local, i)[0] for i, dofs in enumerate(basis.element_dofs)))
