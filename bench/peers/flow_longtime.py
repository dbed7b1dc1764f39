"""SciPy, reference only: a stream function in tensor B-splines, BDF3 with extrapolated inertia, then the pressure."""

import numpy as np
import points
from scipy.interpolate import BSpline
from scipy.linalg import cho_solve_banded, cholesky_banded, eigh
from scipy.sparse import coo_array, kron, triu

NU = 0.01
DEGREE = 7
BDF = np.array([11, -18, 9, -2]) / 6


class Axis:
    """Splines on Chebyshev knots. The free ones are flat at both ends and zero at the start, and at the end if closed."""

    def __init__(self, length: float, cells: int, closed: bool) -> None:
        knots = length * np.sin(np.linspace(0, np.pi / 2, cells + 1)) ** 2
        self.all = BSpline(np.pad(knots, DEGREE, "edge"), np.eye(cells + DEGREE), DEGREE)
        free = self.all.c[:, 2:-2] if closed else np.c_[self.all.c[:, 2:-2], self.all.c[:, -2:].sum(1)]
        self.free = BSpline(self.all.t, free, DEGREE)
        nodes, weights = np.polynomial.legendre.leggauss(5)  # Splines this smooth need few nodes a cell.
        self.at = (knots[:-1, None] + np.outer(np.diff(knots), nodes + 1) / 2).ravel()
        self.weights = np.outer(np.diff(knots), weights / 2).reshape(-1, 1)
        self.jets = [self.free(self.at, order) for order in range(4)]
        self.tests = [self.weights * jet for jet in self.jets]
        self.grams = [test.T @ jet for test, jet in zip(self.tests, self.jets)]

    def pressure_modes(self, pinned: bool) -> tuple[np.ndarray, BSpline]:
        """Return the eigenvalues and orthonormal modes of -d^2, with a zero at the end if pinned."""
        kept = self.all.c[:, :-1] if pinned else self.all.c
        value, slope = (self.all(self.at, order) @ kept for order in (0, 1))
        rates, turn = eigh(slope.T @ (self.weights * slope), value.T @ (self.weights * value))
        return rates, BSpline(self.all.t, kept @ turn, DEGREE)


def pulse(t: np.ndarray) -> np.ndarray:
    return sum(np.sin(k * np.pi * np.maximum(t, 0)) for k in (1, 3, 5))


level, at = points.read()
cells, steps = round(16 * 1.4**level), 1000 * (5 + level)
dt = 5 / steps
X, Y = Axis(2, 3 * cells // 2, closed=False), Axis(1, cells, closed=True)
profile, shear = np.sin(np.pi * Y.at), np.pi * np.cos(np.pi * Y.at)
push = np.outer(np.sin(np.pi * X.at), profile)


# The velocity is (psi_y + pulse sin(pi y), -psi_x). The outlet's p = 0 is the natural condition, as u_x = 0 there.
def derivative(psi: np.ndarray, i: int, j: int) -> np.ndarray:
    return X.jets[i] @ psi @ Y.jets[j].T


def forces(psi: np.ndarray, t: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the body force less the inertia, at the nodes."""
    g = pulse(np.array(t))
    u, v, ux = derivative(psi, 0, 1) + g * profile, -derivative(psi, 1, 0), derivative(psi, 1, 1)
    uy, vx = derivative(psi, 0, 2) + g * shear, -derivative(psi, 2, 0)
    return -u * ux - v * uy, v * ux - u * vx - np.sin(np.pi * t) * push


def pressure(psi: np.ndarray, rate: np.ndarray, t: float, drive: float, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the p whose gradient is nearest to the rest of the momentum equation."""
    along, across = forces(psi, t)
    along += NU * (derivative(psi, 2, 1) + derivative(psi, 0, 3)) - derivative(rate, 0, 1) - drive * profile
    across += derivative(rate, 1, 0) - NU * (derivative(psi, 3, 0) + derivative(psi, 1, 2))
    (a, P), (b, Q) = X.pressure_modes(pinned=True), Y.pressure_modes(pinned=False)
    (P0, P1), (Q0, Q1) = ([axis.weights * modes(axis.at, order) for order in (0, 1)] for axis, modes in ((X, P), (Y, Q)))
    return (P(x) @ ((P1.T @ along @ Q0 + P0.T @ across @ Q1) / (a[:, None] + b)) * Q(y)).sum(1)


(Mx, Kx, Hx, _), (My, Ky, Hy, _) = X.grams, Y.grams
rate = BDF[0] / dt
pairs = (rate * Kx + NU * Hx, My), (Mx, rate * Ky + NU * Hy), (2 * NU * Kx, Ky)
upper = triu(sum(kron(coo_array(along), across) for along, across in pairs))
bands = np.zeros((DEGREE * (len(My) + 1) + 1, upper.shape[0]))
upper.eliminate_zeros()
bands[upper.row - upper.col - 1, upper.col] = upper.data
factor = cholesky_banded(bands)

states, loads = np.zeros((4, len(Mx), len(My))), np.zeros((3, len(Mx), len(My)))  # The newest first.
lift = np.outer(X.tests[0].sum(0), profile @ Y.tests[1])
u, v, p = np.zeros((3, at["t"].size))
for step in range(1, steps + 1):
    t = step * dt
    pulses = pulse(t - dt * np.arange(4))
    drive = BDF @ pulses / dt + NU * np.pi**2 * pulses[0]
    past = np.tensordot(BDF[1:], states[:3], 1) / dt
    right = 3 * loads[0] - 3 * loads[1] + loads[2] - drive * lift - Kx @ past @ My - Mx @ past @ Ky
    psi = cho_solve_banded((factor, False), right.ravel(), check_finite=False).reshape(right.shape)
    along, across = forces(psi, t)
    states = np.array([psi, *states[:3]])
    loads = np.array([X.tests[0].T @ along @ Y.tests[1] - X.tests[1].T @ across @ Y.tests[0], *loads[:2]])
    now = abs(at["t"] - t) < 1e-9
    if now.any():
        x, y = at["x"][now], at["y"][now]
        u[now] = (X.free(x) @ psi * Y.free(y, 1)).sum(1) + pulses[0] * np.sin(np.pi * y)
        v[now] = -(X.free(x, 1) @ psi * Y.free(y)).sum(1)
        p[now] = pressure(psi, np.tensordot(BDF, states, 1) / dt, t, drive, x, y)
points.write(u=u, v=v, p=p)
