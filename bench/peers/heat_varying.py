"""scikit-fem, reference only: quartic isoparametric triangles fitted to the interface, exact in time."""

import contourpy
import gmsh
import modal
import numpy as np
import points
from skfem import BilinearForm, LinearForm
from skfem.helpers import dot, grad
from skfem.models import mass

# The pattern is a sum of amplitude * cos(2 pi wave . (x, y) + phase).
AMPLITUDES = np.array([1, 0.8, 0.7, 0.5, 0.4, 0.25])
WAVES = 2 * np.pi * np.array([[1, 0], [1, -1], [0, 1], [2, 1], [1, 3], [4, -3]])
PHASES = np.array([0.7, 2.1, -1.3, 0.4, -2, 1])


def pattern(xy: np.ndarray) -> np.ndarray:
    return np.cos(xy @ WAVES.T + PHASES) @ AMPLITUDES


def interfaces(spacing: float) -> list[np.ndarray]:
    """Return evenly spaced points on each zero line of the pattern. Ends stay on the frame."""
    grid = np.linspace(0, 1, 801)
    lines = []
    for rough in contourpy.contour_generator(grid, grid, pattern(np.dstack(np.meshgrid(grid, grid)))).lines(0):
        arc = np.r_[0, np.cumsum(np.hypot(*np.diff(rough, axis=0).T))]
        even = np.linspace(0, arc[-1], 20 + round(arc[-1] / spacing))
        line = np.transpose([np.interp(even, arc, along) for along in np.transpose(rough)])
        movable = (line > 1e-12) & (line < 1 - 1e-12)
        for _ in range(5):
            slope = -(AMPLITUDES * np.sin(line @ WAVES.T + PHASES)) @ WAVES * movable
            line -= slope * (pattern(line) / (slope**2).sum(1))[:, None]
        lines.append(line)
    return lines


level, at = points.read()
size = 0.06 / 1.6**level

gmsh.initialize()
gmsh.option.setNumber("General.Terminal", 0)
occ, field = gmsh.model.occ, gmsh.model.mesh.field
curves, ends = [], []
for line in interfaces(size / 16):
    tags = [occ.addPoint(x, y, 0) for x, y in line[:-1]]
    closed = np.allclose(line[0], line[-1])
    tags.append(tags[0] if closed else occ.addPoint(*line[-1], 0))
    curves.append((1, occ.addSpline(tags)))
    occ.remove([(0, tag) for tag in tags[1:-1]])
    ends += [] if closed else [line[0], line[-1]]
occ.fragment([(2, occ.addRectangle(0, 0, 0, 1, 1))], curves)
occ.synchronize()
# The solution is singular where an interface meets the frame.
reach = "1"
for x, y in ends:
    reach = f"min({reach}, 8*sqrt((x - {abs(x):.12f})^2 + (y - {abs(y):.12f})^2))"
field.setString(field.add("MathEval", 1), "F", f"{size} * max({size / 10:.12f}, {reach})")
field.setAsBackgroundMesh(1)
gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", 1 / size)
plate = modal.Plate()
basis = plate.basis

x, y = basis.global_coordinates()
a = 1.5 + 0.5 * np.sign((pattern(np.dstack([x, y])) * basis.dx).sum(1, keepdims=True))
K = BilinearForm(lambda u, v, _: a * dot(grad(u), grad(v))).assemble(basis)
source = 200 * np.sin(np.pi * x) * np.sin(5 * np.pi * y)
load = LinearForm(lambda v, _: source * v).assemble(basis)
free = basis.complement_dofs(basis.get_dofs())
rates, shapes = modal.modes(K[free][:, free], mass.assemble(basis)[free][:, free], load[free], 0, 12 + 4 * level)

t = at["t"][:, None]
response = (rates * np.sin(np.pi * t) + np.pi * (np.exp(-rates * t) - np.cos(np.pi * t))) / (rates**2 + np.pi**2)
points.write(u=(plate.probes(at["x"], at["y"])[:, free] @ shapes * response).sum(1))
