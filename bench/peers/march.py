"""The time loop of the Dedalus peers, which samples their fields at the points on its way."""

import math

import dedalus.public as d3
import numpy as np
from dedalus.core.solvers import InitialValueSolver
from dedalus.tools.jacobi import build_polynomials


def modes_at(basis: d3.RealFourier | d3.Jacobi, coordinates: np.ndarray) -> np.ndarray:
    """Return the modes' values, one row a point. Dedalus's own interpolation builds an operator for each point."""
    x = basis.COV.native_coord(coordinates)
    if isinstance(basis, d3.Jacobi):
        return build_polynomials(basis.size, basis.a, basis.b, x).T
    return np.exp(-1j * np.outer(x, np.arange(basis.size // 2))).view(np.float64)  # cos kx, -sin kx


def sample(field: d3.Field, points: dict[str, np.ndarray], chosen: np.ndarray) -> np.ndarray:
    """Sum the series of a field of one or two axes at the chosen points."""
    first, *others = (modes_at(basis, points[basis.coord.name][chosen]) for basis in field.domain.bases)
    values = first @ field["c"]
    return (values * others[0]).sum(axis=1) if others else values


def first_steps(dt: float, count: int) -> list[float]:
    """Split the first two of count steps. SBDF4 starts at first order, and stays of fourth if it starts from dt²."""
    growing = [dt / 2**halvings for halvings in range(count.bit_length(), 0, -1) for _ in range(2)]
    return growing[:2] + growing


def march(
    solver: InitialValueSolver, dt: float, points: dict[str, np.ndarray], **fields: d3.Field
) -> dict[str, np.ndarray]:
    """Step through the points' times, which are two or more whole steps, and return each field's values there."""
    values = {name: np.empty_like(points["t"]) for name in fields}
    done = 0
    if solver.timestepper.steps > 1:
        for short in first_steps(dt, round(points["t"].max() / dt)):
            solver.step(short)
        done = 2
    for time in np.unique(points["t"]):
        due = round(time / dt)
        if due < done or not math.isclose(due * dt, time):
            raise ValueError(f"no step of {dt} ends at t = {time}")
        for _ in range(done, due):
            solver.step(dt)
        done, chosen = due, points["t"] == time
        for name, field in fields.items():
            values[name][chosen] = sample(field, points, chosen)
    return values
