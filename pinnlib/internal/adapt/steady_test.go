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

// Four squares of two materials meet at the origin, where the solution goes as r^0.39 (Kellogg, 1974).
func TestRingsOfPatchesResolveACrossingOfMaterials(t *testing.T) {
	p := systemtest.Parse(t, `
		domain = { x = [-2, 3], y = [-1, 2] }
		constants.alpha = "4/pi*atan(1/sqrt(10))"
		[definitions]
		a = "if(x > 0, if(y > 0, 10, 1), if(y > 0, 1, 10))"
		angle = "alpha*(atan2(abs(y), abs(x)) - pi/4)"
		ratio = "1/tan(alpha*pi/4)"
		g = "(x^2 + y^2)^(alpha/2)*if(x > 0, if(y > 0, cos(angle), -ratio*sin(angle)), if(y > 0, ratio*sin(angle), -cos(angle)))"
		[equations]
		pde = "d(a*u_x, x) + d(a*u_y, y) = 0"
		rim = "u = g on boundary"
		[exact]
		u = "g"`)
	s := adapt.Solver{System: p.System, Tolerance: 1e-3, MaxSteps: 5}
	if err := s.Solve(t.Context()); err != nil || !(p.Error(s.Best.Model(p.System)) < 1e-3) {
		t.Errorf("it ends with %v, an error of %.1e and an estimate of %.1e", err, p.Error(s.Best.Model(p.System)), s.Best.Worst())
	}
}

// The normals of the large hole's arc outweigh those of the small hole, which cancel.
func TestASmallHoleBesideALargeOneGetsItsPatches(t *testing.T) {
	p := systemtest.Parse(t, `
		shape = "not (ball(0.5, -1.9, 2) or ball(0.31, 0.62, 0.05))"
		domain = { x = [0, 1], y = [0, 1] }
		definitions.g = "log((x - 0.31)^2 + (y - 0.62)^2)"
		equations = { pde = "laplacian(u) = 0", rim = "u = g on boundary" }
		exact.u = "g"`)
	s := adapt.Solver{System: p.System, Tolerance: 0.1, MaxSteps: 1}
	if err := s.Solve(t.Context()); err != nil || !(p.Error(s.Best.Model(p.System)) < 0.03) {
		t.Errorf("the first step ends with %v and an error of %.1e", err, p.Error(s.Best.Model(p.System)))
	}
}

// The outlet gives the pressure and straightens a flow that is still spreading.
func TestAPressureOutletConverges(t *testing.T) {
	p := systemtest.Parse(t, `
		fields = ["u", "v", "p"]
		domain = { x = [0, 0.02], y = [0, 0.01] }
		[equations]
		along = "1000*(u*u_x + v*u_y) + p_x = 1e-3*laplacian(u)"
		across = "1000*(u*v_x + v*v_y) + p_y = 1e-3*laplacian(v)"
		mass = "u_x + v_y = 0"
		inlet = "u = 0.02*sin(100*pi*y)^2*y/0.01 at x = 0"
		stick_u = "u = 0 at y = 0 or y = 0.01"
		stick_v = "v = 0 on boundary"
		outlet = "p = 0 at x = 0.02"`)
	s := adapt.Solver{System: p.System, Tolerance: 1e-5, MaxSteps: 7}
	if err := s.Solve(t.Context()); err != nil {
		t.Errorf("it ends with %v and an estimate of %.1e", err, s.Best.Worst())
	}
}
