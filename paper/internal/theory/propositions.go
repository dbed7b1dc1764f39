package theory

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/ntk"
)

const quadraturePoints = 300

// twoLayer tests Lemma 3.1 on the leading eigenfunction, with one frequency and with 50, and Proposition 3.2.
func (s samples) twoLayer(_ context.Context, seed uint64) error {
	const n = quadraturePoints
	midpoints := pinnlib.Grid(pinnlib.Linspace(0.5/n, 1-0.5/n, n))
	for _, m := range []int{1, 50} {
		b := gaussian(m, 10, seed)
		model := ntk.TwoLayer{B: mat.NewDense(m, 1, b)}
		e, err := eigensystem(model.Kernel(midpoints))
		if err != nil {
			return err
		}
		if m == 1 {
			first, second := ntk.CosineEigenvalues(b[0])
			s.add("cosine", max(math.Abs(e.Values[0]/n-first), math.Abs(e.Values[1]/n-second)))
		}
		features, err := model.Features(midpoints)
		if err != nil {
			return err
		}
		// The eigenfunction is a sum of features, each of which Δ multiplies by −b².
		g, laplacian := e.Vectors[0], make([]float64, n)
		for k := range 2 * m {
			feature := mat.Col(nil, k, features)
			floats.AddScaled(laplacian, -b[k%m]*b[k%m]*floats.Dot(feature, g)/e.Values[0], feature)
		}
		claimed := floats.ScaleTo(make([]float64, n), -floats.Dot(b, b)/float64(m), g)
		s.add(fmt.Sprint("lemma ", m), floats.Distance(laplacian, claimed, 2)/floats.Norm(claimed, 2))
	}
	return nil
}

// blocks tests Proposition 3.3 on Poisson's equation in a square. The printed BᵀΛu⁻¹B exists
// only if the boundary has as many points as the interior, so each gets 16.
func (s samples) blocks(_ context.Context, seed uint64) error {
	const n = 16
	m, err := pinnlib.Init(pinnlib.Problem{
		Domain:    []pinnlib.Axis{{Name: "x", Min: 0, Max: 1}, {Name: "y", Min: 0, Max: 1}},
		Equations: map[string]string{"pde": "u_xx + u_yy = 1", "sides": "u = 0 at x = 0 or x = 1 or y = 0 or y = 1"},
		Network:   pinnlib.Network{Depth: 2, Width: 100, Embeddings: []pinnlib.Embedding{{Sigmas: []float64{1}}}},
		Training:  pinnlib.Training{Method: pinnlib.Adam},
	}, pinnlib.Options{Seed: seed})
	if err != nil {
		return err
	}
	terms, err := ntk.Terms(m, n)
	if err != nil {
		return err
	}
	slices.Reverse(terms) // the boundary first, as in the paper
	k, err := ntk.Compute(m, terms...)
	if err != nil {
		return err
	}
	q, lambda := mat.NewDense(2*n, 2*n, nil), mat.NewDense(2*n, 2*n, nil)
	quarter := func(a *mat.Dense, i, j int) *mat.Dense { return a.Slice(i*n, i*n+n, j*n, j*n+n).(*mat.Dense) }
	inverse := mat.NewDiagDense(n, nil) // of Λu
	for i, term := range terms {
		e, err := eigensystem(ntk.Compute(m, term))
		if err != nil {
			return err
		}
		for j, vector := range e.Vectors {
			quarter(q, i, i).SetCol(j, vector)
			if quarter(lambda, i, i).Set(j, j, e.Values[j]); i == 0 {
				inverse.SetDiag(j, 1/e.Values[j])
			}
		}
	}
	rotated := product(q.T(), k.Matrix, q)
	b, p := quarter(rotated, 1, 0), mat.DenseCopyOf(mat.NewDiagDense(2*n, slices.Repeat([]float64{1}, 2*n)))
	quarter(p, 1, 0).Scale(-1, product(b, inverse))
	reduced := func(by *mat.Dense) *mat.Dense {
		out := mat.DenseCopyOf(lambda)
		quarter(out, 1, 1).Sub(quarter(lambda, 1, 1), by)
		return out
	}
	s.add("printed", misfit(product(p.T(), reduced(product(b.T(), inverse, b)), p), rotated))
	s.add("corrected", misfit(product(p, rotated, p.T()), reduced(product(b, inverse, b.T()))))
	return nil
}

func product(factors ...mat.Matrix) *mat.Dense {
	var out mat.Dense
	out.Product(factors...)
	return &out
}

func misfit(have, want *mat.Dense) float64 {
	var difference mat.Dense
	difference.Sub(have, want)
	return difference.Norm(2) / want.Norm(2)
}
