"""What the spectral references share: Lawson's Runge-Kutta step, and the sum of a double Fourier series."""

from collections.abc import Callable

import numpy as np
from scipy import fft

Rate = Callable[[np.ndarray, float], np.ndarray]


def advance(y: np.ndarray, linear: np.ndarray, rate: Rate, start: float, end: float, steps: int) -> np.ndarray:
    """Solve y' = linear*y + rate(y, t) by the classical fourth-order method on exp(-linear*t)*y."""
    dt = (end - start) / steps
    half = np.exp(linear * (dt / 2))
    for step in range(steps):
        t = start + step * dt
        k1, y = half * rate(y, t), half * y
        k2 = rate(y + dt / 2 * k1, t + dt / 2)
        k3 = rate(y + dt / 2 * k2, t + dt / 2)
        k4 = rate(half * (y + dt * k3), t + dt)
        y = half * (y + dt / 6 * k1 + dt / 3 * (k2 + k3)) + dt / 6 * k4
    return y


def wavenumbers(size: int, period: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the column kx and the row ky of rfft2 on a square grid."""
    spacing = period / size / (2 * np.pi)
    return fft.fftfreq(size, spacing)[:, None], fft.rfftfreq(size, spacing)


def sample(series: np.ndarray, period: float, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Sum each field's rfft2, of norm "forward", at points measured from the grid's first."""
    kx, ky = wavenumbers(series.shape[-2], period)
    along_x, along_y = np.exp(1j * np.outer(x, kx)), np.exp(1j * np.outer(y, ky)) * np.where(ky > 0, 2, 1)
    return (along_x @ series * along_y).sum(axis=-1).real
