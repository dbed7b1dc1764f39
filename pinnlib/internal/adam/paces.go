package adam

import (
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// paces are the factors on the rate of each raw unknown. Adam moves all parameters about equally far, which would
// make an unknown function rough. A polynomial's slope grows as the square of its degree, so its pace falls as that.
func paces(s *system.System) []float64 {
	paces := slices.Repeat([]float64{1}, len(s.Unknowns))
	for _, f := range s.Functions {
		for j, k := range f.Unknowns {
			squares := 0
			for _, degree := range f.Degrees[j] {
				squares += degree * degree
			}
			paces[k] = 1 / float64(max(1, squares))
		}
	}
	return paces
}
