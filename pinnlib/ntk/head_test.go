package ntk

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/modelparts"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Both expressions are at most quadratic in the coefficients, so central differences are exact.
func TestKernelOfALinearHeadInWindows(t *testing.T) {
	axes := []system.Axis{{Name: "x", Max: 2}, {Name: "t", Max: 3}}
	h := patch.Model{System: &system.System{Axes: axes, Fields: []string{"u"}, Domain: system.DomainOf(axes, nil)}}
	basis := patch.Basis{Lines: []patch.Line{{Bands: []patch.Band{{Degree: 3}, {Frequency: 2}}}, patch.Polynomials(2)}}
	for w := range 3 {
		box := patch.Narrowed(h.System.Domain.Box, 1, float64(w), float64(w+1))
		own := &patch.Patch{Span: box, Coefficients: floats.Span(make([]float64, basis.Size()), -1, float64(w))}
		h.Windows = append(h.Windows, &patch.Cell{Box: box, Basis: basis, Patches: []*patch.Patch{own}})
	}
	p := parts{modelparts.Parts{System: h.System, Solution: h}}
	u := expr.Field(expr.Jet{})
	blocks := []network.Block{ // The last window has no point.
		{Expr: expr.New(expr.OpMul, u, expr.Field(expr.Jet{Order: expr.Order{2}})), Points: system.Product([]float64{0.3, 1.1}, []float64{1.7, 0.2, 1.2})},
		{Expr: u, Points: system.Product([]float64{0.5, 2}, []float64{0})},
	}
	values := func() []float64 { return append(blocks[0].Expr.Eval(p.env(blocks[0])), u.Eval(p.env(blocks[1]))...) }
	want := mat.NewSymDense(8, nil)
	for _, w := range h.Patches() {
		for k, v := range w.Coefficients {
			w.Coefficients[k] = v + 0.5
			slope := values()
			w.Coefficients[k] = v - 0.5
			floats.Sub(slope, values())
			w.Coefficients[k] = v
			want.SymRankOne(want, 1, mat.NewVecDense(8, slope))
		}
	}
	if have := p.kernel(blocks...); !mat.EqualApprox(have, want, 1e-10) {
		t.Errorf("the kernel is\n%.4g\nwant\n%.4g", mat.Formatted(have), mat.Formatted(want))
	}
	for i, v := range p.diagonal(blocks[0]) {
		if math.Abs(v/want.At(i, i)-1) > 1e-10 {
			t.Errorf("entry %d of the diagonal is %v, want %v", i, v, want.At(i, i))
		}
	}
}
