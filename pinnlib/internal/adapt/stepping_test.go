package adapt_test

import (
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/systemtest"
)

// steppingBytes leaves room for the snapshots of these problems, and for no window.
const steppingBytes = 4 << 20

const warmedDisc = `
	shape = "ball(0, 0, 3)"
	domain = { x = [-3, 3], y = [-3, 3], t = [100, 104] }
	definitions.g = "300 + exp(-x/2)*cos(t - x/2) + exp(-y)*sin(4*t - y)"
	equations = { pde = "u_t = 2*laplacian(u)", start = "u = g at t = 100", rim = "u = g on boundary" }
	exact.u = "g"`

var stepped = map[string]string{
	"a disc": warmedDisc,
	"vortices with a pressure": `
		fields = ["u", "v", "p"]
		domain = { t = [0, 2], x = [0, 2], y = [0, 1] }
		definitions = { a = "1 + cos(x - t)*sin(y)*exp(-t/5)", b = "-sin(x - t)*cos(y)*exp(-t/5)" }
		exact.u = "a"
		[equations]
		along = "u_t + u*u_x + v*u_y + p_x = 0.1*laplacian(u)"
		across = "v_t + u*v_x + v*v_y + p_y = 0.1*laplacian(v)"
		mass = "u_x + v_y = 0"
		given_u = "u = a at t = 0 or x = 0 or y = 0 or y = 1"
		given_v = "v = b at t = 0 or on boundary"
		outlet = "p = -(cos(2*(x - t)) + cos(2*y))*exp(-2*t/5)/4 at x = 2"`,
	"two materials under a heater that is switched off": `
		domain = { x = [-2e-3, 1e-3], y = [0, 2e-3], t = [0, 30] }
		definitions.k = "if(x < 0, 4e-7, 1e-7)"
		definitions.shape = "if(x < 0, 2*cos(500*x) + sin(500*x), 2*cos(1000*x) + 2*sin(1000*x))*sin(1000*y)"
		definitions.g = "shape*if(t < 11, 1 - exp(-t/10), (1 - exp(-1.1))*exp((11 - t)/10))"
		equations.pde = "u_t = d(k*u_x, x) + if(t < 11, shape/10, 0)"
		equations.given = "u = g at t = 0 or x = -2e-3 or x = 1e-3"
		exact.u = "g"`,
}

func TestStepsKnowTheirError(t *testing.T) {
	const tolerance = 1e-4
	for name, text := range stepped {
		p := systemtest.Parse(t, text)
		s := adapt.Solver{System: p.System, Tolerance: tolerance, MaxBytes: steppingBytes}
		s.Report = func(progress adapt.Progress) error {
			// The estimate is that of the plain space, and the answer is the rich one's.
			if progress.Improved {
				if e := p.Error(s.Best.Model(p.System)); !(e < s.Best.Errors[0] && e > s.Best.Errors[0]/100) {
					t.Errorf("%s, step %d: the error is %.1e, and its estimate %.1e", name, s.Steps, e, s.Best.Errors[0])
				}
			}
			return nil
		}
		if err := s.Solve(t.Context()); err != nil || s.Stepping == nil || s.Best.Worst() > tolerance || s.Best.Unmet > tolerance {
			t.Errorf("%s ends with %v, %q, steps %v and an estimate of %.1e", name, err, s.Halted, s.Stepping != nil, s.Best.Worst())
		}
	}
}

func TestStepsPassNoIllPosedProblem(t *testing.T) {
	const plate = `
		domain = { x = [0, 1], y = [0, 1], t = [0, 1] }
		equations = { pde = "u_t = laplacian(u)", given = "u = exp(x + t) at t = 0 or y = 0 or y = 1 or x = 0", END }`
	for name, end := range map[string]string{
		"an edge with no condition": `more = "u = exp(t) at x = 0"`,
		"an edge with two":          `held = "u = exp(1 + t) at x = 1", insulated = "u_x = 0 at x = 1"`,
	} {
		s := adapt.Solver{System: systemtest.Parse(t, strings.Replace(plate, "END", end, 1)).System, Tolerance: 1e-3, MaxSteps: 2, MaxBytes: steppingBytes / 2}
		_ = s.Solve(t.Context()) // It may end at its limit.
		if a := s.Result(); max(a.Worst(), a.Unmet) < 1e-3 && a.Free == nil {
			t.Errorf("%s: the estimate is %.1e", name, a.Worst())
		}
	}
}
