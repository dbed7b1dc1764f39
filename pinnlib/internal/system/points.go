package system

import (
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// Points holds one column an axis and then the normal along each axis or, for data, one column an observed field.
type Points [][]float64

// Len is the number of points.
func (p Points) Len() int {
	if len(p) == 0 {
		return 0
	}
	return len(p[0])
}

// Slice shares the points from one index up to another.
func (p Points) Slice(from, to int) Points {
	out := make(Points, len(p))
	for a := range p {
		out[a] = p[a][from:to:to]
	}
	return out
}

// Pick copies the points at the given indices.
func (p Points) Pick(indices []int) Points {
	out := make(Points, len(p))
	for a := range p {
		out[a] = make([]float64, len(indices))
		for k, i := range indices {
			out[a][k] = p[a][i]
		}
	}
	return out
}

// Append adds the points of q, as the built-in append does.
func (p Points) Append(q Points) Points {
	if p == nil {
		p = make(Points, len(q))
	}
	for a := range p {
		p[a] = append(p[a], q[a]...)
	}
	return p
}

// Padded repeats the last point until there are n.
func (p Points) Padded(n int) Points {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = min(i, p.Len()-1)
	}
	return p.Pick(indices)
}

// Product is the grid of the given coordinates, with the last axis varying fastest.
func Product(coordinates ...[]float64) Points {
	n := 1
	for _, c := range coordinates {
		n *= len(c)
	}
	points, repeat := make(Points, len(coordinates)), n
	for a, c := range coordinates {
		repeat /= max(len(c), 1)
		points[a] = make([]float64, n)
		for i := range n {
			points[a][i] = c[i/repeat%len(c)]
		}
	}
	return points
}

// PointsOf is a rule's points, followed by its normals if they are wanted.
func PointsOf(rule region.Rule, normals bool) Points {
	if normals {
		return slices.Concat(rule.Points, rule.Normals)
	}
	return rule.Points
}
