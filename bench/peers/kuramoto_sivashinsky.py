"""kuramoto-sivashinsky in Dedalus: a Fourier series and SBDF4."""

import dedalus.public as d3
import numpy as np
from march import march
from points import read, write

LADDER = [(160, 1000), (256, 3000), (256, 6000), (320, 16_000), (384, 40_000)]  # Finer steps only add rounding.
level, points = read()
modes, steps = LADDER[level]

alpha, beta, gamma = 100 / 16, 100 / 16**2, 100 / 16**4
coord = d3.Coordinate("x")
dist = d3.Distributor(coord, dtype=np.float64)
basis = d3.RealFourier(coord, modes, bounds=(0, 2 * np.pi), dealias=3 / 2)
u = dist.Field(name="u", bases=basis)
x = dist.local_grid(basis)
u["g"] = np.cos(x) * (1 + np.sin(x))

problem = d3.IVP([u], namespace=locals() | {"dx": lambda f: d3.Differentiate(f, coord)})
problem.add_equation("dt(u) + beta*dx(dx(u)) + gamma*dx(dx(dx(dx(u)))) = -alpha/2*dx(u*u)")
write(**march(problem.build_solver(d3.SBDF4), 1 / steps, points, u=u))
