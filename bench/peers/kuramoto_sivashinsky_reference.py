"""kuramoto-sivashinsky in SciPy, reference only: a Fourier series, and implicit-explicit Euler steps extrapolated.

Chaos magnifies rounding, so the arithmetic is NumPy's long double, which has 64 bits on x86 Linux.
"""

import numpy as np
from points import read, write
from scipy import fft

LADDER = [(128, 500), (160, 1000), (192, 2000), (216, 4000), (240, 8000)]
ORDER = 8
level, points = read()
modes, steps = LADDER[level]

alpha, beta, gamma = 100 / 16, 100 / 16**2, 100 / 16**4
k = np.arange(modes, dtype=np.longdouble)
linear, transport = beta * k**2 - gamma * k**4, -0.5j * alpha * k
parts = np.arange(1, ORDER + 1, dtype=np.longdouble)[:, None]


def step(series: np.ndarray, dt: float) -> np.ndarray:
    """Cross dt in 1, 2, 3... Euler steps, a row each, and extrapolate to steps of no length by Neville's scheme."""
    h, change = dt / parts, np.zeros((ORDER, modes), dtype=series.dtype)
    gain = h / (1 - h * linear)
    for row in range(ORDER):
        present = series + change[row:]
        square = fft.rfft(fft.irfft(present, 3 * modes, norm="forward") ** 2, norm="forward")[:, :modes]
        change[row:] += gain[row:] * (linear * present + transport * square)
    for gap in range(1, ORDER):
        change = change[1:] + (change[1:] - change[:-1]) * parts[:-gap] / gap
    return series + change[0]


series = np.zeros(modes, dtype=np.clongdouble)
series[1:3] = 1 / 2, -1j / 4  # cos(x) + sin(2x)/2
u, now = np.empty_like(points["t"]), 0.0
for time in np.unique(points["t"]):
    count = max(1, round((time - now) * steps))
    for _ in range(count):
        series = step(series, (time - now) / count)
    now, chosen = time, points["t"] == time
    u[chosen] = 2 * (np.exp(1j * np.outer(points["x"][chosen], k)) @ series).real
write(u=u)
