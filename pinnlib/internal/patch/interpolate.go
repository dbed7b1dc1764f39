package patch

import (
	"math"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Interpolate gives the coefficients of a solution's fields in a basis of polynomials on a box. It uses that the
// Chebyshev polynomials are orthogonal on the roots of the next one.
func Interpolate(u system.Solution, fields []expr.Jet, basis Basis, span region.Box) []float64 {
	nodes := make([][]float64, len(basis.Lines))
	for a, line := range basis.Lines {
		for i := range line.Size() {
			fraction := (1 - math.Cos(math.Pi*(float64(i)+0.5)/float64(line.Size()))) / 2
			nodes[a] = append(nodes[a], span.Low[a]+fraction*(span.High[a]-span.Low[a]))
		}
	}
	points, size := system.Product(nodes...), basis.Size()
	probe, values := basis.At(Local(span, points)), u.Jets(points, fields)
	coefficients := make([]float64, size*len(fields))
	for f, jet := range fields {
		own := coefficients[f*size:][:size]
		probe.Spread(own, values[jet])
		basis.Each(func(index int, degrees []int) {
			for _, n := range degrees {
				own[index] *= float64(1 + min(n, 1))
			}
			own[index] /= float64(points.Len())
		})
	}
	return coefficients
}
