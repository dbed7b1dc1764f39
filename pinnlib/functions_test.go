package pinnlib

import (
	"math"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// closedModel has u = 4x - 1, and k, f and p each with one coefficient of 0.5. Only a and that of k are uncertain.
func closedModel(t *testing.T) *Model {
	p, err := ParseProblem(`
		periodic = ["y"]
		domain = { x = [0, 2], y = [0, 3] }
		equations.e = "u = a*k*f*p"
		guess.u = "4*x - 1"
		exact.k = "2*exp(cos(3*acos(x - 1))/2)/1.25"
		[unknowns]
		a = { start = 3, positive = true }
		k = { of = ["x"], start = 2, positive = true }
		f = { of = ["u"], start = 0, range = { u = [0, 2] } }
		p = { of = ["y"], start = -4 }`)
	if err != nil {
		t.Fatal(err)
	}
	c, err := prepare(p)
	if err != nil {
		t.Fatal(err)
	}
	s := c.system
	raw, n := s.Starts(), len(s.Unknowns)
	for _, f := range s.Functions {
		raw[f.Unknowns[3]] = 0.5
	}
	covariance, k := make([]float64, n*n), s.Functions[1].Unknowns[3]
	covariance[0], covariance[k], covariance[k*n], covariance[k*n+k] = 0.01, -0.01, -0.01, 0.04
	return &Model{compiled: c, solution: system.Formulas{Fields: s.Guess, Raw: raw}, covariance: covariance}
}

func TestUnknownFunctionsAgainstClosedForms(t *testing.T) {
	m := closedModel(t)
	const k, t3, z = "2*exp(cos(3*acos(x - 1))/2)", "cos(3*acos(x - 1))", "((u - 1)/1.2)"
	for got, want := range map[string]string{
		"k": k, "d(k, x, 3)": "d(" + k + ", x, 3)", "p": "-4 + 2*sin(4*pi*(y - 1.5)/3)",
		"f": "2*" + z + "^3 - 1.5*" + z, "d(f, x, 2)": "12*" + z + "*(4/1.2)^2",
		"stderr(a)": "0.3", "stderr(k)": "0.2*k*abs(" + t3 + ")",
		"stderr(a*k)": "a*k*sqrt(0.01 - 0.02*" + t3 + " + 0.04*" + t3 + "^2)",
	} {
		if miss, err := m.At(got+" - ("+want+")", 0.4, 1); err != nil || !(math.Abs(miss) < 1e-10) {
			t.Errorf("%s misses %s by %v; error %v", got, want, miss, err)
		}
	}
	if far, err := m.At("f", 2, 1); err != nil || math.Abs(far-0.5) > 1e-12 {
		t.Errorf("far beyond its range the law is %v, want its end value; error %v", far, err)
	}
	s, points := m.system, system.Product(Linspace(0, 2, 9), []float64{1})
	if got := s.FunctionErrors(m.solution, points); len(got) != 1 || math.Abs(got["k"]-0.25) > 1e-12 {
		t.Errorf("the errors are %v, want 0.25 for k", got)
	}
	if got := s.Excesses(m.solution, points); len(got) != 1 || got[0].Name != "f" || got[0].Low != -1 || got[0].High != 7 {
		t.Errorf("the excesses are %v", got)
	}
	curve := s.Functions[0].Curve.Eval(expr.Env{Columns: [][]float64{{1.6}}, Unknowns: s.Values(m.solution.RawUnknowns())})
	if math.Abs(curve[0]+0.5) > 1e-12 || len(s.Scalars()) != 1 {
		t.Errorf("the law's curve at 1.6 is %v, and the scalars are %v", curve, s.Scalars())
	}
}
