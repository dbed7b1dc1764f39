package ntk

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
)

// TwoLayer is the paper's eq. 3.10, f(x) = W·[cos Bx, sin Bx]/√m, in which only W is trained.
type TwoLayer struct {
	// B has m rows, one a frequency, and one column an axis. Unlike a sigma it is in radians per unit.
	B mat.Matrix
}

// Features returns [cos Bx, sin Bx]/√m with one row a point. It is the Jacobian, and times W it is f.
func (t TwoLayer) Features(points mat.Matrix) (features *mat.Dense, err error) {
	defer engine.Guard(&err)
	if t.B == nil || points == nil {
		return nil, usererror.Input("the two-layer model needs frequencies and points; give both")
	}
	m, axes := t.B.Dims()
	n, columns := points.Dims()
	if n == 0 || m == 0 || columns != axes {
		return nil, usererror.Input("B is %d × %d and the points are %d × %d; give both some rows, and one column an axis", m, axes, n, columns)
	}
	if err := checkSize(float64(n), 3*float64(n)*float64(m)); err != nil {
		return nil, err
	}
	var angles mat.Dense
	angles.Mul(points, t.B.T())
	features = mat.NewDense(n, 2*m, nil)
	features.Apply(func(i, j int, _ float64) float64 {
		if j < m {
			return math.Cos(angles.At(i, j)) / math.Sqrt(float64(m))
		}
		return math.Sin(angles.At(i, j-m)) / math.Sqrt(float64(m))
	}, features)
	finite(features.RawMatrix().Data)
	return features, nil
}

// Kernel returns Σₖ cos bₖ·(xᵢ − xⱼ)/m, which is the same at every step.
func (t TwoLayer) Kernel(points mat.Matrix) (*Kernel, error) {
	features, err := t.Features(points)
	if err != nil {
		return nil, err
	}
	k := &Kernel{Matrix: &mat.SymDense{}, sizes: []int{features.RawMatrix().Rows}}
	k.Matrix.SymOuterK(1, features)
	return k, nil
}

// CosineEigenvalues is Proposition 3.2: as an integral operator on [0, 1], the kernel cos b(x − x′) has only
// the eigenvalues (1 ± sin b/b)/2 that are not zero. Its matrix on N even points has about N times these.
func CosineEigenvalues(b float64) (first, second float64) {
	gap := 1.0
	if b != 0 {
		gap = math.Abs(math.Sin(b) / b)
	}
	return (1 + gap) / 2, (1 - gap) / 2
}
