"""wave-varying in SciPy, reference only: a double cosine series, and a Chebyshev series of the propagator.

The start has a slope at the walls, so a kink travels with the wave, and the error falls only as size^-1.5.
"""

import math

import numpy as np
from points import read, write
from scipy import fft, special

level, points = read()
size = [96, 144, 216, 360, 540][level]

k = np.pi / 2 * np.arange(size)


def cosines(x: np.ndarray) -> np.ndarray:
    """Return the orthonormal modes of [-1, 1], one row a point."""
    return np.cos(np.outer(x + 1, k)) / np.where(k > 0, 1, np.sqrt(2))


# The medium and the start are projected on the modes. Sampling them would alias their kinks at the walls.
y, weights = special.roots_legendre(2 * size)
x, project = y[:, None], cosines(y).T * weights
waves = [(1.06, 0, 1, 3), (0.66, 1, 0, 1.49), (0.43, 1, 1, -0.23), (0.21, 2, 0, 1.23), (0.19, 2, 1, -0.28)]
g = sum(height * np.cos(np.pi * (m * x + n * y) + phase) for height, m, n, phase in waves)
on_grid = cosines((2 * np.arange(size) + 1) / size - 1)
c = (on_grid @ (project @ (6.5 + 5.5 * np.tanh(4 * g)) @ project.T) @ on_grid.T).astype(np.float32)
u = project @ np.exp(-((x + 0.5) ** 2 + y**2) / (2 * 0.3**2)) @ project.T
fastest = math.sqrt(2 * c.max()) * k[-1]  # No frequency of the grid is higher.
slope = (2 / fastest * k[1:, None]).astype(np.float32)


def along_first(u: np.ndarray, medium: np.ndarray) -> np.ndarray:
    """Return -4 (c u_x)_x / fastest², less its row of zeros. Single precision is enough for this increment."""
    sines = np.zeros_like(medium)
    sines[:-1] = slope * u[1:].astype(np.float32)
    flux = medium * fft.idct(fft.idst(sines, axis=0, norm="ortho"), norm="ortho")
    return slope * fft.dst(fft.dct(flux, norm="ortho"), axis=0, norm="ortho")[:-1]


def shifted(u: np.ndarray) -> np.ndarray:
    """Apply 2B, where B = 1 - 2A/fastest² and A = -div(c grad)."""
    result = 2 * u
    result[1:] -= along_first(u, c)
    result[:, 1:] -= along_first(u.T, c.T).T
    return result


def propagate(u: np.ndarray, time: float) -> np.ndarray:
    """Return cos(time √A) u, which is J₀(z) u + 2 Σ J₂ₙ(z) Tₙ(B) u with z = time*fastest."""
    z = time * fastest
    before, term, total = u, shifted(u) / 2, special.j0(z) * u
    for bessel in special.jv(np.arange(2, z + 10 * np.cbrt(z), 2), z):
        total += 2 * bessel * term
        before, term = term, shifted(term) - before
    return total


# From rest, and over equal intervals, u(t + dt) = 2 cos(dt √A) u(t) - u(t - dt).
times = np.unique(points["t"])
np.testing.assert_allclose(np.diff(times), times[0])
values, earlier = np.empty_like(points["t"]), None
for time in times:
    moved = propagate(u, times[0])
    earlier, u = u, moved if earlier is None else 2 * moved - earlier
    chosen = points["t"] == time
    values[chosen] = (cosines(points["x"][chosen]) @ u * cosines(points["y"][chosen])).sum(axis=1)
write(u=values)
