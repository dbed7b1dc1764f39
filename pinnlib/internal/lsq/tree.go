package lsq

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
)

// Node is a part of a sparse matrix: either some rows, or the parts below it.
type Node struct {
	Children []*Node

	// Rows is the number of a leaf's rows, and Blocks the groups of columns in which they have entries.
	Rows   int
	Blocks []int
	// Fill sets each row, by its entries in Blocks side by side. Heavy rows should have the lowest numbers.
	Fill func(set func(row int, entries []float64))
	// Bundles only save work. No row is in two, and no other row has entries in their blocks unless those go here.
	Bundles []Bundle
	// Key, unless zero, is the same only for leaves with the same entries and bundles, which then share a factorisation.
	Key Key
}

// Cost is floating-point operations and memory.
type Cost struct {
	Work  float64
	Bytes int
}

// Tree minimises ‖Ax - b‖² + damping²‖x‖². Each block of columns is removed at the lowest node that holds all its
// rows, and a node passes a triangle in its other columns up to its parent (multifrontal QR).
type Tree struct {
	// Cost is what Factor takes: the work on the nodes that the cache lacks, and the memory of all.
	Cost Cost

	offsets []int // of each block in x, and then the length of x
	damping float64
	cache   *Cache
	root    *front
	leaves  []*front
	rows    int
}

// front is the dense matrix of a node.
type front struct {
	*Node
	children []*front
	first    int   // a leaf's first row in b
	blocks   []int // in the order of removal
	removed  int   // how many of the blocks go here
	columns  []int // in x
	pivots   int   // the columns that go here
	starts   []int // each row's first column
	// batches hold the rows and the damping of a leaf that has bundles.
	batches []batch
	// places gives the row, in this front, of each row of a child or batch, and last that of each pivot's damping.
	places [][]int
	key    Key
	shared *factorisation
}

// NewTree plans the factorisation. sizes gives each block's number of columns; x holds the blocks in that order,
// and b the leaves' rows from left to right. The cache may be nil.
func NewTree(root *Node, sizes []int, damping float64, cache *Cache) *Tree {
	t := &Tree{offsets: make([]int, len(sizes)+1), damping: damping, cache: cache}
	for b, size := range sizes {
		t.offsets[b+1] = t.offsets[b] + size
	}
	t.root = t.mirror(root)
	first, last := slices.Repeat([]int{-1}, len(sizes)), make([]int, len(sizes))
	for i, leaf := range slices.Backward(t.leaves) {
		for _, b := range leaf.Blocks {
			first[b], last[b] = i, max(last[b], i)
		}
	}
	depths := make([]int, len(sizes)) // at which each block goes
	t.root.findDepths(0, 0, func(b, from, to, depth int) {
		if from <= first[b] && last[b] < to {
			depths[b] = max(depths[b], depth)
		}
	})
	t.plan(t.root, 0, depths, map[Key]*factorisation{})
	return t
}

func (t *Tree) mirror(n *Node) *front {
	f := &front{Node: n, first: t.rows}
	for _, child := range n.Children {
		f.children = append(f.children, t.mirror(child))
	}
	if f.children == nil {
		t.leaves, t.rows = append(t.leaves, f), t.rows+n.Rows
	}
	return f
}

// findDepths visits every block below each node, with the node's range of leaves. It returns those and its end.
func (f *front) findDepths(from, depth int, visit func(block, from, to, depth int)) (blocks []int, to int) {
	if blocks, to = f.Blocks, from; f.children == nil {
		to++
	}
	for _, child := range f.children {
		var below []int
		below, to = child.findDepths(to, depth+1, visit)
		blocks = append(blocks, below...)
	}
	for _, b := range blocks {
		visit(b, from, to, depth)
	}
	return blocks, to
}

func (t *Tree) size(block int) int { return t.offsets[block+1] - t.offsets[block] }

// plan lays out a front. Columns stand in the order of their removal, so a child's triangle stays one in its parent.
func (t *Tree) plan(f *front, depth int, depths []int, seen map[Key]*factorisation) {
	f.blocks = slices.Clone(f.Blocks)
	for _, child := range f.children {
		t.plan(child, depth+1, depths, seen)
		f.blocks = append(f.blocks, child.blocks[child.removed:]...)
	}
	slices.SortFunc(f.blocks, func(a, b int) int { return cmp.Or(depths[b]-depths[a], a-b) })
	f.blocks = slices.Compact(f.blocks)
	for _, b := range f.blocks {
		for c := t.offsets[b]; c < t.offsets[b+1]; c++ {
			f.columns = append(f.columns, c)
		}
		if depths[b] == depth {
			f.removed, f.pivots = f.removed+1, len(f.columns)
		}
	}
	t.stack(f)
	f.key = t.keyOf(f)
	if f.shared = seen[f.key]; f.shared != nil {
		return
	}
	cost, known := denseCost(f.starts, len(f.columns)), false
	for _, b := range f.batches {
		own := b.cost()
		cost.Work, cost.Bytes = cost.Work+own.Work, cost.Bytes+own.Bytes
	}
	f.shared, known = t.cache.find(f.key)
	if t.Cost.Bytes += cost.Bytes; !known {
		t.Cost.Work += cost.Work
	}
	if f.key != 0 {
		seen[f.key] = f.shared
	}
}

