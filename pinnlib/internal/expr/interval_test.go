package expr

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomKnown is a random expression of two columns that may use every operation.
func randomKnown(rng *rand.Rand, depth int) *Expr {
	if depth == 0 {
		return []*Expr{Column(0), Column(1), Number(float64(rng.IntN(13)-6) / 2)}[rng.IntN(3)]
	}
	part := func() *Expr { return randomKnown(rng, rng.IntN(depth)) }
	triangle := Polygon([][2]float64{{-1, -2}, {2, 0}, {0, 1}}, Column(0), Column(1))
	for {
		switch op := Op(rng.IntN(int(opCount))); {
		case op == OpBesselJ:
			return BesselJ(rng.IntN(3), part())
		case op == OpPolygon:
			return triangle
		case op == OpSign: // A NaN's own sign depends on the order of operations.
			return New(op, sub(New(OpAbs, part()), Number(1)))
		case op == OpIf:
			return New(op, New(OpLess, part(), part()), part(), part())
		case op == OpNot:
			return New(op, New(OpLessEqual, part(), part()))
		case op == OpAnd || op == OpOr:
			return New(op, New(OpLess, part(), part()), triangle)
		case unary[op] != nil:
			return New(op, part())
		case binary[op] != nil:
			return New(op, part(), part())
		}
	}
}

func TestRangeHoldsEveryValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 20000 {
		e, width := randomKnown(rng, 3), math.Pow(10, 1-3*rng.Float64())
		low := []float64{6*rng.Float64() - 4, 6*rng.Float64() - 4}
		high := []float64{low[0] + width, low[1] + width}
		lo, hi := e.Range(low, high)
		for range 5 {
			x, y := low[0]+width*rng.Float64(), low[1]+width*rng.Float64()
			v := e.Eval(Env{Columns: [][]float64{{x}, {y}}})[0]
			if at := e.ValueAt([]float64{x, y}); at != v && !(math.IsNaN(at) && math.IsNaN(v)) {
				t.Fatalf("trial %d: ValueAt gives %g, and Eval %g", trial, at, v)
			}
			finite := !math.IsNaN(v)
			e.Walk(func(p *Expr) bool { finite = finite && !math.IsInf(p.ValueAt([]float64{x, y}), 0); return finite })
			if slack := 1e-12 * math.Abs(v); finite && !(lo-slack <= v && v <= hi+slack) {
				t.Fatalf("trial %d: %g at (%g, %g) is outside [%g, %g]", trial, v, x, y, lo, hi)
			}
		}
	}
}

func TestRangeIsTight(t *testing.T) {
	x, low, high := Column(0), []float64{-1}, []float64{2}
	for name, c := range map[string]struct {
		e      *Expr
		lo, hi float64
	}{
		"x^4":          {New(OpPow, x, Number(4)), 0, 16},
		"x*x":          {New(OpMul, x, Column(0)), 0, 4},
		"sin":          {New(OpSin, x), math.Sin(-1), 1},
		"bump":         {New(OpExp, New(OpNeg, square(x))), math.Exp(-4), 1},
		"true":         {New(OpLessEqual, x, Number(2)), 1, 1},
		"false":        {New(OpLess, x, Number(-1)), 0, 0},
		"partly a NaN": {New(OpLess, New(OpSqrt, x), Number(9)), 0, 1},
		"Go function":  {Call(&Function{}, x), math.Inf(-1), math.Inf(1)},
	} {
		if lo, hi := c.e.Range(low, high); lo != c.lo || hi != c.hi {
			t.Errorf("%s: [%g, %g], want [%g, %g]", name, lo, hi, c.lo, c.hi)
		}
		if n := testing.AllocsPerRun(1, func() { c.e.Range(low, high) }); n > 0 {
			t.Errorf("%s: %g allocations", name, n)
		}
	}
}
