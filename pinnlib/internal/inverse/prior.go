package inverse

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// The coefficients of an unknown function are taken to be normal. Their deviation is a size times, for each input of
// degree k > 0, a factor 2 exp(-(k/reach)^shape), as for a product of smooth functions. Size, reach and shape are chosen
// to make the data most likely (the evidence). The function's mean, like a scalar, has no prior.
var (
	shapes  = []float64{1, 2}
	reaches = floats.LogSpan(make([]float64, 12), 0.5, 16)
	// sizes are relative to the standard error that the function's mean would have if it were the only unknown.
	sizes = floats.LogSpan(make([]float64, 25), 0.1, 1e11)
)

// mostPrecise bounds a prior's precision, beside the data's on the mean. It leaves a coefficient at zero.
const mostPrecise = 1e8

// choosePrior returns the precision of each raw unknown, given χ²/2 at raw. Equations in the unknowns count
// against a prior that cannot meet them, but not for a narrow one: a constant at the edge says nothing of the inside.
func choosePrior(s *system.System, whole squares, equations *squares, raw []float64) []float64 {
	precisions, normal := make([]float64, len(raw)), whole.curvature
	evidence := func() float64 {
		fit, occam := whole.logEvidence(raw, precisions)
		if equations != nil {
			_, own := equations.logEvidence(raw, precisions)
			occam -= own
		}
		return fit + occam
	}
	set := func(f system.UnknownFunction, size, reach, shape float64) {
		unit := max(normal.At(f.Unknowns[0], f.Unknowns[0]), math.SmallestNonzeroFloat32)
		for j, k := range f.Unknowns[1:] {
			deviation := size
			for _, degree := range f.Degrees[j+1] {
				deviation *= float64(1+min(degree, 1)) * math.Exp(-math.Pow(float64(degree)/reach, shape))
			}
			precisions[k] = unit * min(1/(deviation*deviation), mostPrecise)
		}
	}
	for _, f := range s.Functions {
		set(f, sizes[0], reaches[0], shapes[0])
	}
	for _, f := range slices.Repeat(s.Functions, min(len(s.Functions), 2)) { // Each is chosen with the others held.
		best, chosen := math.Inf(-1), slices.Clone(precisions)
		for _, shape := range shapes {
			for _, reach := range reaches {
				for _, size := range sizes {
					set(f, size, reach, shape)
					if value := evidence(); value > best {
						best, chosen = value, slices.Clone(precisions)
					}
				}
			}
		}
		precisions = chosen
	}
	return precisions
}

// logEvidence is, but for a constant, twice the logarithm of the data's probability: with H the curvature, P the
// precisions and b the pull, it is the fit bᵀ(H + P)⁻¹b plus Occam's term log det P - log det(H + P).
func (s squares) logEvidence(raw, precisions []float64) (fit, occam float64) {
	p, normal, pull := len(raw), s.curvature, mat.NewVecDense(len(raw), nil)
	pull.MulVec(normal, mat.NewVecDense(p, raw))
	floats.Sub(pull.RawVector().Data, s.gradient)
	scales, scaled, b := make([]float64, p), mat.NewSymDense(p, nil), mat.NewVecDense(p, nil)
	for i, precision := range precisions {
		scales[i] = 1 / math.Sqrt(max(normal.At(i, i)+precision, math.SmallestNonzeroFloat32))
		for j := range i {
			scaled.SetSym(i, j, scales[i]*normal.At(i, j)*scales[j])
		}
		scaled.SetSym(i, i, 1+leastCurvature)
		if b.SetVec(i, scales[i]*pull.AtVec(i)); precision > 0 {
			occam += math.Log(precision)
		}
		occam += 2 * math.Log(scales[i])
	}
	var factor mat.Cholesky
	var solved mat.VecDense
	if !factor.Factorize(scaled) || factor.SolveVecTo(&solved, b) != nil {
		return math.NaN(), math.NaN()
	}
	return mat.Dot(b, &solved), occam - factor.LogDet()
}
