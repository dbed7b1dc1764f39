package patch

import "slices"

// A snapshot is a tree whose fields do not vary in time.

// Snapshot returns the basis with no features along an axis but the constant.
func (b Basis) Snapshot(axis int) Basis { return b.withApart(axis, 0) }

func (b Basis) withApart(axis, degree int) Basis {
	b.Lines = slices.Clone(b.Lines)
	b.Lines[axis] = Line{Bands: []Band{{Degree: degree}}, Apart: true}
	return b
}

// IsSnapshot reports whether the basis is that of one.
func (b Basis) IsSnapshot() bool {
	return slices.ContainsFunc(b.Lines, func(l Line) bool { return l.Apart && l.Degree() == 0 })
}

// Over moves a tree, with its patches, to another stretch of an axis that it is not cut along.
func (c *Cell) Over(axis int, from, to float64) *Cell {
	moved := &Cell{Box: Narrowed(c.Box, axis, from, to), Axis: c.Axis, Basis: c.Basis}
	for _, child := range c.Children {
		moved.Children = append(moved.Children, child.Over(axis, from, to))
	}
	for _, p := range c.Patches {
		witness := slices.Clone(p.Witness)
		witness[axis] = (from + to) / 2
		moved.Patches = append(moved.Patches, &Patch{Narrowed(p.Span, axis, from, to), witness, p.Coefficients})
	}
	return moved
}

// Series returns the tree that is Σ termₖ Tₖ(ξ) along an axis. Each term is the packed coefficients of a snapshot like c.
func (c *Cell) Series(axis int, terms [][]float64) *Cell {
	var at int
	return c.Map(func(leaf *Cell) *Cell {
		series := &Cell{Box: leaf.Box, Basis: leaf.Basis.withApart(axis, len(terms)-1)}
		// The products of one degree along the axis come in the snapshot's order.
		var degrees []int
		series.Basis.Each(func(_ int, features []int) { degrees = append(degrees, features[axis]) })
		for _, p := range leaf.Patches {
			coefficients, next := make([]float64, len(p.Coefficients)*len(terms)), slices.Repeat([]int{at}, len(terms))
			for i := range coefficients {
				k := degrees[i%len(degrees)]
				coefficients[i] = terms[k][next[k]]
				next[k]++
			}
			series.Patches, at = append(series.Patches, &Patch{p.Span, p.Witness, coefficients}), at+len(p.Coefficients)
		}
		return series
	})
}
