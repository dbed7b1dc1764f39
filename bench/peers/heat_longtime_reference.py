"""heat-longtime in SciPy, reference only: collocation with a double sine series, and Lawson's method.

The solution is odd about x = 0 and x = 1/4, so that strip is enough.
"""

import numpy as np
from lawson import advance
from points import read, write
from scipy import fft

LADDER = [(32, 3000), (48, 4000), (64, 6000), (96, 9000), (128, 14_000)]
level, points = read()
size, steps = LADDER[level]

kx, ky = 4 * np.pi * np.arange(1, size), np.pi * np.arange(1, 4 * size)
x, y = np.arange(1, size)[:, None] / (4 * size), np.arange(1, 4 * size) / (4 * size)
source = 5 * np.sin(4 * np.pi * x) * np.sin(2 * np.pi * y)


def rate(series: np.ndarray, t: float) -> np.ndarray:
    u = fft.idstn(series, 1, norm="forward")
    return (1 + 2 * np.sin(np.pi * t / 4)) * fft.dstn(np.sin(u * u) * source, 1, norm="forward")


series = fft.dstn(np.sin(4 * np.pi * x) * np.sin(3 * np.pi * y), 1, norm="forward")
u, now = np.empty_like(points["t"]), 0.0
for time in np.unique(points["t"]):
    series = advance(series, -0.001 * np.add.outer(kx**2, ky**2), rate, now, time, round((time - now) / 100 * steps))
    now, chosen = time, points["t"] == time
    along_x, along_y = np.sin(np.outer(points["x"][chosen], kx)), np.sin(np.outer(points["y"][chosen], ky))
    u[chosen] = 4 * (along_x @ series * along_y).sum(axis=1)
write(u=u)
