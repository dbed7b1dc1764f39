package network

import (
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

func TestWhichSecondDerivativesAreSummed(t *testing.T) {
	scope := expr.Scope{Axes: []string{"x", "y", "z", "t"}, Fields: []string{"u", "v"}, Unknowns: []string{"a"}}
	net := Net{Axes: []system.Axis{{Max: 2}, {Max: 1}, {Max: 4}, {Max: 1}}, Groups: []Group{{Axes: []int{3}}, {Axes: []int{0, 1, 2}}}, Scale: []float64{1, 1}}
	for text, want := range map[string]laplacian{
		"u_t - a*(u_xx + u_yy + u_zz)":  {along(0, 2), [expr.MaxAxes]float64{1: 4, 2: 0.25}},
		"2*u_xx + u_yy + u_zz":          {along(1, 2), [expr.MaxAxes]float64{2: 1.0 / 16}},
		"u_xx + u_yy + v_xx":            {},
		"u_xx + u_yy + u_xxt":           {},
		"u_xx + u_yy + d(abs(u_yy), t)": {},
		"u_xx - u_xx":                   {},
		"u_xx + u_tt":                   {},
		"u_x + u_y":                     {},
	} {
		e, err := scope.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := net.laplacianOf([]*expr.Expr{e}); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
