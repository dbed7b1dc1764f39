package adapt_test

import (
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/systemtest"
)

const struckDrum = `
	shape = "ball(0, 0, 0.2)"
	domain = { x = [-0.2, 0.2], y = [-0.2, 0.2], t = [1, 1.01] }
	definitions.mode = "besselj(0, 2.404825557695773*sqrt(x^2 + y^2)/0.2)"
	equations = { pde = "u_tt = 200^2*laplacian(u)", start = "u = 0 at t = 1", blow = "u_t = mode at t = 1", rim = "u = 0 on boundary" }
	exact.u = "mode*sin(2404.825557695773*(t - 1))/2404.825557695773"`

func TestStepsFollowAWave(t *testing.T) {
	for name, text := range map[string]string{
		"a drum that is struck": struckDrum,
		"a damped and driven medium": `
			domain = { t = [0, 6], x = [0, 2], y = [-1, 0] }
			definitions = { c = "2 + x*y/2", g = "sin(2*x + y - 3*t)" }
			equations.pde = "u_tt + u_t/4 - d(c*u_x, x) - d(c*u_y, y) = d(d(g, t) + g/4, t) - d(c*d(g, x), x) - d(c*d(g, y), y)"
			equations.given = "u = g at t = 0 or x = 0 or x = 2"
			equations.moving = "u_t = d(g, t) at t = 0"
			equations.sides = "u_y = d(g, y) at y = -1 or y = 0"
			exact.u = "g"`,
	} {
		const tolerance = 2e-3
		p := systemtest.Parse(t, text)
		s := adapt.Solver{System: p.System, Tolerance: tolerance, MaxBytes: steppingBytes}
		if err := s.Solve(t.Context()); err != nil || s.Stepping == nil {
			t.Fatalf("%s ends with %v and %q", name, err, s.Halted)
		}
		if e, estimate := p.Error(s.Best.Model(p.System)), s.Best.Worst(); !(estimate < tolerance && e < estimate && e > estimate/100) {
			t.Errorf("%s: the error is %.1e, and its estimate %.1e", name, e, estimate)
		}
	}
}
