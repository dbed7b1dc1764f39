"""gray-scott-2d in SciPy, reference only: Fourier collocation and Lawson's method.

The pattern stays inside a smaller square, beyond which u = 1 and v = 0. That square grows with the level, so that
the distance between levels includes what it leaves out.
"""

import numpy as np
from lawson import advance, sample, wavenumbers
from points import read, write
from scipy import fft

LADDER = [(0.5, 192, 400), (0.52, 256, 600), (0.54, 360, 1000), (0.56, 480, 1600), (0.58, 600, 2400)]
level, points = read()
reach, size, steps = LADDER[level]

feed, decay = 0.04, 0.1
kx, ky = wavenumbers(size, 2 * reach)
linear = -np.array([1e-5 * (kx**2 + ky**2) + feed, 5e-6 * (kx**2 + ky**2) + decay])


def rate(series: np.ndarray, _: float) -> np.ndarray:
    """Return the reaction, which feeds both w = 1 - u and v."""
    w, v = fft.irfft2(series, norm="forward")
    return fft.rfft2((1 - w) * v * v, norm="forward")


x, y = np.meshgrid(*2 * [np.linspace(-reach, reach, size, endpoint=False)], indexing="ij")
start = np.exp(-80 * np.array([(x + 0.05) ** 2 + (y + 0.02) ** 2, (x - 0.05) ** 2 + (y - 0.02) ** 2]))
series = fft.rfft2(start, norm="forward")
values, now = np.zeros((2, len(points["t"]))), 0.0
near = np.maximum(abs(points["x"]), abs(points["y"])) < reach
for time in np.unique(points["t"]):
    series = advance(series, linear, rate, now, time, round((time - now) / 200 * steps))
    now, chosen = time, near & (points["t"] == time)
    values[:, chosen] = sample(series, 2 * reach, points["x"][chosen] + reach, points["y"][chosen] + reach)
write(u=1 - values[0], v=values[1])
