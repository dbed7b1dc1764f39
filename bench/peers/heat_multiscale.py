"""heat-multiscale in Dedalus: a double Fourier series of the odd extension, and SBDF4."""

import dedalus.public as d3
import numpy as np
from march import march
from points import read, write

level, points = read()
steps = 40 * 2**level

coords = d3.CartesianCoordinates("x", "y")
dist = d3.Distributor(coords, dtype=np.float64)
bases = d3.RealFourier(coords["x"], 32, bounds=(0, 1)), d3.RealFourier(coords["y"], 8, bounds=(-1, 1))
u = dist.Field(name="u", bases=bases)
x, y = dist.local_grids(*bases)
u["g"] = np.sin(20 * np.pi * x) * np.sin(np.pi * y)
u_xx, u_yy = (d3.Differentiate(d3.Differentiate(u, coord), coord) for coord in coords.coords)

problem = d3.IVP([u], namespace=locals())
problem.add_equation("dt(u) - u_xx/(500*np.pi)**2 - u_yy/np.pi**2 = 0")
write(**march(problem.build_solver(d3.SBDF4), 5 / steps, points, u=u))
