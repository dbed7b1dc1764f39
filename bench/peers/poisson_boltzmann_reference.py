"""SciPy, reference only: a particular solution, and fundamental solutions fitted to the boundary."""

import numpy as np
import points
from scipy.linalg import lstsq
from scipy.special import k0

DISCS = [(0.5 + 0.5j, 0.2), (0.4 - 0.4j, 0.4), (-0.2 - 0.7j, 0.1), (-0.6 + 0.5j, 0.3)]
TURNS = 1j ** np.arange(4)[:, None]


def particular(z: np.ndarray) -> np.ndarray:
    """Solve 64 u - laplacian(u) = 10 (17 + x^2 + y^2) sin(pi x) sin(4 pi y), as two plane waves times quadratics."""
    total = np.zeros(z.shape)
    symbol = 64 + 17 * np.pi**2
    for sign in (1, -1):
        phase = np.pi * (z.real - sign * 4 * z.imag)
        quadratic = 17 + abs(z) ** 2 + (4 + 4j * phase) / symbol - 8 * 17 * np.pi**2 / symbol**2
        total += sign * 5 * (quadratic * np.exp(1j * phase)).real / symbol
    return total


def rims(count: int, shrink: float) -> np.ndarray:
    return np.concatenate([c + shrink * r * np.exp(2j * np.pi * np.arange(count) / count) for c, r in DISCS])


level, at = points.read()
n = 16 + 8 * level
# The solution goes as r^2 log r at a corner, so sources and samples crowd there.
near = 0.4 * np.geomspace(1, 10.0 ** -(3 + level / 2), 4 * n)
side = np.concatenate([np.linspace(-1, 1, 6 * n), 1 - near, near - 1])
frame = (TURNS * (1 + 1j * side)).ravel()
outside = np.concatenate([1.4 + 1.4j * np.linspace(-1, 1, 2 * n, endpoint=False), (1 + 1j) * (1 + near[2::3])])
sources = np.concatenate([(TURNS * outside).ravel(), rims(2 * n, 0.6)])
samples = np.concatenate([frame, rims(5 * n, 1)])
wanted = np.where(np.arange(samples.size) < frame.size, 0.2, 1) - particular(samples)

A = k0(8 * abs(samples[:, None] - sources))
scale = np.linalg.norm(A, axis=0)
strengths = lstsq(A / scale, wanted, cond=1e-15)[0] / scale
z = at["x"] + 1j * at["y"]
points.write(u=particular(z) + k0(8 * abs(z[:, None] - sources)) @ strengths)
