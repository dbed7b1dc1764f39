"""SciPy, reference only: Galerkin's method in the cube's cosines, with exact integrals over the cube less its voids."""

import numpy as np
import points
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import j1

VOIDS = [(0.4, 0.3, 0.6, 0.2), (0.6, 0.7, 0.6, 0.2), (0.2, 0.8, 0.7, 0.1), (0.6, 0.2, 0.3, 0.1)]
LAYERS = [(0, 0.5, 64), (0.5, 1, 100)]  # From z, to z, and k^2.

level, at = points.read()
n = round(24 * 2 ** (level / 2))
waves = np.pi * np.arange(2 * n)


def cosines(x: np.ndarray | float, count: int) -> np.ndarray:
    """Return the first orthonormal cosines of [0, 1], a row a point."""
    return np.cos(np.outer(x, waves[:count])) * np.where(waves[:count], np.sqrt(2), 1)


def gauss(low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = np.polynomial.legendre.leggauss(2 * n + 40)
    return low + (high - low) * (nodes + 1) / 2, weights * (high - low) / 2


def along(matrices: list[np.ndarray], cube: np.ndarray) -> np.ndarray:
    """Apply a matrix along each axis."""
    for matrix in matrices:
        cube = np.tensordot(cube, matrix, (0, 1))
    return cube


def filled(low: float, high: float) -> np.ndarray:
    """Return the cosine coefficients of the solid's indicator between two heights: the slab, less a disc at each z."""
    z, w = gauss(low, high)
    series = np.zeros((2 * n,) * 3)
    series[0, 0] = w @ cosines(z, 2 * n)
    k = np.maximum(np.hypot(waves[:, None], waves), 1e-20)[:, :, None]
    for cx, cy, cz, r in VOIDS:
        if low < cz + r and cz - r < high:
            z, w = gauss(max(low, cz - r), min(high, cz + r))
            radius = np.sqrt(r**2 - (z - cz) ** 2)
            centre = np.outer(cosines(cx, 2 * n), cosines(cy, 2 * n))[:, :, None]
            series -= centre * (2 * np.pi * radius * w * j1(k * radius) / k) @ cosines(z, 2 * n)
    return series


def source() -> np.ndarray:
    """Return the source's cosine coefficients."""
    nodes, w = gauss(0, 1)
    x, y, z = np.ix_(nodes, nodes, nodes)
    sx, sy, sz, r2 = np.sin(np.pi * x), np.sin(10 * np.pi * y), np.sin(5 * np.pi * z), x**2 + y**2 + z**2
    return along([cosines(nodes, n).T * w] * 3, 20 * np.exp(sx + sy + sz) * (r2 - 1) / (r2 + 1) + 100 * sx * sy * sz)


# A product of two modes sees 2n modes of an indicator, and 2n midpoints integrate all three exactly.
grid = (np.arange(2 * n) + 0.5) / (2 * n)
C, S = cosines(grid, n), -np.sqrt(2) * waves[:n] * np.sin(np.outer(grid, waves[:n]))
layers = [along([cosines(grid, 2 * n) / (2 * n)] * 3, filled(low, high)) for low, high, _ in LAYERS]
solid, screening = layers[0] + layers[1], LAYERS[0][2] * layers[0] + LAYERS[1][2] * layers[1]


def weigh(weight: np.ndarray, matrices: list[np.ndarray], series: np.ndarray) -> np.ndarray:
    return along([m.T for m in matrices], weight * along(matrices, series.reshape(n, n, n))).ravel()


def apply(series: np.ndarray) -> np.ndarray:
    return weigh(screening, [C, C, C], series) + sum(weigh(solid, d, series) for d in ([S, C, C], [C, S, C], [C, C, S]))


# The preconditioner is the full cube. Residuals fall slowly, as modes that live in the voids are all but free.
full = (waves[:n, None, None] ** 2 + waves[:n, None] ** 2 + waves[:n] ** 2 + 82).ravel()
A, M = (LinearOperator((n**3, n**3), f, dtype=float) for f in (apply, lambda residual: residual / full))
u, _ = cg(A, weigh(solid, [C, C, C], source()), M=M, rtol=0, maxiter=n)
X, Y, Z = (cosines(at[axis], n) for axis in "xyz")
points.write(u=np.einsum("pjk,pj,pk->p", np.tensordot(X, u.reshape(n, n, n), 1), Y, Z))
