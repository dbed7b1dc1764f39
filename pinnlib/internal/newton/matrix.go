package newton

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
)

// summand adds to a group's rows, from a column on, a derivative of some features times a gain at each point.
// With no basis it adds the gain itself.
type summand struct {
	column int
	basis  patch.Basis
	local  [][]float64
	probe  *patch.Probe // at the unrounded points, if there is one
	order  expr.Order
	gains  []float64
}

// recipe is all that a leaf's matrix is made from.
type recipe struct {
	*leaf
	blocks   []int
	columns  map[int]int // the first of each block
	width    int
	summands [][]summand // by group
	bundles  []lsq.Bundle
}

// column gives a block its place in the leaf's rows when it is first needed.
func (r *recipe) column(block, size int) int {
	if _, ok := r.columns[block]; !ok {
		r.blocks, r.columns[block], r.width = append(r.blocks, block), r.width, r.width+size
	}
	return r.columns[block]
}

// nodes returns the Jacobian as a tree of the cells' shape, and the size of each block of columns.
func (l *Linear) nodes() (*lsq.Node, []int) {
	nodes, linear := make([]*lsq.Node, len(l.leaves)), l.Linear() && l.series == nil
	parallel.For(len(nodes), func(i int) {
		r := l.recipe(i)
		nodes[i] = &lsq.Node{Rows: r.rows, Blocks: r.blocks, Bundles: r.bundles}
		nodes[i].Fill = func(set func(int, []float64)) { r.fill(linear, set) }
		if linear {
			nodes[i].Key = r.key()
		}
	})
	next := 0
	var mirror func(c *patch.Cell) *lsq.Node
	mirror = func(c *patch.Cell) *lsq.Node {
		if c.Children != nil {
			return &lsq.Node{Children: []*lsq.Node{mirror(c.Children[0]), mirror(c.Children[1])}}
		}
		next++
		return nodes[next-1]
	}
	return l.withSums(mirror(l.Root)), l.blocks
}

func (l *Linear) recipe(i int) *recipe {
	r := &recipe{leaf: l.leaves[i], columns: map[int]int{}}
	scales := map[int]float64{} // the unit of each trace
	for k, g := range r.groups {
		own := l.scaled[i][k]
		gains := func(slopes []float64, unit float64) []float64 {
			gains := make([]float64, len(g.roots))
			for i, root := range g.roots {
				gains[i] = root * roundRelative(own.factor*unit*slopes[i], keptBits)
			}
			return gains
		}
		var summands []summand
		onFields := func(on *sample, slopes [][]float64, sign float64) {
			for j, jet := range g.form.jets {
				column := r.column(on.block, l.blocks[on.block]) + jet.Field*r.features
				order, rated := r.inSpace(jet.Order)
				unit := sign * l.sizes[on.block][jet.Field] * patch.Stretch(on.span, order)
				for range rated {
					unit *= l.instant.rate
				}
				summands = append(summands, summand{column, r.Basis, on.local, on.probe, order, gains(slopes[j], unit)})
			}
		}
		onFields(g.sample, own.near, 1)
		switch t := g.trace; {
		case t != nil:
			if t.of == g.form {
				scales[t.block] = own.scale
			}
			ones, unit := slices.Repeat([]float64{1}, len(g.roots)), -scales[t.block]*patch.Stretch(t.span, t.order)
			summands = append(summands, summand{r.column(t.block, l.blocks[t.block]), t.basis, t.local, nil, t.order, gains(ones, unit)})
		case g.other != nil:
			onFields(g.other, own.far, -1)
		}
		for u, slopes := range own.unknowns {
			share := 1.0
			if g.trace != nil {
				share = 0.5
			}
			summands = append(summands, summand{column: r.column(len(l.pieces), len(l.Unknowns)) + u, gains: gains(slopes, share)})
		}
		r.summands = append(r.summands, append(summands, l.onIntegrals(r, g, own.integrals, gains)...))
	}
	r.bundles = l.bundles(r, l.scaled[i])
	return r
}

// leastBundle is the size of the smallest trace whose rows are worth a factorisation of their own.
const leastBundle = 5

