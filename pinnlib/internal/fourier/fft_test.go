package fourier

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

func TestTransformsAreTheSumsThatDefineThem(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, g := range []grid{{1, 1, 16}, {1, 1, 420}, {1, 22, 20}, {1, 56, 18}, {4, 6, 10}} {
		s, transform := newSpectrum(g, 3), newTransform(g)
		for i := range reals(s.Values) {
			reals(s.Values)[i] = rng.NormFloat64()
		}
		given := s.clone()
		transform.forward(s.Values)
		g.rows(func(at, i, j int) {
			for k, got := range s.field(2)[at:][:g[2]/2] {
				var want complex128
				for p, v := range reals(given.field(2)) {
					turns := float64(i*(p/g[2]/g[1]))/float64(g[0]) + float64(j*(p/g[2]%g[1]))/float64(g[1]) + float64(k*(p%g[2]))/float64(g[2])
					want += cmplx.Rect(v/float64(g.points()), -2*math.Pi*turns)
				}
				if -2*i == g[0] || -2*j == g[1] {
					want = 0
				}
				if cmplx.Abs(got-want) > 1e-13 {
					t.Fatalf("on %v the harmonic (%d, %d, %d) is %v, and should be %v", g, i, j, k, got, want)
				}
			}
		})
		again := slices.Clone(s.Values)
		transform.inverse(again)
		if transform.forward(again); !floats.EqualApprox(reals(again), reals(s.Values), 1e-15) {
			t.Errorf("on %v the inverse is not one", g)
		}
	}
}

// The matrix (a 1; 0 a) has no basis of eigenvectors, and a function f of it is (f(a) f'(a); 0 f(a)).
func TestFunctionsOfMatrices(t *testing.T) {
	coupling := term{row: 0}
	coupling.jet.Field = 1
	p := patternOf(2, []term{coupling})
	for _, a := range []complex128{-1e9, -3, 2 + 1i, 400i} {
		var half, whole phis
		for k := range whole {
			half[k], whole[k] = p.matrices(1), p.matrices(1)
		}
		p.exponentiate(half, whole, matrices{{a / 4}, {a / 4}, {0.25}}, 4)
		value, slope := cmplx.Exp(a)-1, cmplx.Exp(a)
		for k, f := range whole {
			if cmplx.Abs(f[0][0]-value)+cmplx.Abs(f[2][0]-slope) > 1e-12*cmplx.Abs(value) {
				t.Errorf("function %d of %v is %v, and should be %v and %v", k, a, f, value, slope)
			}
			value = (value - complex([]float64{0, 1, 0.5, 0}[k], 0)) / a
			slope = (slope - value) / a
		}
	}
}

func BenchmarkTransform(b *testing.B) {
	const n = 320
	values := make([]complex128, n*n/2)
	b.Run("ours", func(b *testing.B) {
		for t := newTransform(grid{1, n, n}); b.Loop(); {
			t.forward(values)
		}
	})
	b.Run("gonum's, without transposing", func(b *testing.B) {
		for rows, columns, out := fourier.NewFFT(n), fourier.NewCmplxFFT(n), make([]complex128, n); b.Loop(); {
			for row := range slices.Chunk(reals(values), n) {
				rows.Coefficients(out[:n/2+1], row)
			}
			for column := range slices.Chunk(values, n) {
				columns.Coefficients(out, column)
			}
		}
	})
}
