package lsq

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func normals(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

// oracle solves the damped problem by gonum's QR.
func oracle(t *testing.T, a *mat.Dense, b []float64, damping float64) []float64 {
	rows, columns := a.Dims()
	stacked := a.Grow(columns, 0).(*mat.Dense)
	for c := range columns {
		stacked.Set(rows+c, c, damping)
	}
	var x mat.VecDense
	if err := x.SolveVec(stacked, mat.NewVecDense(rows+columns, append(slices.Clone(b), make([]float64, columns)...))); err != nil {
		t.Fatal(err)
	}
	return x.RawVector().Data
}

func TestDenseAgreesWithGonumOnEveryInstructionSet(t *testing.T) {
	widest := lanes
	defer func() { lanes = widest }()
	for _, size := range [][2]int{{1, 1}, {3, 9}, {40, 8}, {61, 37}, {900, 420}} {
		rng := rand.New(rand.NewPCG(1, 1))
		a, b := mat.NewDense(size[0], size[1], normals(rng, size[0]*size[1])), normals(rng, size[0])
		want := oracle(t, a, b, 0.1)
		var fused []float64
		for lanes = widest; lanes >= 2; lanes /= 2 {
			d, _ := Damped(t.Context(), size[0], size[1], 0.1, func(i int, row []float64) { mat.Row(row, i, a) })
			got := d.Solve(b)
			if !floats.EqualApprox(got, want, 1e-11) {
				t.Errorf("%v, %d lanes: off by %g", size, lanes, floats.Distance(got, want, 2))
			}
			if lanes > 2 && fused != nil && !slices.Equal(got, fused) {
				t.Errorf("%v: %d lanes give other bits", size, lanes)
			}
			fused = got
		}
	}
}

// randomTree deals random blocks to the leaves of a random tree, and also returns the whole matrix.
func randomTree(rng *rand.Rand, leaves int) (*Node, []int, *mat.Dense) {
	sizes, offsets := make([]int, 2*leaves), []int{0}
	for b := range sizes {
		sizes[b] = 1 + rng.IntN(11)
		offsets = append(offsets, offsets[b]+sizes[b])
	}
	var whole []float64
	var grow func(leaves int) *Node
	grow = func(leaves int) *Node {
		if leaves > 1 {
			left := 1 + rng.IntN(leaves-1)
			return &Node{Children: []*Node{grow(left), grow(leaves - left)}}
		}
		leaf := &Node{Rows: 1 + rng.IntN(40), Blocks: rng.Perm(len(sizes))[:min(4, len(sizes))]}
		rows := make([][]float64, leaf.Rows)
		for i := range rows {
			full := make([]float64, offsets[len(sizes)])
			for _, b := range leaf.Blocks {
				copy(full[offsets[b]:], normals(rng, sizes[b]))
				rows[i] = append(rows[i], full[offsets[b]:offsets[b+1]]...)
			}
			whole = append(whole, full...)
		}
		leaf.Key = Key(0).Floats(rows[0]...)
		leaf.Fill = func(set func(int, []float64)) {
			for i, row := range rows {
				set(i, row)
			}
		}
		return leaf
	}
	root := grow(leaves)
	return root, sizes, mat.NewDense(len(whole)/offsets[len(sizes)], offsets[len(sizes)], whole)
}

// bundledRing is a ring of leaves. Each has a block of its own, and a bundle in the block that it shares with either
// neighbour. A ring of one is its own neighbour.
func bundledRing(rng *rand.Rand, leaves int) (*Node, []int, *mat.Dense) {
	const own, shared, from, perBundle = 21, 10, 4, 17
	rest, root := 1+rng.IntN(40), &Node{}
	whole := mat.NewDense(leaves*(rest+2*perBundle), leaves*(own+shared), nil)
	for k := range leaves {
		leaf := &Node{Rows: rest + 2*perBundle, Blocks: slices.Compact([]int{2 * k, 2*k + 1, (2*k + 3) % (2 * leaves)})}
		rows, order := whole.Slice(k*leaf.Rows, (k+1)*leaf.Rows, 0, leaves*(own+shared)).(*mat.Dense), rng.Perm(leaf.Rows)
		at := func(i, block int) []float64 {
			return rows.RawRowView(i)[block/2*(own+shared)+block%2*own:][:[]int{own, shared}[block%2]]
		}
		for _, i := range order[2*perBundle:] {
			copy(at(i, 2*k), normals(rng, own))
		}
		for side, block := range []int{2*k + 1, (2*k + 3) % (2 * leaves)} {
			b := Bundle{Rows: order[side*perBundle:][:perBundle], Block: block, From: side * from, To: own - from + side*from}
			restriction := mat.NewDense(own-from, shared, normals(rng, (own-from)*shared))
			for _, i := range b.Rows {
				copy(at(i, block), normals(rng, shared))
				mat.NewVecDense(own-from, at(i, 2*k)[b.From:b.To]).MulVec(restriction, mat.NewVecDense(shared, at(i, block)))
			}
			leaf.Bundles = append(leaf.Bundles, b)
		}
		leaf.Fill = func(set func(int, []float64)) {
			for i := range leaf.Rows {
				var entries []float64
				for _, block := range leaf.Blocks {
					entries = append(entries, at(i, block)...)
				}
				set(i, entries)
			}
		}
		root.Children = append(root.Children, leaf)
	}
	return root, slices.Repeat([]int{own, shared}, leaves), whole
}

func TestTreeAgreesWithTheWholeMatrix(t *testing.T) {
	for seed := range uint64(40) {
		rng, grow := rand.New(rand.NewPCG(seed, 2)), randomTree
		if seed >= 30 {
			grow = bundledRing
		}
		root, sizes, a := grow(rng, 1+int(seed)%10)
		rows, columns := a.Dims()
		tree, b, g := NewTree(root, sizes, 0.05, nil), normals(rng, rows), normals(rng, columns)
		if err := tree.Factor(t.Context()); err != nil {
			t.Fatal(err)
		}
		x, want := tree.Solve(b), oracle(t, a, b, 0.05)
		if !floats.EqualApprox(x, want, 1e-9) {
			t.Errorf("seed %d: off by %g", seed, floats.Distance(x, want, 2))
		}
		if z, _, _ := tree.Adjoint(g); math.Abs(floats.Dot(z, b)-floats.Dot(g, x)) > 1e-9 {
			t.Errorf("seed %d: z·b = %v, but g·x = %v", seed, floats.Dot(z, b), floats.Dot(g, x))
		}
	}
}

func TestCacheSavesWorkAndChangesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	root, sizes, a := randomTree(rng, 8)
	b := normals(rng, a.RawMatrix().Rows)
	var cache, restarted Cache
	solve := func(cache *Cache) ([]float64, float64) {
		tree := NewTree(root, sizes, 0.05, cache)
		if err := tree.Factor(t.Context()); err != nil {
			t.Fatal(err)
		}
		return tree.Solve(b), tree.Cost.Work
	}
	first, work := solve(&cache)
	text, _ := cache.MarshalJSON()
	if err := restarted.UnmarshalJSON(text); err != nil || work == 0 {
		t.Fatal(err, work)
	}
	for _, cache := range []*Cache{&cache, &restarted} {
		if again, work := solve(cache); work != 0 || !slices.Equal(again, first) {
			t.Errorf("the second solve counted %g operations, and is off by %g", work, floats.Distance(again, first, 2))
		}
	}
}

func TestFactorStopsWithItsContext(t *testing.T) {
	root, sizes, _ := randomTree(rand.New(rand.NewPCG(4, 4)), 5)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if NewTree(root, sizes, 1, nil).Factor(ctx) == nil {
		t.Error("no error")
	}
}

func BenchmarkQR(b *testing.B) {
	const rows, columns = 600, 400
	a := mat.NewDense(rows, columns, normals(rand.New(rand.NewPCG(1, 1)), rows*columns))
	b.Run("lsq", func(b *testing.B) {
		for b.Loop() {
			_, _ = Damped(b.Context(), rows, columns, 1, func(i int, row []float64) { copy(row, a.RawRowView(i)) })
		}
	})
	b.Run("gonum", func(b *testing.B) {
		for b.Loop() {
			new(mat.QR).Factorize(a)
		}
	})
}
