"""What the references for heat share: gmsh's quartic mesh in scikit-fem, and the modes that a load excites."""

from dataclasses import replace

import gmsh
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree
from skfem import Basis, ElementTriP4, MeshTri

TRIANGLE = 23  # gmsh's type for 15 nodes.


class Plate:
    """gmsh's current model, meshed with quartic isoparametric triangles."""

    def __init__(self) -> None:
        gmsh.option.setNumber("Mesh.ElementOrder", 4)
        gmsh.model.mesh.generate(2)
        tags, nodes, _ = gmsh.model.mesh.getNodes()
        nodes = nodes.reshape(-1, 3)[np.argsort(tags), :2]
        self.tags, cells = gmsh.model.mesh.getElementsByType(TRIANGLE)
        cells = cells.reshape(-1, 15).astype(int) - 1
        straight = MeshTri(nodes.T.copy(), cells[:, :3].T.copy()).remove_unused_nodes()
        # Within its cell, a node of scikit-fem is gmsh's node of the same barycentric coordinates.
        xi, eta = gmsh.model.mesh.getElementProperties(TRIANGLE)[4].reshape(-1, 2).T
        theirs = np.c_[1 - xi - eta, xi, eta] @ nodes[cells[:, :3]]
        flat = Basis(straight, ElementTriP4(), intorder=1)
        curved = nodes[cells.ravel()[KDTree(theirs.reshape(-1, 2)).query(flat.doflocs.T)[1]]]
        mesh = replace(straight, doflocs=curved.T.copy(), elem=ElementTriP4, affine=False)
        self.basis = Basis(mesh, ElementTriP4(), intorder=10)

    def probes(self, x: np.ndarray, y: np.ndarray) -> csr_matrix:
        """Return the matrix that takes a solution to its values at the points."""
        cells = np.searchsorted(self.tags, [gmsh.model.mesh.getElementByCoordinates(*at, 0, 2, True)[0] for at in zip(x, y)])
        local = self.basis.mapping.invF(np.array([x, y])[:, :, None], cells, newton_tol=1e-9)[:, :, 0]
        values = np.ravel([self.basis.elem.lbasis(local, i)[0] for i in range(15)])
        places = np.tile(np.arange(x.size), 15), self.basis.element_dofs[:, cells].ravel()
        return csr_matrix((values, places), (x.size, self.basis.N))


def modes(K: csr_matrix, M: csr_matrix, load: np.ndarray, shift: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Reduce M u' + K u = g(t) load to u = shapes @ c, with c' + rates c = g(t), by shift-and-invert Lanczos."""
    lu = splu((K + shift * M).tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    span, pushed = np.zeros((count, load.size)), load
    for i in range(count):
        new = lu.solve(pushed)
        for _ in range(2):
            new -= (span[:i] @ (M @ new)) @ span[:i]
        span[i] = new / np.sqrt(new @ (M @ new))
        pushed = M @ span[i]
    rates, turn = np.linalg.eigh(span @ (K @ span.T))
    return rates, span.T @ (turn * (turn.T @ (span @ load)))
