package spline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/interp"
)

func tabulate(xs, ys []float64, degree int, f func(x, y float64) float64) *Spline {
	var values []float64
	for _, x := range xs {
		for _, y := range ys {
			values = append(values, f(x, y))
		}
	}
	return Interpolate([][]float64{xs, ys}, values, degree)
}

var uneven = []float64{-1, -0.9, -0.2, 0, 0.05, 1.2, 2}

func TestPolynomialsAndTheirSlopesAreExact(t *testing.T) {
	s := tabulate(uneven, []float64{0, 1, 3}, 3, func(x, y float64) float64 { return x*x*x*y*y - 2*x + y })
	for _, p := range [][]float64{{-1, 0}, {0.7, 2.5}, {0, 1}, {2, 3}} {
		x, y := p[0], p[1]
		got := []float64{s.At(p), s.Slope(0).At(p), s.Slope(0).Slope(0).Slope(1).At(p)}
		want := []float64{x*x*x*y*y - 2*x + y, 3*x*x*y*y - 2, 12 * x * y}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-11 }) {
			t.Errorf("at %v: got %v, want %v", p, got, want)
		}
	}
	if beyond := []float64{5, 3}; s.At(beyond) != s.At([]float64{2, 3}) || s.Slope(0).At(beyond) != 0 {
		t.Errorf("beyond the grid the value is %v and the slope %v", s.At(beyond), s.Slope(0).At(beyond))
	}
}

func TestAgreesWithGonum(t *testing.T) {
	values := []float64{3, -1, 4, 1, -5, 9, 2}
	for degree, oracle := range map[int]interp.FittablePredictor{1: &interp.PiecewiseLinear{}, 3: &interp.NotAKnotCubic{}} {
		if err := oracle.Fit(uneven, values); err != nil {
			t.Fatal(err)
		}
		s := Interpolate([][]float64{uneven}, values, degree)
		for x := -1.0; x < 2; x += 0.07 {
			if got, want := s.At([]float64{x}), oracle.Predict(x); !(math.Abs(got-want) < 1e-10) {
				t.Errorf("degree %d at %v: got %v, want %v", degree, x, got, want)
			}
		}
	}
}

func TestNearestBreaksWhereItChanges(t *testing.T) {
	s := Interpolate([][]float64{{0, 1, 3, 4}}, []float64{5, 5, 7, 8}, 0)
	low, high := s.Bases[0].Ends()
	got := append(s.Breaks(0), low, high, s.At([]float64{1.9}), s.At([]float64{2.1}))
	if want := []float64{2, 3.5, -0.5, 4.5, 5, 7}; !slices.Equal(got, want) || s.Slope(0) != nil {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBoundsHoldTheValuesAndShrink(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, degree := range []int{0, 1, 3} {
		table := tabulate(uneven, uneven, degree, func(x, y float64) float64 { return math.Sin(3*x + y*y) })
		for trial := range 2000 {
			s := table
			if trial%2 == 1 && degree > 0 {
				s = table.Slope(0)
			}
			width := math.Pow(10, -6*rng.Float64())
			low := []float64{4*rng.Float64() - 1.5, 4*rng.Float64() - 1.5}
			lo, hi := s.Bounds(low, []float64{low[0] + width, low[1] + width})
			v := s.At([]float64{low[0] + width*rng.Float64(), low[1] + width*rng.Float64()})
			if !(lo-1e-12 <= v && v <= hi+1e-12) || s == table && degree > 0 && hi-lo > 1e3*width {
				t.Fatalf("degree %d on %v + %v: the value %v has the bounds %v and %v", degree, low, width, v, lo, hi)
			}
		}
	}
}
