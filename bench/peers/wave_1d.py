"""wave-1d in Dedalus: a Fourier series of the odd extension, and SBDF4."""

import dedalus.public as d3
import numpy as np
from march import march
from points import read, write

level, points = read()
modes, steps = 16, 240 * 2**level

coord = d3.Coordinate("x")
dist = d3.Distributor(coord, dtype=np.float64)
basis = d3.RealFourier(coord, modes, bounds=(-1, 1))
u, v = dist.Field(name="u", bases=basis), dist.Field(name="v", bases=basis)
x = dist.local_grid(basis)
u["g"] = np.sin(np.pi * x) + 0.5 * np.sin(4 * np.pi * x)

problem = d3.IVP([u, v], namespace=locals() | {"dx": lambda f: d3.Differentiate(f, coord)})
problem.add_equation("dt(u) - v = 0")
problem.add_equation("dt(v) - 4*dx(dx(u)) = 0")
write(**march(problem.build_solver(d3.SBDF4), 1 / steps, points, u=u))
