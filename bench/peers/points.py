"""The command line that all peers share: python NAME.py LEVEL POINTS.npz OUT.npz."""

import sys

import numpy as np
from numpy.typing import ArrayLike


def read() -> tuple[int, dict[str, np.ndarray]]:
    """Return the level of the discretisation, and the points as one flat array an axis."""
    if len(sys.argv) != 4:
        sys.exit(f"usage: python {sys.argv[0]} LEVEL POINTS.npz OUT.npz")
    with np.load(sys.argv[2]) as points:
        return int(sys.argv[1]), dict(points)


def write(**fields: ArrayLike) -> None:
    """Save each field's values at the points, or an output's one value, as a flat array."""
    flat = {name: np.asarray(values, dtype=np.float64).ravel() for name, values in fields.items()}
    np.savez(sys.argv[3], allow_pickle=False, **flat)
