package system

import (
	"math"
	"slices"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// sheet is a system of one equation for u and v on x, y and t. k jumps from 10 to 1 at x = 0.4.
func sheet(t *testing.T, equation string) (*System, *expr.Scope) {
	t.Helper()
	scope := &expr.Scope{Axes: []string{"x", "y", "t"}, Fields: []string{"u", "v"}}
	scope.Define("k", expr.Definition, "k", func() (*expr.Expr, error) { return scope.ParseStated("if(x < 0.4, 10, 1)") })
	s := &System{Axes: []Axis{{Name: "x", Max: 1}, {Name: "y", Max: 2}, {Name: "t", Max: 1}}, Fields: scope.Fields}
	s.Domain = DomainOf(s.Axes, nil)
	scope.Integrate = func(in *expr.Integral) (*expr.Expr, error) {
		s.SetRule(in)
		return in.Leaf(), nil
	}
	e, err := scope.ParseEquation(equation)
	if err != nil {
		t.Fatal(err)
	}
	s.Add("pde", e.Stated, Everywhere)
	return s, scope
}

func parse(t *testing.T, scope *expr.Scope, texts ...string) (exprs []*expr.Expr) {
	t.Helper()
	for _, text := range texts {
		e, err := scope.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		exprs = append(exprs, e)
	}
	return exprs
}

func TestJoinsAreTheFluxesAlongTheNormal(t *testing.T) {
	for equation, want := range map[string][]string{
		"d(k*u_x, x) + d(k*u_y, y) = 0":                       {"k*u_n"},
		"u_t = k*laplacian(u)":                                {"u_n"},
		"k*u_xx + u_yy = v_xx":                                {"u_n", "v_x*n_x"},
		"u_t + d(u^2/2, x) = k*u_xx":                          {"u_x*n_x"},
		"k*(d(x*k*u_x, x)/x + 2*d(k*u_y, y)) = 0":             {"k*u_x*n_x + 2*k*u_y*n_y"},
		"d(k*u_x, x) + u_yy = 0":                              {"k*u_x*n_x + u_y*n_y"},
		"k*u_tt = d(k*u_x, x)":                                {"0.48*u_t - k*u_x*n_x"},
		"d(k*u_xx, x, 2) = 1":                                 {"k*u_xxx*n_x", "k*u_xx*n_x", "u_x*n_x"},
		"u_xxxx = k":                                          {"u_xxx*n_x^3", "u_xx*n_x^2", "u_x*n_x"},
		"laplacian(k*laplacian(u)) = 1":                       {"k*d(laplacian(u), n)", "k*laplacian(u)*(n_x^2 + n_y^2)", "u_n"},
		"u_xx = d(k, x)":                                      {"(u_x - k)*n_x"},
		"d(k*u, x) = k*u_xx":                                  {"k*(u - u_x)*n_x"},
		"if(x < 0.4, d(2*u_x, x), d(3*u_x, x)) = 0":           {"if(x < 0.4, 2, 3)*u_x*n_x"},
		"d((5.5 + 4.5*(x - 0.4)/abs(x - 0.4))*u_x, x) = 0":    {"10/k*u_x*n_x"},
		"d(k*(u_x + v_y), x) + d(k*(u_y + v_x)/2, y) = u*v_x": {"k*(u_x + v_y)*n_x + k*(u_y + v_x)/2*n_y"},
	} {
		s, scope := sheet(t, equation)
		if surfaces := s.Surfaces(); len(surfaces) != 1 || s.Unjoinable() != "" {
			t.Errorf("%s: %d surfaces, unjoinable %q", equation, len(surfaces), s.Unjoinable())
		}
		joins, wanted := s.Joins(), parse(t, scope, append([]string{"u", "v"}, want...)...)
		if len(joins) != len(wanted) {
			t.Errorf("%s: %d joins, want %d", equation, len(joins), len(wanted))
			continue
		}
		u := Formulas{Fields: parse(t, scope, "exp(0.7*x + 1.3*y - 0.4*t)", "sin(x + 2*y)")}
		points := Points{{0.3, 0.5}, {1, 1.1}, {0.2, 0.2}, {0.6, 0.6}, {0.64, 0.64}, {0.48, 0.48}}
		for i, join := range joins {
			env := s.Env(u, points, join, wanted[i])
			if got, want := join.Eval(env), wanted[i].Eval(env); !slices.EqualFunc(got, want, near(1e-13)) {
				t.Errorf("%s: join %d is %v, want %v", equation, i, got, want)
			}
		}
	}
}

func near(tolerance float64) func(a, b float64) bool {
	return func(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(b) }
}

func TestUnjoinable(t *testing.T) {
	for equation, want := range map[string]bool{
		"u_t + d(k*u, x) = 0": true, "u_t = d(k, x)": true, "laplacian(k*u) = 0": true, "k*u_xx + d(k, x)*u_x = 0": true,
		"u_t + k*u_x = 0": false, "u_t + d(abs(x - 0.4)*u, x) = 0": false, "u_xx = d(k, x)*u": false,
	} {
		if s, _ := sheet(t, equation); (s.Unjoinable() != "") != want {
			t.Errorf("%s: want unjoinable = %v", equation, want)
		}
	}
}

func TestJumpMisfitTellsAKinkFromAStraightLine(t *testing.T) {
	s, scope := sheet(t, "d(k*u_x, x) = 0")
	for text, want := range map[string]float64{"x": 0.9, "if(x < 0.4, x, 10*x - 3.6)": 0, "(x - 0.4)^2": 0} {
		u := Formulas{Fields: parse(t, scope, text)}
		_, got := s.JumpMisfit(u, Sizes{{}: 0.1})
		if math.Abs(got-want) > 1e-7 {
			t.Errorf("u = %s: misfit %v, want %v", text, got, want)
		}
	}
}

type inCells struct {
	Formulas
	cells []region.Box
}

func (u inCells) Cells() []region.Box { return u.cells }

// The solution jumps between its cells, where no rule of the integrand's own would look.
func TestIntegralsGoCellByCell(t *testing.T) {
	s, scope := sheet(t, "u = 0")
	box := func(x0, x1, t0, t1 float64) region.Box {
		return region.Box{Low: []float64{x0, 0, t0}, High: []float64{x1, 2, t1}}
	}
	u := inCells{
		Formulas{Fields: parse(t, scope, "if(x < 0.3, t*sin(40*y), 1)")},
		[]region.Box{box(0, 0.3, 0, 0.5), box(0.3, 1, 0, 0.5), box(0, 0.3, 0.5, 1), box(0.3, 1, 0.5, 1)},
	}
	wave := (1 - math.Cos(80)) / 40
	for text, want := range map[string]float64{
		"integral(u at t = 0.5)":                     0.15*wave + 1.4,
		"integral(k*u at t = 1)":                     3*wave + 2 + 1.2,
		"integral(u*n_x on boundary and t = 1)":      2 - wave,
		"integral(u at x = 0.1 and y = 1 and t = 1)": math.Sin(40),
	} {
		if got := s.Value(u, parse(t, scope, text)[0]); !near(1e-12)(got, want) {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestIntegralsFollowTime(t *testing.T) {
	s, scope := sheet(t, "d(integral(u), t) = 2*integral(u)")
	u := Formulas{Fields: parse(t, scope, "x*exp(2*t)")}
	e := parse(t, scope, "integral(u)")[0]
	points := Points{{0, 0}, {0, 0}, {0.25, 1}}
	for _, env := range []expr.Env{s.Env(u, points, e), s.AccurateEnv(u, points, e)} {
		if got := e.Eval(env); !slices.EqualFunc(got, []float64{math.Exp(0.5), math.Exp(2)}, near(1e-13)) {
			t.Errorf("got %v", got)
		}
	}
	if c := s.Check(u, 64, Stream(0, ForChecking, 0), nil); !(c.Relative(0) < 1e-13) {
		t.Errorf("the exact solution has a relative residual of %v", c.Relative(0))
	}
}

func TestAThinLayerGetsPoints(t *testing.T) {
	s, _ := sheet(t, "u = if(0.5 < x < 0.50001, 1, 0)")
	if !slices.ContainsFunc(s.Draw(0, 64, Stream(0, ForTraining, 0))[0], func(x float64) bool { return 0.5 < x && x < 0.50001 }) {
		t.Error("no point of a batch is in the layer")
	}
}
