package fourier_test

// solvable are of the package's kind, with closed forms.
var solvable = map[string]string{
	"transport": `
		periodic = ["x"]
		domain = { x = [-1, 3], t = [0, 1] }
		equations = { pde = "u_t + 32*u_x = 0", start = "u = 1/(2 + sin(pi*x/2)) at t = 0" }
		exact.u = "1/(2 + sin(pi*(x - 32*t)/2))"`,
	"a viscous shock, by Cole and Hopf, in millimetres and microseconds": `
		periodic = ["x"]
		domain = { x = [0.002, 0.005], t = [0, 1e-5] }
		constants = { nu = 0.01, k = "2*pi/0.003" }
		definitions = { f = "exp(-nu*k^2*t)", g = "300 + 2*nu*k*f*sin(k*(x - 300*t))/(1.1 + f*cos(k*(x - 300*t)))" }
		equations = { pde = "u_t + d(u^2/2, x) = nu*u_xx", start = "u = g at t = 0" }
		exact.u = "g"`,
	"a soliton of Korteweg and de Vries": `
		periodic = ["x"]
		domain = { t = [0, 0.5], x = [-20, 20] }
		equations = { pde = "u_t + 6*u*u_x + u_xxx = 0", start = "u = 2/cosh(x + 1)^2 at t = 0" }
		exact.u = "2/cosh(x + 1 - 4*t)^2"`,
	"Schrödinger's soliton, whose parts are coupled": `
		fields = ["p", "q"]
		periodic = ["x"]
		domain = { x = [-30, 30], t = [0, 2] }
		exact.p = "cos(t/2)/cosh(x)"
		[equations]
		real = "p_t + q_xx/2 + (p^2 + q^2)*q = 0"
		imaginary = "q_t - p_xx/2 - (p^2 + q^2)*p = 0"
		p0 = "p = 1/cosh(x) at t = 0"
		q0 = "q = 0 at t = 0"`,
	"sound on top of the atmosphere, in seconds since 1970": `
		periodic = ["x"]
		domain = { x = [0, 700], t = [1.7e9, 1700000004] }
		exact.u = "101325 + 20*sin(3*pi*x/350)*cos(3*pi*343*(t - 1.7e9)/350)"
		[equations]
		pde = "u_tt = 343^2*u_xx"
		start = "u = 101325 + 20*sin(3*pi*x/350) at t = 1.7e9"
		rest = "u_t = 0 at t = 1.7e9"`,
	"a varying capacity, and a source that starts from nothing": `
		periodic = ["x"]
		domain = { x = [0, "2*pi"], t = [0, 2] }
		definitions = { g = "t^5*exp(sin(x + t))", c = "20 + 10*cos(x)" }
		equations = { pde = "c*u_t - u_xx = c*d(g, t) - d(g, x, 2)", start = "u = 0 at t = 0" }
		exact.u = "g"`,
	"a flash between all steps": `
		periodic = ["x"]
		domain = { x = [0, 1], t = [0, 1] }
		definitions.g = "cos(2*pi*x) + sin(4*pi*x)*erf((t - 0.6137)/1e-5)"
		equations = { pde = "u_t = d(g, t)", start = "u = g at t = 0" }
		exact.u = "g"`,
	"a spike between all points": `
		periodic = ["x"]
		domain = { x = [0, 1], t = [0, 1e-2] }
		definitions = { w = "4e-6 + 4e-3*t", g = "cos(2*pi*x)*exp(-4e-3*pi^2*t) + 2e-3*exp(-(x - 0.4137)^2/w)/sqrt(w)" }
		equations = { pde = "u_t = 1e-3*u_xx", start = "u = g at t = 0" }
		exact.u = "g"`,
	"harmonics that are far apart": `
		periodic = ["x"]
		domain = { x = [0, "2*pi"], t = [0, 1] }
		definitions.g = "sin(20*x) + 1e-3*cos(x)"
		equations = { pde = "u_t = -u^3", start = "u = g at t = 0" }
		exact.u = "g/sqrt(1 + 2*t*g^2)"`,
	"Taylor and Green's vortices, which repeat, in a wind": `
		periodic = ["x", "y"]
		domain = { x = [0, 2], t = [0, 1], y = [-1, 2] }
		definitions.g = "sin(2*pi*(x - t))*cos(2*pi*(y + t/3))*exp(-0.08*pi^2*t)"
		equations = { pde = "u_t + (1 + d(g, y)/20)*u_x - (1/3 + d(g, x)/20)*u_y = 0.01*laplacian(u)", start = "u = g at t = 0" }
		exact.u = "g"`,
	"three axes": `
		periodic = ["x", "y", "z"]
		domain = { x = [0, 1], y = [0, 2], z = [0, 3], t = [0, 0.05] }
		definitions.g = "sin(2*pi*(x - y/2 + z/3 - t))*exp(-49*pi^2*t/9) + cos(pi*(y + 2*t))*exp(-pi^2*t)"
		equations = { pde = "u_t - 2*u_y = laplacian(u)", start = "u = g at t = 0" }
		exact.u = "g"`,
}
