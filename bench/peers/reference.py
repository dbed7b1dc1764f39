"""Make bench/accuracy/references/NAME.npz again: python bench/peers/reference.py NAME..."""

import math
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import qmc

# The level of each case's peer that serves as its reference.
LEVELS = {
    # scikit-fem
    "backstep": 4,
    "cavity": 5,
    "heat-exchanger": 4,
    "heat-varying": 4,
    "poisson-boltzmann": 4,
    "poisson-holes": 6,
    "poisson-patchwork": 5,
    # Dedalus and SciPy
    "burgers-2d": 2,
    "flow-longtime": 4,
    "gray-scott-2d": 3,
    "heat-longtime": 3,
    "kuramoto-sivashinsky": 4,
    "poisson-3d": 4,
    "wave-varying": 4,
}
POINTS = 2000
TIMES = 20
PEERS = Path(__file__).resolve().parent
PROBLEMS = PEERS.parents[1] / "gallery" / "pinnacle"
REFERENCES = PEERS.parent / "accuracy" / "references"

Arrays = dict[str, np.ndarray]


def inside(problem: dict[str, Any], point: dict[str, float]) -> bool:
    """Test a point against the problem's shape. The gallery's conditions are also Python."""
    names: dict[str, Any] = {**point, "ball": lambda *ball: math.dist(ball[:-1], list(point.values())) <= ball[-1]}
    for region, condition in problem.get("regions", {}).items():
        names[region] = eval(condition, names)
    return bool(eval(problem.get("shape", "True"), names))


def spread(name: str) -> Arrays:
    """Return the first Halton points inside the shape. In time, each of the levels takes the next run of them."""
    problem = tomllib.loads((PROBLEMS / f"{name}.toml").read_text())
    box = {axis: [eval(str(end), {"pi": math.pi}) for end in ends] for axis, ends in problem["domain"].items()}
    span = box.pop("t", None)
    low, high = np.transpose(list(box.values()))
    halton = qmc.Halton(len(box), scramble=False).fast_forward(1)  # Point 0 is a corner.
    kept: list[np.ndarray] = []
    while len(kept) < POINTS:
        kept += [row for row in qmc.scale(halton.random(POINTS), low, high) if inside(problem, dict(zip(box, row)))]
    points = dict(zip(box, np.transpose(kept[:POINTS]).copy()))
    if span:
        points["t"] = np.repeat(np.linspace(span[0], span[1], TIMES + 1)[1:], POINTS // TIMES)
    return points


def solve(name: str, level: int, points: Arrays) -> Arrays:
    """Run a case's peer, and print its CPU time."""
    script = PEERS / f"{name.replace('-', '_')}_reference.py"  # Only where the timed peer is too slow to converge.
    if not script.exists():
        script = PEERS / f"{name.replace('-', '_')}.py"
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "points.npz"), Path(folder, "out.npz")
        np.savez(given, allow_pickle=False, **points)
        before = os.times()
        subprocess.run([sys.executable, script, str(level), given, found], check=True)
        after = os.times()
        seconds = after.children_user + after.children_system - before.children_user - before.children_system
        print(f"{name}: level {level} took {seconds:.1f} CPU seconds", flush=True)
        with np.load(found) as fields:
            return dict(fields)


def make(name: str) -> None:
    """Write a case's reference, and print each field's relative L2 distance to the level before."""
    points = spread(name)
    coarser, fields = solve(name, LEVELS[name] - 1, points), solve(name, LEVELS[name], points)
    for field, values in fields.items():
        distance = np.linalg.norm(values - coarser[field]) / np.linalg.norm(values)
        print(f"{name}: {field} is {distance:.1e} from the level before")
    REFERENCES.mkdir(exist_ok=True)
    arrays = points | fields | {f"{field}_coarser": values for field, values in coarser.items()}
    np.savez(REFERENCES / f"{name}.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[1:]) <= LEVELS.keys():
        sys.exit(f"usage: python {sys.argv[0]} NAME..., from {', '.join(LEVELS)}")
    for case in sys.argv[1:]:
        make(case)
