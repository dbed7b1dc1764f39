package fourier_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/estimate"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/systemtest"
)

var errHandedOver = errors.New("the patches have taken over")

// solve runs the automatic path for as long as it marches harmonics, and calls each with every new answer.
func solve(t *testing.T, p systemtest.Problem, tolerance float64, each func(*adapt.Answer)) (*adapt.Solver, error) {
	s := &adapt.Solver{System: p.System, Tolerance: tolerance}
	s.Report = func(progress adapt.Progress) error {
		if s.Periodic == nil || s.Periodic.Over {
			return errHandedOver
		}
		if progress.Improved && each != nil {
			each(s.Best)
		}
		return nil
	}
	return s, s.Solve(t.Context())
}

// onCircle is a problem in u on x from 0 to 2π.
func onCircle(t *testing.T, equation, start string, end float64, exact string) systemtest.Problem {
	return systemtest.Parse(t, fmt.Sprintf(`
		periodic = ["x"]
		domain = { x = [0, "2*pi"], t = [0, %v] }
		equations = { pde = %q, start = "u = %s at t = 0" }
		exact.u = %q`, end, equation, start, exact))
}

func TestEveryPassKnowsItsError(t *testing.T) {
	const tolerance = 1e-6
	for name, text := range solvable {
		p := systemtest.Parse(t, text)
		s, err := solve(t, p, tolerance, func(a *adapt.Answer) {
			if e := p.Error(a.Model(p.System)); !(e < 2*a.Errors[0] && e > a.Errors[0]/5) && max(e, a.Errors[0]) > 1e-10 {
				t.Errorf("%s, step %d: the error is %.1e, and its estimate %.1e", name, a.Step, e, a.Errors[0])
			}
		})
		if err != nil || s.Best.Worst() > tolerance {
			t.Errorf("%s ends with %v, %q and an estimate of %.1e", name, err, s.Halted, s.Best.Worst())
		}
	}
}

func TestTheCorrectionRemovesMostOfTheError(t *testing.T) {
	p := systemtest.Parse(t, solvable["a soliton of Korteweg and de Vries"])
	s, err := solve(t, p, 1e-3, nil)
	if before, after := p.Error(s.Best.Model(p.System)), p.Error(estimate.TruthOf(p.System, s.Best)); err != nil || !(after < before/2) {
		t.Errorf("it ends with %v, and the correction takes the error from %.1e to %.1e", err, before, after)
	}
}

func TestOneCellIsSolvedUnlessThatHidesAnInstability(t *testing.T) {
	stable := onCircle(t, "u_t = u_xx/25 + u/2", "sin(5*x)", 1, "sin(5*x)*exp(-t/2)")
	if s, err := solve(t, stable, 1e-9, nil); err != nil || s.Periodic.Period.Copies[2] != 5 || !(stable.Error(s.Best.Model(stable.System)) < 1e-9) {
		t.Errorf("the stable problem ends with %v and %+v", err, s.Periodic)
	}
	// Here the mean grows by exp(36), and so would any rounding of it.
	unstable := onCircle(t, "u_t = u_xx + 9*u", "sin(3*x)", 4, "sin(3*x)")
	s, err := solve(t, unstable, 1e-5, nil)
	if until := s.Best.Until(unstable.System, 1e-5); err != nil || s.Halted != adapt.Stalled || s.Best.Worst() < 1e-5 || until < 1 || until > 3.5 {
		t.Errorf("the unstable problem ends with %v, %q, an estimate of %.1e, and is reliable until %v", err, s.Halted, s.Best.Worst(), until)
	}
}

// Only the harmonics near 40 grow. The start has them at 1e-17, below rounding, and they come to dominate.
func TestGrowthBeyondTheGridIsNoticed(t *testing.T) {
	p := onCircle(t, "u_t = 40*u - 400*(u + u_xx/800 + u_xxxx/1600^2)", "cos(x) + 1e-17*cos(41*x)", 1, "0")
	if s, _ := solve(t, p, 1e-3, nil); s.Best.Worst() < 1e-3 {
		t.Errorf("the estimate is %.1e", s.Best.Worst())
	}
}

func TestPatchesTakeOver(t *testing.T) {
	for name, p := range map[string]systemtest.Problem{
		"a start that is not periodic": onCircle(t, "u_t = u_xx", "x", 1, "0"),
		"a start with a kink":          onCircle(t, "u_t = u_xx", "x*(2*pi - x)", 1, "0"),
		"a coefficient that switches":  onCircle(t, "u_t = if(t < 0.5, 1, 2)*u_xx", "sin(x)", 1, "0"),
		"a rate that is implicit":      onCircle(t, "u_t - u_xxt = u_x", "sin(x)", 1, "0"),
		"a blow-up":                    onCircle(t, "u_t = u^2", "1", 2, "0"),
		"diffusion backwards":          onCircle(t, "u_t = -u_xx", "sin(x)", 1, "0"),
	} {
		if s, err := solve(t, p, 1e-3, nil); !errors.Is(err, errHandedOver) || s.Best != nil && !s.Best.Windows[0].IsPolynomial() {
			t.Errorf("%s ends with %v and an estimate of %.1e", name, err, s.Best.Worst())
		}
	}
}

// The model holds one of 150 periods, which a rule for the whole axis would miss.
func TestASavedModelGivesItsOutputs(t *testing.T) {
	p, err := pinnlib.ParseProblem(`
		periodic = ["x"]
		domain = { x = [0, 300], t = [0, 1] }
		equations = { pde = "u_t + u_x = 0", start = "u = 1/(2 + sin(pi*x)) at t = 0" }
		training.tolerance = 1e-9`)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if r, err := pinnlib.Solve(t.Context(), p, pinnlib.Options{Dir: dir, Backend: "go"}); err != nil || !r.Converged {
		t.Fatal(r, err)
	}
	m, err := pinnlib.LoadModel(dir, "go")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := m.Output("integral(u at t = 0.7)"); err != nil || math.Abs(got*math.Sqrt(3)/300-1) > 1e-9 {
		t.Errorf("the integral is %v, with %v", got, err)
	}
}
