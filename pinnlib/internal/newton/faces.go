package newton

import (
	"cmp"
	"context"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// face is where the high side of one leaf meets the low side of another, directly or round a periodic axis.
type face struct {
	leaves [2]*leaf
	axis   int
	parts  []facePart
}

// facePart is the points of a face that lie between the same two pieces.
type facePart struct {
	pieces         [2]*piece
	columns, aside [2]system.Points
	weights        []float64
	span           region.Box
	joins          []join
}

// trace is a polynomial on a face that stands for a joined quantity, or a derivative of that polynomial.
type trace struct {
	block int
	basis patch.Basis
	span  region.Box
	local [][]float64
	order expr.Order
	of    *form // the joined quantity, whose scale is the polynomial's unit
}

// touching visits the pairs of leaves, on the high side of one tree and the low side of another, that share a face.
func touching(low, high *patch.Cell, axis int, visit func(low, high *patch.Cell)) {
	for a := range low.Box.Low {
		if a != axis && min(low.Box.High[a], high.Box.High[a]) <= max(low.Box.Low[a], high.Box.Low[a]) {
			return
		}
	}
	switch {
	case low.Children != nil:
		if low.Axis != axis {
			touching(low.Children[0], high, axis, visit)
		}
		touching(low.Children[1], high, axis, visit)
	case high.Children != nil:
		touching(low, high.Children[0], axis, visit)
		if high.Axis != axis {
			touching(low, high.Children[1], axis, visit)
		}
	default:
		visit(low, high)
	}
}

func (s *Space) findFaces() (faces []*face) {
	between := func(low, high *patch.Cell, axis int) {
		touching(low, high, axis, func(low, high *patch.Cell) {
			leaves := [2]*leaf{s.byCell[low], s.byCell[high]}
			if len(leaves[0].pieces) > 0 && len(leaves[1].pieces) > 0 && !low.Basis.Lines[axis].Periodic {
				faces = append(faces, &face{leaves: leaves, axis: axis})
			}
		})
	}
	for a, axis := range s.Axes {
		if axis.Periodic {
			between(s.Root, s.Root, a)
		}
	}
	for pending := []*patch.Cell{s.Root}; len(pending) > 0; pending = append(pending[1:], pending[0].Children...) {
		if c := pending[0]; c.Children != nil {
			between(c.Children[0], c.Children[1], c.Axis)
		}
	}
	return faces
}

func (s *Space) addFaces(ctx context.Context) error {
	faces := s.findFaces()
	parallel.For(len(faces), func(i int) {
		if ctx.Err() == nil {
			s.divide(faces[i])
		}
	})
	for _, f := range faces {
		for _, part := range f.parts {
			s.addFacePart(f, part)
		}
	}
	return ctx.Err()
}

// basis holds what the fields of either side can be on the face.
func (f *face) basis() patch.Basis {
	low, high := f.leaves[0].Basis, f.leaves[1].Basis
	b := low.Raised(func(a int) int { return max(0, high.Lines[a].Degree()-low.Lines[a].Degree()) })
	b.Lines[f.axis] = patch.Polynomials(0)
	return b
}

// divide finds a face's points between each pair of pieces.
func (s *Space) divide(f *face) {
	for _, low := range f.leaves[0].pieces {
		for _, high := range f.leaves[1].pieces {
			if part, ok := s.between(f, [2]*piece{low, high}); ok {
				f.parts = append(f.parts, part)
			}
		}
	}
}

func (s *Space) between(f *face, pieces [2]*piece) (part facePart, ok bool) {
	low, high := pieces[0], pieces[1]
	part = facePart{pieces: pieces, span: low.span, joins: s.smooth[f.axis]}
	for a := range s.Axes {
		from, to := max(low.span.Low[a], high.span.Low[a]), min(low.span.High[a], high.span.High[a])
		if a == f.axis {
			from, to = low.leaf.Box.High[a], low.leaf.Box.High[a]
		} else if from >= to {
			return part, false
		}
		part.span = patch.Narrowed(part.span, a, from, to)
	}
	rule := s.rule(region.Place{}, part.span, slices.Concat(low.leaf.cuts, high.leaf.cuts), f.basis())
	n := len(rule.Weights)
	if n == 0 {
		return part, false
	}
	rule.Normals = slices.Repeat([][]float64{make([]float64, n)}, len(s.Axes))
	rule.Normals[f.axis] = slices.Repeat([]float64{1}, n)
	part.columns = [2]system.Points{withNormals(rule), withNormals(rule)}
	part.columns[1][f.axis] = slices.Repeat([]float64{high.leaf.Box.Low[f.axis]}, n)
	part.aside = [2]system.Points{s.nudged(part.columns[0], -1), s.nudged(part.columns[1], 1)}
	theirs := slices.Repeat([]bool{true}, n)
	for side, p := range pieces {
		inside := s.inShape(part.aside[side])
		for i, found := range p.leaf.piecesAt(part.aside[side]) {
			theirs[i] = theirs[i] && found == p && inside[i] != 0
		}
	}
	own := indicesOf(theirs, true)
	if own == nil {
		return part, false
	}
	var labels [2]string
	for side := range 2 {
		part.columns[side], part.aside[side] = part.columns[side].Pick(own), part.aside[side].Pick(own)
		labels[side] = patch.Labels(s.surfaces, part.aside[side][:len(s.Axes)].Slice(0, 1))[0]
	}
	if part.weights = pick(rule.Weights, own); labels[0] != labels[1] && f.axis != s.Time() {
		part.joins = s.material
	}
	return part, true
}

func (e *Equations) inShape(points system.Points) []float64 {
	if e.Domain.Shape == nil {
		return slices.Repeat([]float64{1}, points.Len())
	}
	return e.Domain.Shape.Eval(expr.Env{Columns: points})
}

func (s *Space) addFacePart(f *face, part facePart) {
	var samples [2]*sample
	for side, p := range part.pieces {
		samples[side] = p.newSample(part.columns[side], part.aside[side], part.weights)
	}
	basis, local := f.basis(), patch.Local(part.span, part.columns[0])
	size := basis.Size()
	for _, j := range part.joins {
		for _, t := range append([]tangent{{form: j.form}}, j.along...) {
			own := &trace{block: len(s.blocks), basis: basis, span: part.span, local: local, order: t.order, of: j.form}
			samples[0].add(&group{form: t.form, kind: jumpRows, weight: 1, other: samples[1], trace: own})
			samples[1].add(&group{form: t.form, kind: jumpRows, weight: 1, other: samples[0], trace: own})
		}
		s.blocks = append(s.blocks, size)
	}
}

// addInterfaces joins the pieces of one leaf, on the span of the smaller of each pair. They are removed together, so
// they need no traces.
func (s *Space) addInterfaces(l *leaf) {
	bySize := slices.Clone(l.pieces)
	slices.SortStableFunc(bySize, func(p, q *piece) int { return cmp.Compare(volumeOf(p.span), volumeOf(q.span)) })
	for rank, smaller := range bySize[:len(bySize)-1] {
		rule := s.Domain.Interface(smaller.reach(), l.cuts, counts(l.Basis))
		if len(rule.Weights) == 0 {
			continue
		}
		columns := withNormals(rule)
		aside := [2]system.Points{s.nudged(columns, -1), s.nudged(columns, 1)}
		pairs := make([][2]*piece, columns.Len())
		for side := range 2 {
			for i, p := range l.piecesAt(aside[side]) {
				pairs[i][side] = p
			}
		}
		for _, own := range partition(pairs) {
			pair := pairs[own[0]]
			if pair[0] == pair[1] || min(slices.Index(bySize, pair[0]), slices.Index(bySize, pair[1])) != rank {
				continue
			}
			near := pair[0].newSample(columns.Pick(own), aside[0].Pick(own), pick(rule.Weights, own))
			far := pair[1].newSample(columns.Pick(own), aside[1].Pick(own), pick(rule.Weights, own))
			for _, j := range s.material {
				near.add(&group{form: j.form, kind: jumpRows, weight: 1, other: far})
			}
		}
	}
}
