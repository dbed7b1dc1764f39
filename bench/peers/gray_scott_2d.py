"""gray-scott-2d in Dedalus: a double Fourier series and SBDF4."""

import dedalus.public as d3
import numpy as np
from march import march
from points import read, write

LADDER = [(128, 400), (192, 500), (256, 800), (384, 1200), (512, 2000), (768, 3200)]
level, points = read()
modes, steps = LADDER[level]

feed, decay = 0.04, 0.1
coords = d3.CartesianCoordinates("x", "y")
dist = d3.Distributor(coords, dtype=np.float64)
bases = [d3.RealFourier(coords[axis], modes, bounds=(-1, 1)) for axis in "xy"]
u, v = dist.Field(name="u", bases=bases), dist.Field(name="v", bases=bases)
x, y = dist.local_grids(*bases)
u["g"] = 1 - np.exp(-80 * ((x + 0.05) ** 2 + (y + 0.02) ** 2))
v["g"] = np.exp(-80 * ((x - 0.05) ** 2 + (y - 0.02) ** 2))
reaction = u * v * v

problem = d3.IVP([u, v], namespace=locals())
problem.add_equation("dt(u) - 1e-5*lap(u) + feed*u = feed - reaction")
problem.add_equation("dt(v) - 5e-6*lap(v) + decay*v = reaction")
write(**march(problem.build_solver(d3.SBDF4), 200 / steps, points, u=u, v=v))
