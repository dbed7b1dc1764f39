package expr

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"pgregory.net/rapid"
)

func TestOperationsAndTheirSlopes(t *testing.T) {
	x := Column(0)
	triangle := Polygon([][2]float64{{0, 0}, {1, 0}, {0, 1}}, x, x)
	between := New(OpAnd, New(OpLess, Number(0), x), New(OpNot, New(OpLessEqual, Number(0.5), x)))
	for name, c := range map[string]struct {
		e    *Expr
		want func(float64) float64
	}{
		"atan":    {New(OpAtan, x), math.Atan},
		"asin":    {New(OpAsin, x), math.Asin},
		"acos":    {New(OpAcos, x), math.Acos},
		"erfc":    {New(OpErfc, x), math.Erfc},
		"sech":    {New(OpSech, x), func(x float64) float64 { return 2 / (math.Exp(x) + math.Exp(-x)) }},
		"j0":      {BesselJ(0, x), math.J0},
		"j1":      {BesselJ(1, x), math.J1},
		"atan2":   {New(OpAtan2, New(OpSin, x), New(OpCos, x)), func(x float64) float64 { return x }},
		"if":      {New(OpIf, New(OpLess, x, Number(0)), square(x), New(OpSqrt, x)), func(x float64) float64 { return math.Pow(math.Abs(x), 1.25-math.Copysign(0.75, x)) }},
		"and":     {mul(between, x), func(x float64) float64 { return x * truth(0 < x && x < 0.5) }},
		"polygon": {New(OpOr, triangle, New(OpLess, x, Number(0))), func(x float64) float64 { return truth(x < 0.5) }},
	} {
		slope, err := c.e.Along(0)
		if err != nil {
			t.Fatal(err)
		}
		env := Env{Columns: [][]float64{{-0.6, 0.3, 0.8}}}
		values, slopes := c.e.Eval(env), slope.Eval(env)
		for i, x := range env.Columns[0] {
			want := fd.Derivative(c.want, x, &fd.Settings{Formula: fd.Central})
			if !(math.Abs(values[i]-c.want(x)) < 1e-14 && math.Abs(slopes[i]-want) < 1e-8) {
				t.Errorf("%s at %v: value %v and slope %v, want %v and %v", name, x, values[i], slopes[i], c.want(x), want)
			}
		}
	}
}

func TestWholePowersRoundAsPowDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, power := rapid.Float64Range(1e-3, 1e3).Draw(t, "x"), float64(rapid.IntRange(-32, 32).Draw(t, "power"))
		got := New(OpPow, Column(0), Number(power)).Eval(Env{Columns: [][]float64{{x, -x}}})
		if want := []float64{math.Pow(x, power), math.Pow(-x, power)}; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestEqualPartsAreEvaluatedOnce(t *testing.T) {
	calls := 0
	f := &Function{Call: func(args [][]float64) []float64 { calls++; return args[0] }}
	e := mul(Call(f, square(Column(0))), add(Call(f, square(Column(0))), Number(1)))
	if got := e.Eval(Env{Columns: [][]float64{{2, 3}}}); calls != 1 || !slices.Equal(got, []float64{20, 90}) {
		t.Errorf("got %v in %d calls", got, calls)
	}
}
