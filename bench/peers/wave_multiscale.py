"""wave-multiscale in Dedalus: Chebyshev-tau in x and y, and RK443. SBDF4 is unstable on the fast modes."""

import dedalus.public as d3
import numpy as np
from march import march
from points import read, write

LADDER = [(12, 1000), (14, 2000), (16, 4000), (18, 9000), (20, 20_000), (20, 40_000)]
level, points = read()
modes, steps = LADDER[level]

coords = d3.CartesianCoordinates("x", "y")
dist = d3.Distributor(coords, dtype=np.float64)
bases = [d3.Chebyshev(coord, modes, bounds=(0, 1)) for coord in coords.coords]
u, v, g = (dist.Field(bases=bases) for _ in range(3))
t = dist.Field()
x, y = dist.local_grids(*bases)
u["g"] = g["g"] = np.sin(np.pi * x) * np.sinh(np.pi * y) + np.sinh(3 * np.pi * x) * np.sin(2 * np.pi * y)
u_xx, u_yy = (d3.Differentiate(d3.Differentiate(u, coord), coord) for coord in coords.coords)


def lift(taus: list[d3.Field], basis: d3.Jacobi) -> d3.Field:
    return d3.Lift(taus[0], basis, -1) + d3.Lift(taus[1], basis, -2)


# Each side has a tau. Two sides give each corner's value, so four constants absorb the repeated conditions.
xlift, ylift = (basis.derivative_basis(2) for basis in bases)
xtaus, ytaus = ([dist.Field(bases=basis) for _ in range(2)] for basis in (ylift, xlift))
corners = [dist.Field() for _ in range(4)]

problem = d3.IVP([u, v, *xtaus, *ytaus, *corners], time=t, namespace=locals())
problem.add_equation("dt(u) - v = 0")
problem.add_equation("dt(v) - u_xx - 2*u_yy + 2*np.pi**2*u + lift(xtaus, xlift) + lift(ytaus, ylift) = 0")
swing = -np.pi * np.sin(np.pi * t)  # The frame is imposed on v = u_t, so that RK443 keeps its order.
for end in (0, 1):
    problem.add_equation((v(x=end) + lift(corners[2 * end :], bases[1]), g(x=end).evaluate() * swing))
    problem.add_equation((v(y=end), g(y=end).evaluate() * swing))
    problem.add_equation((xtaus[end](y=0), 0))
    problem.add_equation((xtaus[end](y=1), 0))
write(**march(problem.build_solver(d3.RK443), 100 / steps, points, u=u))
