"""heat-longtime in Dedalus: Fourier in x, about whose ends the solution is odd, Chebyshev-tau in y, and SBDF4."""

import dedalus.public as d3
import numpy as np
from march import march
from points import read, write

LADDER = [(64, 8000), (96, 12_000), (128, 18_000), (192, 28_000)]  # Fewer steps are unstable.
level, points = read()
modes, steps = LADDER[level]

coords = d3.CartesianCoordinates("x", "y")
dist = d3.Distributor(coords, dtype=np.float64)
xbasis = d3.RealFourier(coords["x"], modes, bounds=(0, 1 / 2))  # One period of the start and the source.
ybasis = d3.Chebyshev(coords["y"], 2 * modes, bounds=(0, 1))
u, source = dist.Field(name="u", bases=(xbasis, ybasis)), dist.Field(bases=(xbasis, ybasis))
tau1, tau2, t = dist.Field(bases=xbasis), dist.Field(bases=xbasis), dist.Field()
x, y = dist.local_grids(xbasis, ybasis)
u["g"] = np.sin(4 * np.pi * x) * np.sin(3 * np.pi * y)
source["g"] = 5 * np.sin(4 * np.pi * x) * np.sin(2 * np.pi * y)
taus = d3.Lift(tau1, ybasis.derivative_basis(2), -1) + d3.Lift(tau2, ybasis.derivative_basis(2), -2)

problem = d3.IVP([u, tau1, tau2], time=t, namespace=locals())
problem.add_equation("dt(u) - 0.001*lap(u) + taus = np.sin(u*u)*source*(1 + 2*np.sin(np.pi/4*t))")
problem.add_equation("u(y=0) = 0")
problem.add_equation("u(y=1) = 0")
write(**march(problem.build_solver(d3.SBDF4), 100 / steps, points, u=u))
