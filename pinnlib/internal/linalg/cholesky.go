// Package linalg factors large symmetric matrices in float64. XLA has no factorisations, so the narrow steps run on
// the host and the large products on the engine.
package linalg

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
)

// tileFor is the side of the blocks that the engine multiplies. Larger ones need fewer calls, but leave more to gonum.
func tileFor(n int) int {
	if n > 1024 {
		return 256
	}
	return 128
}

// Cholesky is the factor L of A + shift·I = L Lᵀ.
type Cholesky struct{ l blas64.Triangular }

// NewCholesky factors a symmetric n × n matrix, row-major, of which it reads the lower triangle.
// It returns nil if the shifted matrix is not positive definite, or once stop says so.
func NewCholesky(e *engine.Engine, a []float64, n int, shift float64, stop func() bool) *Cholesky {
	type key struct{ tile int }
	tile := tileFor(n)
	square := []int{tile, tile}
	subtract := e.Cached(key{tile}, func() *engine.Program { // C - A Bᵀ
		return e.Compile(dtypes.Float64, [][]int{square, square, square}, func(in []*graph.Node) []*graph.Node {
			return []*graph.Node{graph.Sub(in[0], graph.Einsum("ai,bi->ab", in[1], in[2]))}
		})
	})
	tiles, l := (n+tile-1)/tile, make([]float64, n*n)
	// each pairs the rows of tile (i, j) of a matrix with those of a block.
	each := func(matrix, block []float64, i, j int, visit func(whole, part []float64)) {
		for r := range min(tile, n-i*tile) {
			visit(matrix[(i*tile+r)*n+j*tile:][:min(tile, n-j*tile)], block[r*tile:][:tile])
		}
	}
	done := make([][]engine.Array, tiles) // the tiles of L left of the diagonal
	zero := subtract.Upload(0, make([]float64, tile*tile))
	defer func() {
		for _, row := range append(done, []engine.Array{zero}) {
			for _, array := range row {
				array.Free()
			}
		}
	}()
	reduced := func(i, j int) engine.Array {
		block := make([]float64, tile*tile)
		each(a, block, i, j, func(whole, part []float64) { copy(part, whole) })
		array := subtract.Upload(0, block)
		for k := range j {
			defer array.Free()
			array = subtract.Call(array, done[i][k], done[j][k])[0]
		}
		return array
	}
	for j := range tiles {
		side, block := min(tile, n-j*tile), reduced(j, j).Take()
		for r := range side {
			block[r*tile+r] += shift
			clear(block[r*tile+r+1 : (r+1)*tile])
		}
		factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: side, Stride: tile, Data: block})
		if !ok || stop() {
			return nil
		}
		each(l, block, j, j, func(whole, part []float64) { copy(whole, part) })
		lapack64.Trtri(factor)
		floats.Scale(-1, block)
		minusInverse := subtract.Upload(0, block)
		engine.Parallel(tiles-j-1, func(below int) {
			i := j + 1 + below
			array := reduced(i, j)
			defer array.Free()
			values := subtract.Call(zero, array, minusInverse)[0].Take()
			each(l, values, i, j, func(whole, part []float64) { copy(whole, part) })
			done[i] = append(done[i], subtract.Upload(0, values))
		})
		minusInverse.Free()
	}
	return &Cholesky{blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: n, Stride: n, Data: l}}
}

// Solve returns (A + shift·I)⁻¹ b.
func (c *Cholesky) Solve(b []float64) []float64 {
	x := blas64.Vector{N: len(b), Inc: 1, Data: append([]float64(nil), b...)}
	blas64.Trsv(blas.NoTrans, c.l, x)
	blas64.Trsv(blas.Trans, c.l, x)
	return x.Data
}
