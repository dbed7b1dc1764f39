"""scikit-fem, reference only: quartic isoparametric triangles on a quarter of the plate, exact in time."""

import gmsh
import modal
import numpy as np
import points
from scipy.sparse import coo_matrix
from skfem.models import laplace, mass

HOT = [(0, 0), (0, 6), (4, 3), (4, 9)]
WARM = [(3.2, 0), (3.2, 6)]

level, at = points.read()
size = 0.6 / 1.6**level

gmsh.initialize()
gmsh.option.setNumber("General.Terminal", 0)
occ = gmsh.model.occ
pipes = [(2, occ.addDisk(x, y, 0, r, r)) for centres, r in ((HOT, 1), (WARM, 0.4)) for x, y in centres]
occ.cut([(2, occ.addRectangle(0, 0, 0, 8, 12))], pipes)
occ.synchronize()
gmsh.option.setNumber("Mesh.MeshSizeMax", size)
gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", 10 / size)
plate = modal.Plate()
basis, mesh = plate.basis, plate.basis.mesh

# FacetBasis takes no quartic mesh, so the Robin terms are integrated here along each edge's five nodes.
x, y = mesh.p[:, mesh.facets[:, mesh.boundary_facets()]].mean(1)
facets = mesh.boundary_facets()[(x > 1e-9) & (y > 1e-9)]  # The axes are mirrors.
edges = np.c_[mesh.facets[0, facets], basis.facet_dofs[:, facets].T, mesh.facets[1, facets]]
s, w = np.polynomial.legendre.leggauss(8)
lagrange = np.linalg.inv(np.polynomial.polynomial.polyvander(np.linspace(-1, 1, 5), 4))
value, slope = (np.polynomial.polynomial.polyval(s, np.polynomial.polynomial.polyder(lagrange, m)) for m in (0, 1))
blocks = np.einsum("eq,iq,jq->eij", w * np.hypot(*(basis.doflocs[:, edges] @ slope)), value, value)
robin = coo_matrix((blocks.ravel(), (np.repeat(edges, 5), np.tile(edges, 5).ravel())), (basis.N, basis.N))

outside = np.full(basis.N, 0.1)
for centres, r, temperature in ((HOT, 1, 5), (WARM, 0.4, 1)):
    for centre in centres:
        outside[np.hypot(*(basis.doflocs.T - centre).T) < r + 1e-6] = temperature

rates, shapes = modal.modes(laplace.assemble(basis) + robin, mass.assemble(basis), robin @ outside, 10, 30 + 8 * level)
response = -np.expm1(-rates * at["t"][:, None]) / rates
points.write(u=(plate.probes(abs(at["x"]), abs(at["y"])) @ shapes * response).sum(1))
