"""scikit-fem: quartic triangles, graded at each crossing of interfaces by the strength of its singularity."""

import numpy as np
import points
from scipy.sparse.linalg import splu
from skfem import Basis, BilinearForm, ElementTriP4, LinearForm, MeshTri
from skfem.helpers import dot, grad

level, at = points.read()
size = 2.5 / 1.4**level
# The worst crossing needs cells far below the rounding of its coordinates, so it is made the origin.
ORIGIN = np.array([[2.0], [-2.0]])


def square(x: np.ndarray) -> np.ndarray:
    """Return the number of the square that each point is in."""
    column, row = (np.searchsorted(np.array([-6, -2, 2, 6]) - o, along) for o, along in zip(ORIGIN, x))
    return 1 + column + 5 * row


def conductivity(x: np.ndarray) -> np.ndarray:
    return np.exp(1.2 + 3.25 * np.sin(square(x) ** 2))


# Near a crossing u goes as r^alpha, and a last cell of size h leaves an error of h^(2 alpha).
crossings = np.mgrid[-10:11:4, -10:11:4].reshape(2, -1) - ORIGIN
a = conductivity(crossings[:, None] + np.array([[1, -1, -1, 1], [1, 1, -1, -1]])[:, :, None])
sine = np.sqrt(a.sum(0) * (1 / a).sum(0) * a.prod(0) / (a + np.roll(a, 1, 0)).prod(0))
alpha = np.arcsin(np.minimum(sine, 1)) * 2 / np.pi
least = np.maximum(10 ** (-(3 + level) / (2 * alpha)), 2e-15 * abs(crossings).max(0))

mesh = MeshTri.init_tensor(*(np.linspace(-10, 10, 11) - ORIGIN))
while True:
    corners = mesh.p[:, mesh.t]
    width = np.ptp(corners, axis=1).max(0)[:, None]
    r = np.hypot(*(corners.mean(1)[:, :, None] - crossings[:, None]))
    marked = np.flatnonzero(((width > size * (r / 2) ** (1 - alpha / 3)) & (width > least)).any(1))
    if not marked.size:
        break
    mesh = mesh.refined(marked)

basis = Basis(mesh, ElementTriP4())
frame = basis.boundary()
centres = corners.mean(1)[:, :, None]
a, n = conductivity(centres), square(centres)
x, y = basis.global_coordinates() + ORIGIN[:, :, None]
source = np.sin(2 * n**2) + np.cos(3 * n**2) * np.cos(np.pi * x / 4) * np.cos(np.pi * y / 4)
A = BilinearForm(lambda u, v, _: a * dot(grad(u), grad(v))).assemble(basis)
A += BilinearForm(lambda u, v, _: a[frame.tind] * u * v).assemble(frame)
b = LinearForm(lambda v, _: source * v).assemble(basis)
u = splu(A.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve(b)

# The cost of probes is quadratic in a batch of points.
batches = np.array_split(np.array([at["x"], at["y"]]) - ORIGIN, 50, axis=1)
points.write(u=np.concatenate([basis.probes(batch) @ u for batch in batches]))
