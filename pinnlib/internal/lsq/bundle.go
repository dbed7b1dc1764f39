package lsq

import (
	"context"
	"slices"
)

// Bundle is the rows of a leaf that have entries in one block, and else only in some columns that depend on the
// block's own. However many they are, they have no more to say than the block has columns.
type Bundle struct {
	Rows  []int // the heavy ones first
	Block int
	// From and To bound those other columns among the leaf's entries, within one block.
	From, To int
}

// batch is some of a leaf's rows, which a factorisation of their own reduces to fewer before they enter the front.
type batch struct {
	rows   []int
	spans  []span
	damped int // the leading columns, which get their damping here
	kept   int // the rows that are passed on
}

// span is some columns, by the first of them among the leaf's entries and in its front.
type span struct{ entry, position, size int }

// batches makes one of each bundle, and a last one of the other rows, which need not carry the bundles' blocks.
func (t *Tree) batches(f *front) (all []batch) {
	var blocks []span
	entry := 0
	for i, position := range t.positions(f, f.Blocks) {
		blocks = append(blocks, span{entry, position, t.size(f.Blocks[i])})
		entry += blocks[i].size
	}
	bundled, rest := make([]bool, f.Rows), batch{spans: slices.Clone(blocks), damped: f.pivots}
	for _, b := range f.Bundles {
		own := blocks[slices.Index(f.Blocks, b.Block)]
		host := blocks[slices.IndexFunc(blocks, func(s span) bool { return b.From < s.entry+s.size })]
		others := span{b.From, host.position + b.From - host.entry, b.To - b.From}
		all = append(all, batch{rows: b.Rows, spans: []span{own, others}, kept: min(own.size, len(b.Rows))})
		rest.spans = slices.DeleteFunc(rest.spans, func(s span) bool { return s == own && s.position >= f.pivots })
		for _, row := range b.Rows {
			bundled[row] = true
		}
	}
	for row, taken := range bundled {
		if !taken {
			rest.rows = append(rest.rows, row)
		}
	}
	slices.SortFunc(rest.spans, func(a, b span) int { return a.position - b.position })
	rest.kept = min(rest.columns(), len(rest.rows)+rest.damped)
	return append(all, rest)
}

func (b batch) columns() (n int) {
	for _, s := range b.spans {
		n += s.size
	}
	return n
}

// stairs is the first column of each row of the batch's own matrix.
func (b batch) stairs() []int { return dampedStarts(len(b.rows), b.damped) }

// starts is the first column, in the front, of each row that is passed on.
func (b batch) starts() (starts []int) {
	for _, s := range b.spans {
		for c := range s.size {
			starts = append(starts, s.position+c)
		}
	}
	for c := len(starts) - 2; c >= 0; c-- {
		starts[c] = min(starts[c], starts[c+1])
	}
	return starts[:b.kept]
}

// cost counts the memory of the reflectors alone, which are all that stays.
func (b batch) cost() (c Cost) {
	heights := panelHeights(b.stairs(), b.columns())
	for p, height := range heights[:panelsOf(b.kept)] {
		c.Work += panelWork(height, p, len(heights))
		c.Bytes += 8 * width * (height + (2-p)*width)
	}
	return c
}

// reduce factors a leaf's batches, and puts the rows that they pass on into its front.
func (t *Tree) reduce(ctx context.Context, f *front, into *Dense) (reduced []*Dense) {
	type home struct{ batch, row int }
	homes := make([]home, f.Rows)
	for k, b := range f.batches {
		d := NewDense(b.stairs(), b.columns())
		for i, row := range b.rows {
			homes[row] = home{k, i}
		}
		for c := range b.damped {
			d.Set(len(b.rows)+c, c, []float64{t.damping})
		}
		reduced = append(reduced, d)
	}
	f.Fill(func(row int, entries []float64) {
		h, column := homes[row], 0
		for _, s := range f.batches[h.batch].spans {
			reduced[h.batch].Set(h.row, column, entries[s.entry:][:s.size])
			column += s.size
		}
	})
	for k, b := range f.batches {
		d, row := reduced[k], make([]float64, b.columns())
		d.reflectors = d.reflectors[:panelsOf(b.kept)]
		_ = d.Factor(ctx) // The caller asks ctx.
		for i, place := range f.places[k] {
			d.rowOfR(i, row[i:])
			column := 0
			for _, s := range b.spans {
				if skip := max(0, i-column); skip < s.size {
					into.Set(place, s.position+skip, row[column+skip:column+s.size])
				}
				column += s.size
			}
		}
		d.keepOnlyQ()
	}
	return reduced
}

// rotateBatches puts into y, the right side of a leaf's front, what its batches pass on of the leaf's part of b.
func (f *front) rotateBatches(b, y []float64) {
	for k, batch := range f.batches {
		d := f.shared.batches[k]
		own := make([]float64, d.rows)
		for i, row := range batch.rows {
			own[i] = b[row]
		}
		d.rotate(own, false)
		for i, place := range f.places[k] {
			y[place] = own[i]
		}
	}
}

// rotateBatchesBack is the transpose of rotateBatches.
func (f *front) rotateBatchesBack(y, z []float64) {
	for k, batch := range f.batches {
		d := f.shared.batches[k]
		own := make([]float64, d.rows)
		for i, place := range f.places[k] {
			own[i] = y[place]
		}
		d.rotate(own, true)
		for i, row := range batch.rows {
			z[row] = own[i]
		}
	}
}
