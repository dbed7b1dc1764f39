package patch

import (
	"errors"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Pack returns the coefficients that the JSON of some trees leaves out. A tree may be nil.
func Pack(trees ...*Cell) (coefficients []float64) {
	for _, tree := range trees {
		if tree != nil {
			coefficients = append(coefficients, Model{Windows: []*Cell{tree}}.Parameters()...)
		}
	}
	return coefficients
}

var errMalformed = errors.New("its patches do not fit its problem or its parameters")

// Unpack is the inverse of Pack, and returns what is left over. It trusts nothing that the trees say.
func Unpack(s *system.System, coefficients []float64, trees ...*Cell) (rest []float64, err error) {
	for _, tree := range trees {
		if tree == nil {
			continue
		}
		if !tree.wellFormed(len(s.Axes)) {
			return nil, errMalformed
		}
		for leaf, p := range (Model{Windows: []*Cell{tree}}).Patches() {
			size := leaf.Basis.Size() * len(s.Fields)
			if size > len(coefficients) {
				return nil, errMalformed
			}
			p.Coefficients, coefficients = coefficients[:size:size], coefficients[size:]
		}
	}
	return coefficients, nil
}

// Check refuses windows that a model could not be evaluated on.
func (m Model) Check() error {
	empty := func(window *Cell) bool {
		return window == nil || len(Model{Windows: []*Cell{window}}.Parameters()) == 0
	}
	if len(m.Windows) == 0 || len(m.Windows) > 1 && m.System.Time() < 0 || slices.ContainsFunc(m.Windows, empty) {
		return errMalformed
	}
	return nil
}

func (c *Cell) wellFormed(axes int) bool {
	if c == nil || !solid(c.Box, axes) || c.Axis < 0 || c.Axis >= axes {
		return false
	}
	if c.Children != nil {
		return len(c.Children) == 2 && c.Children[0].wellFormed(axes) && c.Children[1].wellFormed(axes)
	}
	return c.Basis.wellFormed(axes) && !slices.ContainsFunc(c.Patches, func(p *Patch) bool {
		return p == nil || !solid(p.Span, axes) || len(c.Patches) > 1 && len(p.Witness) != axes
	})
}

func solid(box region.Box, axes int) bool {
	if len(box.Low) != axes || len(box.High) != axes {
		return false
	}
	for a, low := range box.Low {
		if !(low < box.High[a]) {
			return false
		}
	}
	return true
}

// mostProducts bounds the work of laying out a basis that a file describes.
const mostProducts = 1 << 28

func (b Basis) wellFormed(axes int) bool {
	products := 1.0
	for a, line := range b.Lines {
		if len(line.Bands) == 0 || slices.ContainsFunc(line.Bands, func(b Band) bool { return b.Degree < 0 || b.Degree > 1<<16 }) {
			return false
		}
		if products *= float64(line.Size()); b.Truncation == Simplex && line.IsPolynomial() {
			products = math.Max(products/float64(a+1), 1)
		}
	}
	return len(b.Lines) == axes && b.Truncation >= Full && b.Truncation <= Ball && products <= mostProducts
}
