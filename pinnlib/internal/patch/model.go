package patch

import (
	"iter"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Cell is a box that is either cut in two along an axis, or a leaf. Cells never change once they are shared.
type Cell struct {
	Box      region.Box `json:"box"`
	Axis     int        `json:"axis,omitempty"`
	Children []*Cell    `json:"children,omitempty"`

	// A leaf has one patch for each material in it, and none if it misses the domain.
	Basis   Basis    `json:"basis,omitzero"`
	Patches []*Patch `json:"patches,omitempty"`
}

// Patch is the fields on the part of a leaf that one material fills.
type Patch struct {
	// Span is the tight box of that part, which the local coordinates run over. Along a periodic line it is one period.
	Span region.Box `json:"span"`
	// Witness is a point in it, which tells the material.
	Witness []float64 `json:"witness,omitempty"`
	// Coefficients holds one field after another.
	Coefficients []float64 `json:"-"`
}

// IsPolynomial reports whether the tree has no waves among its features. Only a lone leaf can have any.
func (c *Cell) IsPolynomial() bool { return c.Basis.IsPolynomial() }

// Leaves visits the leaves from left to right.
func (c *Cell) Leaves() iter.Seq[*Cell] {
	return func(yield func(*Cell) bool) { c.walk(yield) }
}

func (c *Cell) walk(yield func(*Cell) bool) bool {
	if c.Children == nil {
		return yield(c)
	}
	return c.Children[0].walk(yield) && c.Children[1].walk(yield)
}

// Map returns the tree with each leaf, from left to right, replaced by a new tree.
func (c *Cell) Map(replace func(leaf *Cell) *Cell) *Cell {
	if c.Children == nil {
		return replace(c)
	}
	return &Cell{Box: c.Box, Axis: c.Axis, Children: []*Cell{c.Children[0].Map(replace), c.Children[1].Map(replace)}}
}

// Cut returns a leaf's box cut at a coordinate, with its basis on both sides and no patches.
func (c *Cell) Cut(axis int, at float64) *Cell {
	low, high := Narrowed(c.Box, axis, c.Box.Low[axis], at), Narrowed(c.Box, axis, at, c.Box.High[axis])
	return &Cell{Box: c.Box, Axis: axis, Children: []*Cell{{Box: low, Basis: c.Basis}, {Box: high, Basis: c.Basis}}}
}

// Narrowed returns a box with other bounds along one axis.
func Narrowed(box region.Box, axis int, low, high float64) region.Box {
	box = region.Box{Low: slices.Clone(box.Low), High: slices.Clone(box.High)}
	box.Low[axis], box.High[axis] = low, high
	return box
}

// Find returns the leaf that holds a point.
func (c *Cell) Find(point []float64) *Cell {
	for c.Children != nil {
		if point[c.Axis] <= c.Children[0].Box.High[c.Axis] {
			c = c.Children[0]
		} else {
			c = c.Children[1]
		}
	}
	return c
}

// Model is trees that follow one another in time. It is a system.Solution.
type Model struct {
	System  *system.System
	Windows []*Cell
	// Unknowns are in their raw form.
	Unknowns []float64
}

// RawUnknowns is part of system.Solution.
func (m Model) RawUnknowns() []float64 { return m.Unknowns }

// Patches visits every patch with its leaf.
func (m Model) Patches() iter.Seq2[*Cell, *Patch] {
	return func(yield func(*Cell, *Patch) bool) {
		for _, window := range m.Windows {
			for leaf := range window.Leaves() {
				for _, p := range leaf.Patches {
					if !yield(leaf, p) {
						return
					}
				}
			}
		}
	}
}

// Parameters returns a copy of the coefficients, patch after patch, and then of the raw unknowns.
func (m Model) Parameters() (params []float64) {
	for _, p := range m.Patches() {
		params = append(params, p.Coefficients...)
	}
	return append(params, m.Unknowns...)
}

// Cells lists the boxes within which the model is smooth, but for the surfaces of materials. None spans more
// harmonics than a Gauss rule can follow.
func (m Model) Cells() (boxes []region.Box) {
	for leaf, p := range m.Patches() {
		if p == leaf.Patches[0] {
			boxes = append(boxes, leaf.slabs(leaf.Box, 0)...)
		}
	}
	return boxes
}

// cyclesInCell is of the highest harmonic, along one axis.
const cyclesInCell = 16

// slabs cuts a box of a leaf along its periodic lines from one axis on.
func (c *Cell) slabs(box region.Box, axis int) (boxes []region.Box) {
	if axis == len(c.Basis.Lines) {
		return []region.Box{box}
	}
	line, span, low, length := c.Basis.Lines[axis], c.Patches[0].Span, box.Low[axis], box.High[axis]-box.Low[axis]
	if !line.Periodic {
		return c.slabs(box, axis+1)
	}
	n := max(1, math.Ceil(float64(line.Degree())*length/(span.High[axis]-span.Low[axis])/cyclesInCell))
	for i := n; i > 0; i-- {
		from := low + length*(i-1)/n
		boxes = append(boxes, c.slabs(Narrowed(box, axis, from, box.High[axis]), axis+1)...)
		box = Narrowed(box, axis, low, from)
	}
	return boxes
}

// Window returns the tree that holds a point.
func (m Model) Window(point []float64) *Cell {
	t := m.System.Time()
	return m.Windows[sort.Search(len(m.Windows)-1, func(w int) bool { return point[t] <= m.Windows[w].Box.High[t] })]
}

// Members is some points that lie in one patch.
type Members struct {
	Basis   Basis
	Patch   *Patch
	Indices []int
	Local   [][]float64
}

// Locate deals points out to their patches. One that lies in none goes to the nearest.
func (m Model) Locate(points system.Points) (groups []*Members) {
	points = m.wrapped(points)
	byPatch, point := map[*Patch]*Members{}, make([]float64, len(points))
	materials := materials{system: m.System, points: points}
	for i := range points.Len() {
		for a := range point {
			point[a] = points[a][i]
		}
		root := m.Window(point)
		leaf := root.Find(point)
		if !slices.ContainsFunc(leaf.Patches, func(p *Patch) bool { return distance(p.Span, point, root.Box) == 0 }) {
			leaf, _ = root.nearest(point, root.Box, math.Inf(1))
		}
		p := materials.pick(leaf, i)
		if byPatch[p] == nil {
			byPatch[p] = &Members{Basis: leaf.Basis, Patch: p}
			groups = append(groups, byPatch[p])
		}
		byPatch[p].Indices = append(byPatch[p].Indices, i)
	}
	for _, g := range groups {
		g.Local = Local(g.Patch.Span, points.Pick(g.Indices))
	}
	return groups
}

// wrapped brings points into the box along its periodic axes.
func (m Model) wrapped(points system.Points) system.Points {
	points = slices.Clone(points[:len(m.System.Axes)])
	for a, axis := range m.System.Axes {
		if !axis.Periodic {
			continue
		}
		points[a] = slices.Clone(points[a])
		for i, x := range points[a] {
			points[a][i] -= axis.Length() * math.Floor((x-axis.Min)/axis.Length())
		}
	}
	return points
}

// distance is how far a point lies outside a box, in lengths of the whole. A NaN counts as inside.
func distance(box region.Box, point []float64, whole region.Box) (sum float64) {
	for a, x := range point {
		if beyond := max(box.Low[a]-x, x-box.High[a]); beyond > 0 {
			sum += min(beyond/(whole.High[a]-whole.Low[a]), math.MaxFloat32)
		}
	}
	return sum
}

// nearest finds the leaf with the patch nearest to a point, if that is nearer than a bound.
func (c *Cell) nearest(point []float64, whole region.Box, bound float64) (leaf *Cell, _ float64) {
	if distance(c.Box, point, whole) >= bound {
		return nil, bound
	}
	for _, p := range c.Patches {
		if d := distance(p.Span, point, whole); d < bound {
			leaf, bound = c, d
		}
	}
	for _, child := range c.Children {
		if found, d := child.nearest(point, whole, bound); found != nil {
			leaf, bound = found, d
		}
	}
	return leaf, bound
}

// materials tells the patches of a leaf apart. It labels the points when it first has to.
type materials struct {
	system    *system.System
	points    system.Points
	labels    []string
	witnesses map[*Patch]string
}

func (m *materials) pick(leaf *Cell, point int) *Patch {
	if len(leaf.Patches) == 1 {
		return leaf.Patches[0]
	}
	if m.labels == nil {
		m.labels, m.witnesses = Labels(m.system.Surfaces(), m.points), map[*Patch]string{}
	}
	if _, ok := m.witnesses[leaf.Patches[0]]; !ok {
		var witnesses system.Points = make([][]float64, len(m.points))
		for _, p := range leaf.Patches {
			for a, x := range p.Witness {
				witnesses[a] = append(witnesses[a], x)
			}
		}
		for k, label := range Labels(m.system.Surfaces(), witnesses) {
			m.witnesses[leaf.Patches[k]] = label
		}
	}
	return slices.MinFunc(leaf.Patches, func(p, q *Patch) int {
		return Differences(m.witnesses[p], m.labels[point]) - Differences(m.witnesses[q], m.labels[point])
	})
}

// Labels names the material at each point, by the side that it is on of each surface.
func Labels(surfaces []region.Surface, points system.Points) []string {
	sides := make([]byte, points.Len()*len(surfaces))
	for s, surface := range surfaces {
		for i, side := range surface.Side(points) {
			if side {
				sides[i*len(surfaces)+s] = 1
			}
		}
	}
	labels, all := make([]string, points.Len()), string(sides)
	for i := range labels {
		labels[i] = all[i*len(surfaces):][:len(surfaces)]
	}
	return labels
}

// Differences counts the surfaces between two materials.
func Differences(a, b string) (n int) {
	for i := range len(a) {
		if a[i] != b[i] {
			n++
		}
	}
	return n
}

// tableEntries bounds the values of features that one evaluation holds.
const tableEntries = 1 << 23

// Jets is part of system.Solution.
func (m Model) Jets(points system.Points, jets []expr.Jet) map[expr.Jet][]float64 {
	values := map[expr.Jet][]float64{}
	for _, jet := range jets {
		values[jet] = make([]float64, points.Len())
	}
	groups := m.Locate(points)
	parallel.For(len(groups), func(k int) {
		g := groups[k]
		size := len(g.Patch.Coefficients) / len(m.System.Fields)
		chunk := tableEntries / slices.MaxFunc(g.Basis.Lines, func(l, m Line) int { return l.Size() - m.Size() }).Size()
		for from := 0; from < len(g.Indices); from += chunk {
			probe := g.Basis.At(system.Points(g.Local).Slice(from, min(from+chunk, len(g.Indices))))
			for _, jet := range jets {
				own := probe.Values(g.Patch.Coefficients[jet.Field*size:][:size], jet.Order)
				floats.Scale(Stretch(g.Patch.Span, jet.Order), own)
				for i, value := range own {
					values[jet][g.Indices[from+i]] = value
				}
			}
		}
	})
	return values
}
