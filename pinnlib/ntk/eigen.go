package ntk

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Eigensystem is K = QΛQᵀ, in descending order.
type Eigensystem struct {
	Step int
	// Values below about 1e-16 of the first are rounding, and their vectors mean nothing. None is negative.
	Values []float64
	// Vectors[i] has length 1. Its first entry that reaches 0.3 of its largest in size is positive,
	// a choice that holds across steps and backends even where the vector is symmetric.
	Vectors [][]float64
}

// Eigen decomposes the kernel.
func (k *Kernel) Eigen() (*Eigensystem, error) {
	values, q, err := decompose(k.Matrix, true)
	if err != nil {
		return nil, err
	}
	e := &Eigensystem{Step: k.Step, Values: values}
	for i := range values {
		vector := mat.Col(nil, len(values)-1-i, q)
		large := 0.3 * floats.Norm(vector, math.Inf(1))
		if vector[slices.IndexFunc(vector, func(v float64) bool { return math.Abs(v) >= large })] < 0 {
			floats.Scale(-1, vector)
		}
		e.Vectors = append(e.Vectors, vector)
	}
	return e, nil
}

// decompose gives eigenvalues in descending order, and eigenvectors as columns in the opposite one.
func decompose(matrix *mat.SymDense, withVectors bool) (values []float64, vectors *mat.Dense, err error) {
	if matrix == nil || matrix.IsEmpty() {
		return nil, nil, usererror.Input("the kernel is empty; get one from Compute")
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(matrix, withVectors) {
		return nil, nil, errors.New("the eigenvalues of the kernel did not converge")
	}
	for _, v := range slices.Backward(eigen.RawValues()) {
		values = append(values, max(v, 0))
	}
	if withVectors {
		vectors = eigen.RawQ().(*mat.Dense)
	}
	return values, vectors, nil
}

// Components returns qᵢ·target for each eigenvector. The target has one value for each row of the kernel.
func (e *Eigensystem) Components(target []float64) ([]float64, error) {
	if len(target) != len(e.Vectors) {
		return nil, usererror.Input("the target has %d values; give one for each of the kernel's %d rows", len(target), len(e.Vectors))
	}
	components := make([]float64, len(target))
	for i, q := range e.Vectors {
		components[i] = floats.Dot(q, target)
	}
	return components, nil
}

// Shares returns the part of the target's square that lies along each eigenvector. They add up to 1.
func (e *Eigensystem) Shares(target []float64) ([]float64, error) {
	shares, err := e.Components(target)
	if err != nil {
		return nil, err
	}
	floats.Mul(shares, shares)
	total := floats.Sum(shares)
	if total == 0 || system.NotFinite(total) {
		return nil, usererror.Input("the target is zero or not finite, so it has no shares; give another")
	}
	floats.Scale(1/total, shares)
	return shares, nil
}
