package network

import (
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Batch is the layout of one training step's points as a flat input. A tower whose axes are all
// fixed at a place, such as the time tower at t = 0, is evaluated once for the whole place.
type Batch struct {
	net    *Net
	system *system.System
	size   int
	pieces [][]piece // by site
	knowns [][]*expr.Expr
}

// piece is the share of a batch that falls on one place.
type piece struct {
	share  int
	rows   []int             // of each group
	levels map[int][]float64 // of the groups whose one axis takes few values in a table, such as the times of snapshots
	grid   bool
	points int
}

// NewBatch lays out size points a site. On a grid each group draws that many rows, and the points
// are all their combinations; tables are still sampled row by row.
func NewBatch(net *Net, s *system.System, size int, grid bool) *Batch {
	b := &Batch{net: net, system: s, size: size}
	for i, site := range s.Sites {
		var pieces []piece
		for k, share := range s.Shares(i, size) {
			p := piece{share: share, grid: grid && site.Rows == nil, points: 1, levels: map[int][]float64{}}
			for g, group := range net.Groups {
				rows := 1
				if site.Rows != nil || slices.ContainsFunc(group.Axes, func(a int) bool { _, fixed := site.Places[k][a]; return !fixed }) {
					rows = share
				}
				if site.Rows != nil && len(group.Axes) == 1 {
					p.levels[g] = fewValues(site.Rows[group.Axes[0]], min(share/4, net.Width))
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

// fewValues lists a column's values in order, or nothing if there are more than most.
func fewValues(column []float64, most int) (values []float64) {
	for _, v := range column {
		if at, found := slices.BinarySearch(values, v); !found {
			if values = slices.Insert(values, at, v); len(values) > most {
				return nil
			}
		}
	}
	return values
}

// Draw appends the input of one step.
func (b *Batch) Draw(input []float64, rng *rand.Rand) []float64 {
	for site, pieces := range b.pieces {
		drawn, at := b.system.Draw(site, b.size, rng), 0
		var points system.Points
		for _, p := range pieces {
			own := drawn.Slice(at, at+p.share)
			at += p.share
			for g, group := range b.net.Groups {
				for _, a := range group.Axes {
					if p.levels[g] == nil {
						input = appendUnit(input, b.net.Axes[a], own[a][:p.rows[g]])
						continue
					}
					input = appendUnit(input, b.net.Axes[a], p.levels[g])
					for _, v := range own[a] {
						level, _ := slices.BinarySearch(p.levels[g], v)
						input = append(input, float64(level))
					}
				}
			}
			if b.knowns[site] != nil {
				points = points.Append(b.expand(p, own))
			}
		}
		input = appendKnowns(input, b.knowns[site], points)
	}
	return input
}

// expand lists the points that a piece's rows stand for.
func (b *Batch) expand(p piece, rows system.Points) system.Points {
	if !p.grid {
		return rows
	}
	points, repeat := make(system.Points, len(rows)), p.points
	for g, group := range b.net.Groups {
		repeat /= p.rows[g]
		for _, a := range group.Axes {
			points[a] = make([]float64, p.points)
			for i := range points[a] {
				points[a][i] = rows[a][i/repeat%p.rows[g]]
			}
		}
	}
	return points
}

// Losses builds each term's mean square, as a vector, from an input that Draw made.
func (b *Batch) Losses(w Weights, input *graph.Node) *graph.Node {
	in := reader{input: input}
	var queries []query
	sites, points := make([]leaves, len(b.pieces)), make([]int, len(b.pieces))
	for site, pieces := range b.pieces {
		l := b.net.laplacianOf(b.system.Residuals(site))
		for _, p := range pieces {
			q := query{coordinates: make([]node, len(b.net.Axes)), grid: p.grid, picks: map[int]node{}, jets: expr.Jets(b.system.Residuals(site)...), laplacian: l}
			for g, group := range b.net.Groups {
				for _, a := range group.Axes {
					if levels := len(p.levels[g]); levels > 0 {
						q.coordinates[a] = in.column(levels)
						q.picks[g] = graph.OneHot(graph.ConvertDType(in.next(p.share), dtypes.Int32), levels, input.DType())
					} else {
						q.coordinates[a] = in.column(p.rows[g])
					}
				}
			}
			queries, points[site] = append(queries, q), points[site]+p.points
		}
		sites[site] = leaves{map[expr.Jet]node{}, in.knowns(b.knowns[site], points[site]), unknownValues(b.system.Unknowns, w[len(w)-1]), input}
	}
	answers := (&pass{Net: b.net, weights: w}).run(queries)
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
		losses[i] = graph.ReduceAllMean(graph.Square(sites[t.Site].build(t.Residual, points[t.Site])))
	}
	return graph.Stack(losses, 0)
}
