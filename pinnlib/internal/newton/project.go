package newton

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// fitDamping keeps the coefficients of a fit on a cut patch moderate. A fit is only ever a start or a diagnosis.
const fitDamping = 1e-11

// Zero is the vector of zero fields, with the unknowns at their starts.
func (s *Space) Zero() []float64 {
	return append(make([]float64, s.size-len(s.Unknowns)), s.Starts()...)
}

// Project approximates a solution in the space. Patches that it shares with the space are taken over as they are.
func (s *Space) Project(ctx context.Context, u system.Solution) ([]float64, error) {
	x := make([]float64, s.size)
	if copy(s.unknowns(x), u.RawUnknowns()); s.held != nil {
		copy(s.unknowns(x), s.held)
	}
	return x, s.eachLeaf(ctx, func(l *leaf) {
		for _, p := range l.pieces {
			switch own := x[p.at:][:s.blocks[p.block]]; {
			case p.takeOver(u, own):
			case p.whole && l.Basis.IsPolynomial() && len(s.Axes) < ManyAxes:
				copy(own, patch.Interpolate(u, s.FieldJets(), l.Basis, p.span))
			default:
				s.fit(ctx, p, u, x)
			}
		}
	})
}

func (p *piece) takeOver(u system.Solution, coefficients []float64) bool {
	m, ok := u.(patch.Model)
	if !ok {
		return false
	}
	at := m.Locate(columnsOf(p.witness))[0]
	same := slices.Equal(at.Patch.Span.Low, p.span.Low) && slices.Equal(at.Patch.Span.High, p.span.High)
	for a, line := range at.Basis.Lines {
		own := p.leaf.Basis.Lines[a]
		same = same && line.Periodic == own.Periodic && line.Cycles() == own.Cycles() && line.Size() <= own.Size()
	}
	if same {
		patch.Transfer(at.Basis, at.Patch.Coefficients, p.leaf.Basis, coefficients)
	}
	return same
}

func (s *Space) fit(ctx context.Context, p *piece, u system.Solution, x []float64) {
	on, values := p.inside, u.Jets(p.inside.columns, s.FieldJets())
	qr, err := lsq.Damped(ctx, len(on.roots), p.leaf.features, fitDamping, func(i int, row []float64) {
		on.probe.AddRow(row, i, expr.Order{}, on.roots[i])
	})
	for f := 0; f < len(s.Fields) && err == nil; f++ {
		floats.Mul(values[expr.Jet{Field: f}], on.roots)
		copy(p.field(x, f), qr.Solve(values[expr.Jet{Field: f}]))
	}
}

// Spectrum is, for each product of a leaf's basis, the largest size that it has in a field of x, relative to that
// field's unit. On a cut patch, or with waves, coefficients say nothing, so the products are first made orthonormal on it in the
// order of their rank, with the lowest first.
func (s *Space) Spectrum(ctx context.Context, leaf int, x, units, rank []float64) []float64 {
	l := s.leaves[leaf]
	spectrum, order := make([]float64, l.features), make([]int, l.features)
	floats.ArgsortStable(slices.Clone(rank), order)
	for _, p := range l.pieces {
		sizes := func(f int) []float64 { return p.field(x, f) }
		if !p.whole || !l.IsPolynomial() {
			sizes = p.orthogonalised(ctx, x, order)
		}
		for f, unit := range units {
			for i, size := range sizes(f) {
				spectrum[i] = max(spectrum[i], math.Abs(size)/unit)
			}
		}
	}
	return spectrum
}

func (p *piece) orthogonalised(ctx context.Context, x []float64, order []int) func(field int) []float64 {
	on, unordered := p.inside, make([]float64, len(order))
	qr, _ := lsq.Damped(ctx, len(on.roots), len(order), damping, func(i int, row []float64) { // The caller asks ctx.
		clear(unordered)
		on.probe.AddRow(unordered, i, expr.Order{}, on.roots[i])
		copy(row, pick(unordered, order))
	})
	return func(f int) []float64 {
		values, sizes := on.jet(x, expr.Jet{Field: f}), make([]float64, len(order))
		floats.Mul(values, on.roots)
		for k, size := range qr.Rotated(values) {
			sizes[order[k]] = size
		}
		return sizes
	}
}

// Defined reports whether every residual of x, and its slopes, are finite.
func (s *Space) Defined(x []float64) bool {
	env := s.evaluate(x)
	for _, l := range s.leaves {
		for _, g := range l.groups {
			values := s.eval(env, g.sample, g.form, append([]*expr.Expr{g.form.Expr}, g.form.byJet...)...)
			if slices.ContainsFunc(slices.Concat(values...), system.NotFinite) {
				return false
			}
		}
	}
	return true
}

// Lift adds 1 to the fields of x that are zero throughout.
func (s *Space) Lift(x []float64) {
	for f, size := range s.Measure(x).RMS() {
		for i := 0; i < len(s.pieces) && size == 0; i++ {
			s.pieces[i].field(x, f)[0] = 1
		}
	}
}

// Peak is the point of a leaf at which a field of x is largest, relative to its unit.
func (s *Space) Peak(leaf int, x, units []float64) (point []float64) {
	largest := -1.0
	for _, p := range s.leaves[leaf].pieces {
		for f, unit := range units {
			for i, v := range p.inside.jet(x, expr.Jet{Field: f}) {
				if size := math.Abs(v) / unit; size > largest {
					largest, point = size, slices.Concat(p.inside.columns.Slice(i, i+1)...)
				}
			}
		}
	}
	return point
}

// Embedding returns Project for the vectors of a space with the same cells and spans at lower degrees. It only copies
// coefficients, unless the finer rules of this space have found a sliver more.
func (s *Space) Embedding(poorer *Space) func(x []float64) []float64 {
	sources := make([]float64, s.size) // the index in x of each coefficient, plus 1
	for i, l := range s.leaves {
		theirs := poorer.leaves[i].pieces
		for _, p := range l.pieces {
			k := slices.IndexFunc(theirs, func(q *piece) bool { return q.label == p.label && holds(p.span, q.span) && holds(q.span, p.span) })
			if k < 0 {
				return func(x []float64) []float64 {
					projected, _ := s.Project(context.Background(), poorer.Model(x)) // It fails only if the context ends.
					return projected
				}
			}
			own := make([]float64, poorer.blocks[theirs[k].block])
			for j := range own {
				own[j] = float64(theirs[k].at + j + 1)
			}
			patch.Transfer(theirs[k].leaf.Basis, own, l.Basis, sources[p.at:])
		}
	}
	return func(x []float64) []float64 {
		embedded := make([]float64, s.size)
		for i, source := range sources {
			if source > 0 {
				embedded[i] = x[int(source)-1]
			}
		}
		return embedded
	}
}

// Uncut reports whether every patch fills its cell.
func (s *Space) Uncut() bool {
	return !slices.ContainsFunc(s.pieces, func(p *piece) bool { return !p.whole })
}
