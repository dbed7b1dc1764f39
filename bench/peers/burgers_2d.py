"""burgers-2d in SciPy, reference only: Fourier collocation and Lawson's method, in single precision.

The start has period 1, so one unit cell is enough. A shock's width is nu over its jump, so the grid coarsens as the
flow slows down.
"""

import math

import numpy as np
from lawson import advance, sample, wavenumbers
from points import read, write
from scipy import fft

level, points = read()
unit_size = [320, 440, 580][level]  # The grid at a speed of 1.

nu = 1e-3
drift = np.array([0.4, -0.3])  # The frame moves with the start's mean, which allows longer steps.


def resized(series: np.ndarray, size: int) -> np.ndarray:
    """Cut or pad the series for a grid of another size."""
    kept = min(size, series.shape[1]) // 2
    rows = np.arange(1 - kept, kept)
    result = np.zeros((2, size, size // 2 + 1), dtype=np.complex64)
    result[:, rows, :kept] = series[:, rows, :kept]
    return result


def leg(series: np.ndarray, duration: float) -> np.ndarray:
    """Advance on one grid, which is chosen by the present speed."""
    speed = float(np.hypot(*fft.irfft2(series, norm="forward")).max())
    size = 2 * fft.next_fast_len(math.ceil(unit_size * math.sqrt(speed) / 2), real=True)
    kx, ky = (k.astype(np.float32) for k in wavenumbers(size, 1))
    dx, dy = 1j * kx, 1j * ky

    def rate(series: np.ndarray, _: float) -> np.ndarray:
        """Return -(u·∇)u = u × curl u - ∇|u|²/2."""
        u, v, curl = (fft.irfft2(f, norm="forward") for f in (*series, dx * series[1] - dy * series[0]))
        energy, along, across = (fft.rfft2(f, norm="forward") for f in ((u * u + v * v) / -2, v * curl, u * curl))
        return np.array([dx * energy + along, dy * energy - across])

    steps = math.ceil(duration * speed * size * 1.25)
    return advance(resized(series, size), -nu * (kx**2 + ky**2), rate, 0, duration, steps)


x, y = np.meshgrid(*2 * [2 * np.pi * np.arange(64) / 64], indexing="ij")
u = 0.7 * np.sin(x) + 0.5 * np.cos(x + 2 * y) - 0.4 * np.sin(2 * x + y) + 0.4 * np.cos(3 * (x + y))
v = 0.6 * np.cos(y) - 0.6 * np.sin(x + y) + 0.4 * np.cos(3 * x + y) + 0.4 * np.sin(2 * x + 3 * y)
series = fft.rfft2([u, v], norm="forward")
values, now = np.empty((2, len(points["t"]))), 0.0
for time in np.unique(points["t"]):
    series = leg(series, float(time - now))
    now, chosen = time, points["t"] == time
    x, y = np.array([points["x"][chosen], points["y"][chosen]]) - drift[:, None] * time
    values[:, chosen] = drift[:, None] + sample(series, 1, x, y)
write(u=values[0], v=values[1])
