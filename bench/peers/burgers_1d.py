"""burgers-1d in Dedalus: a Fourier series and SBDF4. The solution is odd and periodic, so it vanishes at the ends."""

import dedalus.public as d3
import numpy as np
from march import march
from points import read, write

LADDER = [(384, 1000), (512, 1200), (896, 2400), (1280, 2400), (1792, 4000)]
level, points = read()
modes, steps = LADDER[level]

nu = 0.01 / np.pi
coord = d3.Coordinate("x")
dist = d3.Distributor(coord, dtype=np.float64)
basis = d3.RealFourier(coord, modes, bounds=(-1, 1), dealias=3 / 2)
u = dist.Field(name="u", bases=basis)
u["g"] = -np.sin(np.pi * dist.local_grid(basis))

problem = d3.IVP([u], namespace=locals() | {"dx": lambda f: d3.Differentiate(f, coord)})
problem.add_equation("dt(u) - nu*dx(dx(u)) = -dx(u*u)/2")
write(**march(problem.build_solver(d3.SBDF4), 1 / steps, points, u=u))
