package linalg

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
)

func open(t *testing.T) *engine.Engine {
	e, err := engine.Open("")
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func random(rows, columns int) *mat.Dense {
	rng, a := rand.New(rand.NewPCG(uint64(rows), uint64(columns))), mat.NewDense(rows, columns, nil)
	a.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, a)
	return a
}

// The sizes lie on both sides of a panel and of a tile.
func TestCholesky(t *testing.T) {
	for _, n := range []int{1, 7, 128, 300} {
		var a, back mat.Dense
		half, b := random(n, n), random(n, 1).RawMatrix().Data
		a.Mul(half, half.T())
		x := NewCholesky(open(t), a.RawMatrix().Data, n, 0.5, never).Solve(b)
		back.Mul(&a, mat.NewVecDense(n, x))
		if floats.AddScaled(back.RawMatrix().Data, 0.5, x); !floats.EqualApprox(back.RawMatrix().Data, b, 1e-10) {
			t.Errorf("n = %d: (A + shift)x is not b", n)
		}
		if a.Set(n-1, n-1, -1); NewCholesky(open(t), a.RawMatrix().Data, n, 0.5, never) != nil {
			t.Errorf("n = %d: an indefinite matrix was factored", n)
		}
	}
}

func never() bool { return false }
