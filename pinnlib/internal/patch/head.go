package patch

import (
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Head is the model of the automatic path in format version 1: one patch for each window, with every product.
type Head struct {
	Windows []struct {
		Bases []struct {
			Axis  system.Axis `json:"axis"`
			Bands []Band      `json:"bands"`
		} `json:"bases"`
	} `json:"windows"`
}

// Trees migrates the head. The coefficients keep their order.
func (h Head) Trees() (trees []*Cell) {
	for _, window := range h.Windows {
		var box region.Box
		var basis Basis
		for _, b := range window.Bases {
			box.Low, box.High = append(box.Low, b.Axis.Min), append(box.High, b.Axis.Max)
			basis.Lines = append(basis.Lines, Line{Bands: b.Bands, Periodic: b.Axis.Periodic})
		}
		trees = append(trees, &Cell{Box: box, Basis: basis, Patches: []*Patch{{Span: box}}})
	}
	return trees
}