// bundles gathers the rows that match one side of a face to a trace, where the trace can be all that the side can.
func (l *Linear) bundles(r *recipe, slopes []scaled) (bundles []lsq.Bundle) {
	for k, g := range r.groups {
		t := g.trace
		if t == nil || t.of != g.form || l.blocks[t.block] < leastBundle || !r.spanned(g, slopes[k]) {
			continue
		}
		byField := func(a, b expr.Jet) int { return a.Field - b.Field }
		first, last := slices.MinFunc(g.form.jets, byField).Field, slices.MaxFunc(g.form.jets, byField).Field
		b := lsq.Bundle{Block: t.block, From: r.columns[g.block] + first*r.features, To: r.columns[g.block] + (last+1)*r.features}
		for _, h := range r.groups {
			if h.sample != g.sample || h.trace == nil || h.trace.block != t.block {
				continue
			}
			for m := range h.moments {
				b.Rows = append(b.Rows, h.heavyAt-r.first+m)
			}
			for i := range h.light() {
				b.Rows = append(b.Rows, h.lightAt-r.first+i)
			}
		}
		slices.Sort(b.Rows)
		bundles = append(bundles, b)
	}
	return bundles
}

// spanned reports whether a joined quantity is a polynomial in its trace's basis, whatever the coefficients.
func (r *recipe) spanned(g *group, own scaled) bool {
	varies := func(slopes []float64) bool { return floats.Min(slopes) != floats.Max(slopes) }
	counts := func(slopes []float64) bool { return floats.Norm(slopes, 1) != 0 }
	return r.Basis.IsPolynomial() && g.trace.basis.IsPolynomial() && r.Basis.Truncation == g.trace.basis.Truncation &&
		len(own.near) > 0 && !slices.ContainsFunc(own.near, varies) && !slices.ContainsFunc(slices.Concat(own.unknowns, own.integrals), counts)
}

// key hashes all that fill reads.
func (r *recipe) key() lsq.Key {
	key := lsq.Key(1).Ints(r.width, r.rows)
	hashed := map[*[]float64]lsq.Key{}
	points := func(local [][]float64) lsq.Key {
		if _, ok := hashed[&local[0]]; !ok {
			hashed[&local[0]] = lsq.Key(1).Floats(slices.Concat(roundAbsolute(local)...)...)
		}
		return hashed[&local[0]]
	}
	for _, b := range r.bundles {
		key = key.Ints(b.Rows[0])
	}
	for k, g := range r.groups {
		key = key.Ints(g.heavyAt-r.first, g.lightAt-r.first, int(points(g.local))).Floats(g.roots...)
		for _, s := range r.summands[k] {
			key = key.Ints(s.column, int(s.basis.Truncation)).Floats(s.gains...)
			for a, line := range s.basis.Lines {
				for _, band := range line.Bands {
					key = key.Ints(band.Degree, line.Size(), int(s.order[a])).Floats(band.Frequency)
				}
			}
			if s.local != nil {
				key = key.Ints(int(points(s.local)))
			}
		}
	}
	return key
}

// reachOf lists the ranges of columns in which some summands have entries.
func reachOf(summands []summand) (ranges [][2]int) {
	for _, s := range summands {
		own := [2]int{s.column, s.column + 1}
		if s.probe != nil {
			own[1] = s.column + s.basis.Size()
		}
		if !slices.Contains(ranges, own) {
			ranges = append(ranges, own)
		}
	}
	return ranges
}

// fill makes the rows, at rounded points if the matrix has a key.
func (r *recipe) fill(rounded bool, set func(row int, entries []float64)) {
	row, probes := make([]float64, r.width), map[*[]float64]*patch.Probe{}
	probe := func(s summand) *patch.Probe {
		if s.local == nil || s.probe != nil && !rounded {
			return s.probe
		}
		if probes[&s.local[0]] == nil {
			probes[&s.local[0]] = s.basis.At(roundAbsolute(s.local))
		}
		return probes[&s.local[0]]
	}
	for k, g := range r.groups {
		summands, heavy := slices.Clone(r.summands[k]), make([]float64, len(g.moments)*r.width)
		for j := range summands {
			summands[j].probe = probe(summands[j])
		}
		clear(row)
		reach := reachOf(summands)
		for i := range g.roots {
			for _, part := range reach {
				clear(row[part[0]:part[1]])
			}
			for _, s := range summands {
				if s.probe == nil {
					row[s.column] += s.gains[i]
				} else if s.gains[i] != 0 {
					s.probe.AddRow(row[s.column:], i, s.order, s.gains[i])
				}
			}
			if i < g.light() {
				set(g.lightAt-r.first+i, row)
			}
			for m, q := range g.moments {
				for _, part := range reach {
					floats.AddScaled(heavy[m*r.width:][part[0]:part[1]], heaviness*q[i], row[part[0]:part[1]])
				}
			}
		}
		for m := range g.moments {
			if g.kind == integralRows {
				heavy[m*r.width+r.columns[g.part]+m] = -heaviness
			}
			set(g.heavyAt-r.first+m, heavy[m*r.width:][:r.width])
		}
	}
}
