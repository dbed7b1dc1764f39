package adapt_test

import (
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/systemtest"
)

// The sine's argument jumps, but is no wave.
func TestAFunctionOfAStepNeedsNoPatchesOfItsOwn(t *testing.T) {
	p := systemtest.Parse(t, `
		domain = { x = [0, 3], y = [0, 2] }
		definitions = { a = "2 + sin(if(x < 1, 5, 500))", left = "2 + sin(5)", right = "2 + sin(500)" }
		equations = { pde = "d(a*u_x, x) + d(a*u_y, y) = 0", inlet = "a*u_x = 1 at x = 3", wall = "u = 0 at x = 0", sides = "u_y = 0 at y = 0 or y = 2" }
		exact.u = "if(x < 1, x/left, 1/left + (x - 1)/right)"`)
	s := adapt.Solver{System: p.System, Tolerance: 1e-10, MaxBytes: 20 << 20}
	if err := s.Solve(t.Context()); err != nil || s.Halted != "" || !(p.Error(s.Result().Model(p.System)) < 1e-10) {
		t.Errorf("it ends with %v, %q and an error of %.1e", err, s.Halted, p.Error(s.Result().Model(p.System)))
	}
}
