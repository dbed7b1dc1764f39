package newton

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Space is the functions on one tree of patches, with the rows that judge them. A function is a vector: each
// patch's coefficients, field after field, and then the raw unknowns. A space is not safe for concurrent use.
type Space struct {
	*Equations
	Settings
	Root *patch.Cell

	leaves  []*leaf
	byCell  map[*patch.Cell]*leaf
	pieces  []*piece
	series  []series
	blocks  []int // the number of columns of each piece, of the unknowns, and then of each trace
	size    int   // of a vector
	rows    int
	measure float64 // of the domain's part in the tree
	instant instant
}

// Settings are what a space needs beside its tree.
type Settings struct {
	// Start, in any time window but the first, is the solution before it.
	Start system.Solution
	// Sizes are the fields' deviations as far as they are known, or nil.
	Sizes []float64
	// DataWeight multiplies the misfit of the data, beside one patch's equations.
	DataWeight float64
	// Relief is the share of the sources and boundary values that is left out, on the way to a hard problem.
	Relief float64
	// Damping, if above the usual, holds back the changes that the equations leave undetermined.
	Damping float64
}

// leaf is a cell with its rows.
type leaf struct {
	*patch.Cell
	cuts     []region.Surface // those of the materials that pass through it
	features int
	time     int // the axis, or -1
	instant  *instant
	pieces   []*piece
	samples  []*sample
	groups   []*group
	// Its rows start at first, with the heavy ones.
	first, heavy, rows int
}

// balancedDegree is the highest in time at which the truncation leaves a patch enough features in space to balance.
func (l *leaf) balancedDegree() int {
	if l.time < 0 || len(l.Box.Low) == 1 || len(l.Box.Low) >= ManyAxes {
		return 0
	}
	return l.Basis.Lines[l.time].Degree()*4/5 - 1
}

// piece is a patch.
type piece struct {
	leaf      *leaf
	span      region.Box
	witness   []float64
	label     string
	whole     bool // it fills its cell
	inside    *sample
	block, at int
}

func (p *piece) field(x []float64, f int) []float64 {
	return x[p.at+f*p.leaf.features:][:p.leaf.features]
}

// group is the rows that one expression has on one sample.
type group struct {
	*sample
	form   *form
	kind   kind
	weight float64
	target []float64 // of a start
	other  *sample   // the far side of a jump
	trace  *trace    // of a face
	part   int       // the block of a patch's part of an integral
	// moments give the heavy rows from the light ones.
	moments [][]float64
	// The rows' places in b.
	heavyAt, lightAt int
}

type kind int

const (
	equationRows kind = iota // over the domain
	conditionRows
	dataRows
	startRows
	jumpRows
	integralRows // which are heavy ones only
)

// NewSpace lays out the rows on a tree. Leaves that have patches keep their spans. It fails only if ctx ends.
func (e *Equations) NewSpace(ctx context.Context, root *patch.Cell, settings Settings) (*Space, error) {
	s := &Space{Equations: e, Settings: settings, Root: root, byCell: map[*patch.Cell]*leaf{}}
	for cell := range root.Leaves() {
		l := &leaf{Cell: cell, features: cell.Basis.Size(), time: e.Time(), instant: &s.instant}
		s.leaves, s.byCell[cell] = append(s.leaves, l), l
	}
	if err := s.eachLeaf(ctx, s.furnish); err != nil {
		return nil, err
	}
	for _, l := range s.leaves {
		for _, p := range l.pieces {
			p.block, p.at = len(s.pieces), s.size
			s.pieces, s.blocks = append(s.pieces, p), append(s.blocks, l.features*len(e.Fields))
			s.size, s.measure = s.size+s.blocks[p.block], s.measure+p.inside.measure
		}
	}
	s.blocks, s.size = append(s.blocks, len(e.Unknowns)), s.size+len(e.Unknowns)
	s.addData()
	s.addStart()
	s.addIntegrals()
	if err := s.addFaces(ctx); err != nil {
		return nil, err
	}
	s.numberRows()
	return s, nil
}

func (s *Space) eachLeaf(ctx context.Context, work func(*leaf)) error {
	parallel.For(len(s.leaves), func(i int) {
		if ctx.Err() == nil {
			work(s.leaves[i])
		}
	})
	return ctx.Err()
}

