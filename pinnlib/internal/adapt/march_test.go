package adapt_test

import (
	"errors"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/systemtest"
)

// factorings solves, and counts the attempts that had to factor a matrix.
func factorings(t *testing.T, s *adapt.Solver) (n int) {
	var spent float64
	s.Report = func(adapt.Progress) error {
		if s.Budget.Factoring > spent {
			n, spent = n+1, s.Budget.Factoring
		}
		return nil
	}
	if err := s.Solve(t.Context()); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestManyPeriodsOfAMembraneShareTheirFactors(t *testing.T) {
	p := systemtest.Parse(t, `
		domain = { x = [0, 2], y = [-1, 0.5], t = [0, 2.5] }
		definitions.g = "cos(0.6*x + 0.8*y)*cos(40*t)"
		equations = { pde = "u_tt = 1600*laplacian(u)", rim = "u = g at t = 0", rest = "u_t = 0 at t = 0", frame = "u = g on boundary" }
		exact.u = "g"`)
	s := adapt.Solver{System: p.System, Tolerance: 1e-4}
	n := factorings(t, &s)
	if e := p.Error(s.Best.Model(p.System)); n > 6 || s.Steps > 1 || len(s.Best.Windows) < 20 || !(e < 2*s.Best.Worst() && e < 1e-4) {
		t.Errorf("%d passes factor %d times for %d windows: an error of %.1e, estimated at %.1e", s.Steps, n, len(s.Best.Windows), e, s.Best.Worst())
	}
}

const ballInTime = `
	shape = "ball(1, 0, 2, 1.5)"
	domain = { x = [-0.5, 2.5], y = [-1.5, 1.5], z = [0.5, 3.5], t = [0, 110] }
	definitions.g = "300 + cos(0.03*t)*sin(0.4*x + 0.3*y)*exp(0.5*z)"
	equations = { pde = "u_t = 0.01*laplacian(u) + d(g, t)", start = "u = g at t = 0", rim = "u = g on boundary" }
	exact.u = "g"`

// The answer includes its correction, and so is well within its estimate.
func TestAPassThatIsShortOfMemoryReachesItsEnd(t *testing.T) {
	p := systemtest.Parse(t, ballInTime)
	s := adapt.Solver{System: p.System, Tolerance: 1e-5, MaxBytes: 40 << 20}
	n := factorings(t, &s)
	e := p.Error(s.Result().Model(p.System))
	if s.Halted != adapt.NoMemory || !(s.Best.Worst() < 1e-3) || !(e < s.Best.Worst()/5) {
		t.Errorf("it ends with %q and an error of %.1e, estimated at %.1e", s.Halted, e, s.Best.Worst())
	}
	if windows := len(s.Best.Windows); n >= windows {
		t.Errorf("%d windows at random points are factored %d times", windows, n)
	}
}

func TestAFirstPassThatIsOverdueEndsOnItsTree(t *testing.T) {
	p := systemtest.Parse(t, problems["a nonlinear front"])
	s := adapt.Solver{System: p.System, MaxSteps: 1}
	s.Budget.Work = 1e13
	if err := s.Solve(t.Context()); !errors.Is(err, adapt.ErrLimit) {
		t.Fatal(err)
	}
	e := p.Error(s.Best.Model(p.System))
	if e < 1e-3 || !(e < 5*s.Best.Worst() && s.Best.Worst() < 5*e) {
		t.Errorf("the error is %.1e, and its estimate %.1e", e, s.Best.Worst())
	}
}

// A start that jumps asks for ever shorter first windows. That takes long, so the test asks for one outright.
func TestTheShortestWindowKeepsItsInitialCondition(t *testing.T) {
	p := systemtest.Parse(t, problems["growth in time"])
	s := adapt.Solver{System: p.System, Tolerance: 1e-3}
	var first float64
	s.Report = func(adapt.Progress) error {
		if len(s.Pass.Windows) == 0 {
			s.Pass.Length = 1e-15
		} else if first == 0 {
			first = s.Pass.Windows[0].Box.High[0]
		}
		return nil
	}
	err := s.Solve(t.Context())
	if e := p.Error(s.Result().Model(p.System)); err != nil || !(0 < first && first < 1e-9 && e < 3e-3) {
		t.Errorf("after a first window of %.1e it ends with %v, %q and an error of %.1e", first, err, s.Halted, e)
	}
}
