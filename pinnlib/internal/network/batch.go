package network

import (
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Batch is the layout of one training step's points as a flat input. A tower whose axes are all
// fixed at a place, such as the time tower at t = 0, is evaluated once for the whole place.
type Batch struct {
	// Causal, unless zero, is ε of the causal weights on the equations over the whole domain.
	Causal float64
	// Adjust, unless nil, may change the points that a site has drawn.
	Adjust func(site int, points system.Points, rng *rand.Rand)

	net    *Net
	system *system.System
	size   int
	pieces [][]piece // by site
	knowns [][]*expr.Expr
}

// piece is the share of a batch that falls on one place, or on a table.
type piece struct {
	share  int
	rows   []int // of each group
	grid   bool
	points int

	snapshots *snapshots         // of a table that has them
	series    map[position][]int // of a table that is sampled on a grid
}

// NewBatch lays out size points a site. On a grid each group draws that many rows, and the points are all their
// combinations. A table of whole snapshots then gives size positions at all its times, and any other size rows.
func NewBatch(net *Net, s *system.System, size int, grid bool) *Batch {
	b := &Batch{net: net, system: s, size: size}
	for i, site := range s.Sites {
		var pieces []piece
		for k, share := range s.Shares(i, size) {
			p := piece{share: share, grid: grid, points: 1}
			if site.Rows != nil {
				p.snapshots, p.series = net.sampling(site.Rows, share, grid)
				p.grid = p.series != nil
			} else {
				p.grid = grid && b.factorises(site.Places[k])
			}
			for g, group := range net.Groups {
				rows := 1
				if p.byTime(g) {
					rows = len(p.snapshots.times)
				} else if site.Rows != nil || slices.ContainsFunc(group.Axes, func(a int) bool { return !expr.Place(site.Places[k]).Fixes(a) }) {
					rows = share
				}
				p.rows, p.points = append(p.rows, rows), p.points*rows
			}
			if !p.grid {
				p.points = share
			}
			pieces = append(pieces, p)
		}
		b.pieces, b.knowns = append(b.pieces, pieces), append(b.knowns, knownsOf(s.Residuals(i)...))
	}
	return b
}

// factorises reports whether every combination of the groups' rows lies on the place again. Any other place is
// sampled point by point.
func (b *Batch) factorises(place region.Place) bool {
	t, space := b.system.Time(), b.system.Space()
	holdsSpace := func(g Group) bool {
		return !slices.ContainsFunc(space, func(a int) bool { return !slices.Contains(g.Axes, a) })
	}
	return b.system.Domain.Plain(place) ||
		slices.ContainsFunc(b.net.Groups, holdsSpace) && (place.Where == nil || !place.Where.Uses(t, t+1))
}

// byTime reports whether a group's rows are the times of snapshots.
func (p piece) byTime(group int) bool { return p.snapshots != nil && p.snapshots.group == group }

// Draw appends the input of one step: for each piece its groups' rows, and for snapshots off a grid the one that each
// point is in. The known parts of a site's residuals follow its pieces, and then its integrals.
func (b *Batch) Draw(input []float64, rng *rand.Rand) []float64 {
	for site, pieces := range b.pieces {
		drawn, at := b.system.Draw(site, b.size, rng), 0
		if b.Adjust != nil {
			b.Adjust(site, drawn, rng)
		}
		integrals := expr.Integrals(b.system.Residuals(site)...)
		var points system.Points
		for _, p := range pieces {
			own := drawn.Slice(at, at+p.share)
			at += p.share
			for g, group := range b.net.Groups {
				for _, a := range group.Axes {
					rows := own[a][:p.rows[g]]
					if p.byTime(g) {
						rows = p.snapshots.times
					}
					input = appendUnit(input, b.net.Axes[a], rows)
				}
			}
			for i := 0; i < p.share && p.snapshots != nil && !p.grid; i++ {
				input = append(input, float64(p.snapshots.index(own, i)))
			}
			if b.knowns[site] != nil || integrals != nil {
				points = points.Append(b.expand(site, p, own))
			}
		}
		input = b.net.appendIntegrals(appendKnowns(input, b.knowns[site], points), integrals, points)
	}
	return input
}

// expand lists the points that a piece's rows stand for.
func (b *Batch) expand(site int, p piece, rows system.Points) system.Points {
	if !p.grid {
		return rows
	}
	if p.series != nil {
		indices := make([]int, p.points)
		for i := range p.share {
			for k, row := range p.series[p.snapshots.position(rows[:len(b.net.Axes)], i)] {
				indices[[]int{k*p.share + i, i*len(p.snapshots.times) + k}[p.snapshots.group]] = row
			}
		}
		return b.system.Sites[site].Rows.Pick(indices)
	}
	points, repeat := make(system.Points, len(rows)), p.points
	for g, group := range b.net.Groups {
		repeat /= p.rows[g]
		for _, axis := range group.Axes {
			for a := axis; a < len(rows); a += len(b.net.Axes) { // The normal along an axis goes with it.
				points[a] = make([]float64, p.points)
				for i := range points[a] {
					points[a][i] = rows[a][i/repeat%p.rows[g]]
				}
			}
		}
	}
	return points
}

// Losses builds each term's mean square, as a vector, from an input that Draw made.
func (b *Batch) Losses(w Weights, input *graph.Node) *graph.Node {
	in := reader{input: input}
	forward := &pass{Net: b.net, weights: w}
	var queries []query
	var first []int // each site's first query
	sites, points := make([]leaves, len(b.pieces)), make([]int, len(b.pieces))
	for site, pieces := range b.pieces {
		first = append(first, len(queries))
		l := b.net.laplacianOf(b.system.Residuals(site))
		for _, p := range pieces {
			q := query{coordinates: make([]node, len(b.net.Axes)), grid: p.grid, jets: expr.Jets(b.system.Residuals(site)...), laplacian: l}
			if q.jets == nil { // Only integrals hold a field here.
				q.jets = []expr.Jet{{}}
			}
			for g, group := range b.net.Groups {
				for _, a := range group.Axes {
					q.coordinates[a] = in.column(p.rows[g])
				}
			}
			if s := p.snapshots; s != nil && !p.grid {
				q.picks = map[int]node{s.group: graph.OneHot(graph.ConvertDType(in.next(p.share), dtypes.Int32), len(s.times), input.DType())}
			}
			queries, points[site] = append(queries, q), points[site]+p.points
		}
		own := leaves{jets: map[expr.Jet]node{}, nodes: in.knowns(b.knowns[site], points[site]), like: input}
		own.unknowns = unknownValues(b.system.Unknowns, w[len(w)-1])
		own.integrals = forward.integrals(&in, own.unknowns, expr.Integrals(b.system.Residuals(site)...), points[site])
		sites[site] = own
	}
	answers := forward.run(queries)
	for site, pieces := range b.pieces {
		for _, jet := range expr.Jets(b.system.Residuals(site)...) {
			if answers[0][jet] == nil { // It is part of a Laplacian.
				sites[site].jets[jet] = graph.BroadcastToDims(graph.ConstAs(input, 0), points[site])
				continue
			}
			parts := make([]node, len(pieces))
			for k := range parts {
				parts[k] = answers[k][jet]
			}
			sites[site].jets[jet] = graph.Concatenate(parts, 0)
		}
		answers = answers[len(pieces):]
	}
	losses := make([]node, len(b.system.Terms))
	for i, t := range b.system.Terms {
		squares := graph.Square(sites[t.Site].build(t.Residual, points[t.Site]))
		if b.Causal > 0 && b.system.OverDomain(t) {
			losses[i] = causalMean(squares, queries[first[t.Site]].coordinates[b.system.Time()], b.Causal)
		} else {
			losses[i] = graph.ReduceAllMean(squares)
		}
	}
	return graph.Stack(losses, 0)
}