// positions gives the first column, in a front, of each of some of its blocks.
func (t *Tree) positions(f *front, blocks []int) []int {
	at, column := make(map[int]int, len(f.blocks)), 0
	for _, b := range f.blocks {
		at[b], column = column, column+t.size(b)
	}
	positions := make([]int, len(blocks))
	for i, b := range blocks {
		positions[i] = at[b]
	}
	return positions
}

// stack merges the rows of the children or batches, and of the damping, into a staircase.
func (t *Tree) stack(f *front) {
	var sources [][]int // the first column of each row
	for _, child := range f.children {
		var starts []int
		kept := child.blocks[child.removed:]
		for i, at := range t.positions(f, kept) {
			for c := range t.size(kept[i]) {
				starts = append(starts, at+c)
			}
		}
		sources = append(sources, starts)
	}
	if f.Bundles == nil {
		f.starts, sources = make([]int, f.Rows), append(sources, dampedStarts(0, f.pivots))
	} else {
		f.batches = t.batches(f)
	}
	for _, b := range f.batches {
		sources = append(sources, b.starts())
	}
	f.places = make([][]int, len(sources))
	for c := range f.columns {
		for s, starts := range sources {
			for len(f.places[s]) < len(starts) && starts[len(f.places[s])] == c {
				f.places[s], f.starts = append(f.places[s], len(f.starts)), append(f.starts, c)
			}
		}
	}
}

// keyOf is the same for fronts with the same matrix, and zero if that cannot be told.
func (t *Tree) keyOf(f *front) Key {
	if f.children == nil && f.Key == 0 {
		return 0
	}
	key := f.Key.Floats(t.damping).Ints(f.pivots, len(f.columns)).Ints(t.positions(f, f.Blocks)...)
	for _, child := range f.children {
		if child.key == 0 {
			return 0
		}
		key = key.Ints(int(child.key)).Ints(t.positions(f, child.blocks[child.removed:])...)
	}
	return key
}

// factorisation is made once, by the first front that needs it.
type factorisation struct {
	once    sync.Once
	dense   *Dense
	batches []*Dense
}

// Factor fails only if ctx ends. The cache then holds this tree's factorisations, and no others.
func (t *Tree) Factor(ctx context.Context) error {
	t.cache.keep(t.root)
	parallel.For(len(t.leaves), func(i int) { t.factor(ctx, t.leaves[i]) })
	if t.factor(ctx, t.root); ctx.Err() != nil {
		t.cache.Release()
	}
	return ctx.Err()
}

func (t *Tree) factor(ctx context.Context, f *front) {
	parallel.For(len(f.children), func(i int) { t.factor(ctx, f.children[i]) })
	f.shared.once.Do(func() {
		if ctx.Err() != nil {
			return
		}
		d := NewDense(f.starts, len(f.columns))
		if f.shared.dense = d; f.batches == nil {
			t.assemble(f, d)
		} else {
			f.shared.batches = t.reduce(ctx, f, d)
		}
		_ = d.Factor(ctx) // The caller asks ctx.
	})
}

func (t *Tree) assemble(f *front, d *Dense) {
	// place spreads the entries of some blocks over a row, but for the first few, which lie under a diagonal.
	place := func(row int, blocks, positions []int, entries []float64, skip int) {
		for i, b := range blocks {
			size := t.size(b)
			if skip < size {
				d.Set(row, positions[i]+skip, entries[skip:size])
			}
			entries, skip = entries[size:], max(0, skip-size)
		}
	}
	if f.Fill != nil {
		positions := t.positions(f, f.Blocks)
		f.Fill(func(row int, entries []float64) { place(row, f.Blocks, positions, entries, 0) })
	}
	for k, child := range f.children {
		kept := child.blocks[child.removed:]
		positions, entries := t.positions(f, kept), make([]float64, len(f.places[k]))
		for i, row := range f.places[k] {
			child.shared.dense.rowOfR(child.pivots+i, entries[i:])
			place(row, kept, positions, entries, i)
		}
	}
	for c, row := range f.places[len(f.children)] {
		d.Set(row, c, []float64{t.damping})
	}
}
