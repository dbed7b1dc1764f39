package network_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spline"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// The tables cover only the middle of what u takes, so that their ends are passed too.
func TestTablesAndPolynomialsOfAField(t *testing.T) {
	fit, s := fixture(t, "", networks["plain"])
	u, v := expr.Field(expr.Jet{}), expr.Field(expr.Jet{Field: 1})
	points := s.Uniform(system.Everywhere[0], 24, system.Stream(2, system.ForChecking, 0))
	us := slices.Sorted(slices.Values(fit.Jets(points, s.FieldJets())[expr.Jet{}]))
	grid := [][]float64{floats.Span(make([]float64, 5), (us[2]+us[3])/2, (us[20]+us[21])/2), {-9, 0, 9}}
	values := []float64{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9}
	e := expr.Chebyshev(5, expr.New(expr.OpTanh, v))
	for _, degree := range []int{0, 1, 3} {
		e = expr.New(expr.OpAdd, e, expr.Table(spline.Interpolate(grid, values, degree), u, v))
	}
	slope, err := e.Along(0)
	if err != nil {
		t.Fatal(err)
	}
	e = expr.New(expr.OpMul, e, slope)
	want := mat.NewDense(points.Len(), fit.Size(), nil)
	fd.Jacobian(want, func(out, params []float64) { copy(out, e.Eval(s.Env(fit.With(params), points, e))) },
		fit.Params, &fd.JacobianSettings{Formula: fd.Central})
	agree(t, "the Jacobian", fit.Jacobian(s.Unknowns, network.Block{Expr: e, Points: points}), want.RawMatrix().Data, 1e-6)
}