func (s *Space) addTerms(on *sample, site int, k kind) {
	for i, t := range s.Terms {
		if t.Site == site && s.weights[i] > 0 {
			on.add(&group{form: s.terms[i], kind: k, weight: math.Sqrt(s.weights[i])})
		}
	}
}

// add gives a sample, and so its leaf, some rows.
func (s *sample) add(g *group) {
	g.sample, s.leaf.groups = s, append(s.leaf.groups, g)
	if s.need(g.form.jets...); g.other != nil {
		g.other.need(g.form.jets...)
	}
	if g.kind == dataRows {
		return
	}
	if s.lowMoments == nil {
		s.lowMoments = lowMoments(s.local, s.roots, s.leaf.time, s.leaf.balancedDegree())
	}
	g.moments = s.lowMoments
}

// light is the number of the group's rows that stand for a point each.
func (g *group) light() int {
	if g.kind == integralRows {
		return 0
	}
	return len(g.roots)
}

// addData gives each observation to its patch, with the same weight in all.
func (s *Space) addData() {
	if !s.HasData() {
		return
	}
	model := s.Model(make([]float64, s.size))
	pieces, k := map[*patch.Patch]*piece{}, 0
	for _, p := range model.Patches() {
		pieces[p], k = s.pieces[k], k+1
	}
	for site := range s.Sites {
		rows := s.Sites[site].Rows
		if rows == nil {
			continue
		}
		weights := s.dataWeights(site)
		for _, members := range model.Locate(rows) {
			own, p := rows.Pick(members.Indices), pieces[members.Patch]
			sample := p.newSample(own, own, pick(weights, members.Indices))
			sample.local, sample.probe = members.Local, p.leaf.Basis.At(members.Local) // A periodic axis wraps them.
			s.addTerms(sample, site, dataRows)
		}
	}
}

// addStart matches a window to the one before it.
func (s *Space) addStart() {
	if s.Start == nil {
		return
	}
	t := s.Time()
	parallel.For(len(s.leaves), func(i int) {
		l := s.leaves[i]
		if len(l.pieces) == 0 || l.Box.Low[t] != s.Root.Box.Low[t] {
			return
		}
		for _, sample := range s.deal(l, func(p *piece) region.Rule {
			return s.rule(region.Place{}, patch.Narrowed(p.span, t, l.Box.Low[t], l.Box.Low[t]), l.cuts, l.Basis)
		}) {
			for _, f := range s.starts {
				sample.add(&group{form: f, kind: startRows, weight: 1, target: s.Start.Jets(sample.columns, f.jets)[f.jets[0]]})
			}
		}
	})
}

// rank puts initial conditions last, and in the order of a later window's start, so that both share a factorisation.
func (s *Space) rank(g *group) int {
	t := s.Time()
	if t < 0 || len(g.form.jets) != 1 || g.kind != conditionRows && g.kind != startRows || floats.Max(g.local[t]) > -1 {
		return 0
	}
	return 1 + g.form.jets[0].Field*expr.MaxOrder + int(g.form.jets[0].Order[t])
}

func (s *Space) numberRows() {
	for _, l := range s.leaves {
		slices.SortStableFunc(l.groups, func(g, h *group) int { return cmp.Compare(s.rank(g), s.rank(h)) })
		l.first = s.rows
		for _, g := range l.groups {
			g.heavyAt, l.heavy = l.first+l.heavy, l.heavy+len(g.moments)
		}
		l.rows = l.heavy
		for _, g := range l.groups {
			g.lightAt, l.rows = l.first+l.rows, l.rows+g.light()
		}
		s.rows += l.rows
	}
}

// Size is the length of a vector.
func (s *Space) Size() int { return s.size }

func (s *Space) unknowns(x []float64) []float64 { return x[s.size-len(s.Unknowns):] }

// Model returns a vector as a solution of its own.
func (s *Space) Model(x []float64) patch.Model {
	x = slices.Clone(x)
	root := s.Root.Map(func(cell *patch.Cell) *patch.Cell {
		filled := &patch.Cell{Box: cell.Box, Basis: cell.Basis}
		for _, p := range s.byCell[cell].pieces {
			filled.Patches = append(filled.Patches, &patch.Patch{Span: p.span, Witness: p.witness, Coefficients: x[p.at:][:s.blocks[p.block]]})
		}
		return filled
	})
	return patch.Model{System: s.System, Windows: []*patch.Cell{root}, Unknowns: s.unknowns(x)}
}
