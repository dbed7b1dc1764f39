package adapt_test

import (
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/systemtest"
)

var problems = map[string]string{
	"a layer": `
		domain.x = [0, 3]
		equations = { pde = "1e-4*u_xx = u", left = "u = 1 at x = 0", right = "u = 0 at x = 3" }
		exact.u = "exp(-100*x)"`,
	"a corner": `
		domain = { x = [-1, 1], y = [0, 1] }
		definitions.g = "(x^2 + y^2)^0.75*sin(1.5*atan2(y, x))"
		equations = { pde = "laplacian(u) = 0", rim = "u = g on boundary" }
		exact.u = "g"`,
	"a source between all points": `
		domain.x = [0, 1]
		equations = { pde = "u_x = exp(-((x - 0.3137)/1e-6)^2)/(1e-6*sqrt(pi))", left = "u = 0 at x = 0" }
		exact.u = "(1 + erf((x - 0.3137)/1e-6))/2"`,
	"growth in time": `
		domain.t = [0, 40]
		equations = { ode = "u_t = u*(1 + sin(t))", start = "u = 1 at t = 0" }
		exact.u = "exp(t + 1 - cos(t))"`,
	"a nonlinear front": `
		domain = { x = [-1, 2], t = [0, 1] }
		definitions.g = "1 - tanh(5*(x - t))"
		equations = { pde = "u_t + u*u_x = 0.1*u_xx", edges = "u = g at t = 0 or x = -1 or x = 2" }
		exact.u = "g"`,
	"a wave": `
		periodic = ["x"]
		domain = { x = [0, 1], t = [0, 1] }
		equations = { pde = "u_t + 3*u_x = 0", start = "u = sin(2*pi*x) at t = 0" }
		exact.u = "sin(2*pi*(x - 3*t))"`,
}

func TestEveryStepKnowsItsError(t *testing.T) {
	const tolerance = 1e-7
	for name, text := range problems {
		p := systemtest.Parse(t, text)
		s := adapt.Solver{System: p.System, Tolerance: tolerance}
		s.Report = func(progress adapt.Progress) error {
			if !progress.Improved || s.Best.Errors == nil {
				return nil
			}
			// An estimate that is too large, as at the corner, only costs work, and has more room.
			if e := p.Error(s.Best.Model(p.System)); e > 1e-11 && e < 0.1 && (e > 10*s.Best.Worst() || e < s.Best.Worst()/20) {
				t.Errorf("%s, step %d: the error is %.1e, and its estimate %.1e", name, s.Steps, e, s.Best.Worst())
			}
			return nil
		}
		if err := s.Solve(t.Context()); err != nil || s.Best.Worst() > tolerance || !(p.Error(s.Best.Model(p.System)) < 3*tolerance) {
			t.Errorf("%s ends with %v, %q and an error of %.1e", name, err, s.Halted, p.Error(s.Result().Model(p.System)))
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	p := systemtest.Parse(t, problems["a corner"])
	s := adapt.Solver{System: p.System, MaxBytes: 10 << 20}
	if err := s.Solve(t.Context()); err != nil || s.Halted != adapt.NoMemory || !(s.Best.Worst() < 1e-2) {
		t.Errorf("it ends with %v, %q and an estimate of %.1e", err, s.Halted, s.Best.Worst())
	}
}

func TestFastTonesTakeFourierFeatures(t *testing.T) {
	p := systemtest.Parse(t, `
		domain = { x = [0, 2], t = [0, 1] }
		equations = { pde = "u_t = u_xx/777^2", edges = "u = exp(-t)*sin(777*x) at t = 0 or x = 0 or x = 2" }
		exact.u = "exp(-t)*sin(777*x)"`)
	s := adapt.Solver{System: p.System, Tolerance: 1e-10}
	if err := s.Solve(t.Context()); err != nil {
		t.Fatal(err)
	}
	// Polynomials would need 777 of them along x alone.
	if m := s.Best.Model(p.System); len(m.Parameters()) > 700 || !(p.Error(m) < 1e-10) {
		t.Errorf("%d coefficients give an error of %.1e", len(m.Parameters()), p.Error(m))
	}
}
