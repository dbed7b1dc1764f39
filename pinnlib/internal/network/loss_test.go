package network_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// residuals evaluates a term on the host, from jets taken point by point.
func residuals(fit network.Fit, s *system.System, term system.Term, points system.Points) []float64 {
	return term.Residual.Eval(s.Env(fit, points, s.Residuals(-1)...))
}

// combinations pairs every x of a place with every t of it.
func combinations(s *system.System, site, batch int, drawn system.Points) (points system.Points) {
	for _, share := range s.Shares(site, batch) {
		points = points.Append(system.Product(slices.Compact(slices.Clone(drawn[0][:share])), slices.Compact(slices.Clone(drawn[1][:share]))))
		drawn = drawn.Slice(share, drawn.Len())
	}
	return points
}

// atAllTimes finds, for each point drawn, all of the table's rows at its x.
func atAllTimes(table, drawn system.Points) system.Points {
	var rows []int
	for _, x := range drawn[0] {
		for row, other := range table[0] {
			if other == x {
				rows = append(rows, row)
			}
		}
	}
	return table.Pick(rows)
}

// checkLosses compares a training step, which shares towers among points, with an oracle that shares nothing.
func checkLosses(t *testing.T, fit network.Fit, s *system.System, grid, wholeSnapshots bool) {
	t.Helper()
	const size = 17
	want, rng := make([]float64, len(s.Terms)), system.Stream(3, system.ForTraining, 0)
	for site := range s.Sites {
		points := s.Draw(site, size, rng)
		if table := s.Sites[site].Rows; grid && table == nil {
			points = combinations(s, site, size, points)
		} else if grid && wholeSnapshots {
			points = atAllTimes(table, points)
		}
		for i, term := range s.Terms {
			if term.Site == site {
				want[i] = math.Pow(system.RMS(residuals(fit, s, term, points)), 2)
			}
		}
	}
	batch := network.NewBatch(fit.Net, s, size, grid)
	input := batch.Draw(nil, system.Stream(3, system.ForTraining, 0))
	for dtype, tolerance := range map[dtypes.DType]float64{dtypes.Float64: 1e-12, dtypes.Float32: 3e-5} {
		program := fit.Engine.Compile(dtype, [][]int{{fit.Size()}, {len(input)}}, func(in []*graph.Node) []*graph.Node {
			return []*graph.Node{batch.Losses(fit.Unpack(in[0]), in[1])}
		})
		for i, got := range program.Run(fit.Params, input)[0] {
			agree(t, fmt.Sprintf("%s in %v, grid %v", s.Terms[i].Name, dtype, grid), []float64{got}, want[i:i+1], tolerance)
		}
		program.Close()
	}
}

func TestTrainingLossMatchesResiduals(t *testing.T) {
	eachNetwork(t, func(t *testing.T, settings string) {
		fit, s := fixture(t, "", settings)
		for _, grid := range []bool{false, true}[:len(fit.Groups)] {
			checkLosses(t, fit, s, grid, false)
		}
	})
}

// diffusing has sides of unequal lengths, and a site for each way in which second derivatives can meet.
const diffusing = `
fields = ["u", "v"]
[domain]
x = [-1, 2]
y = [0, 2]
z = [0, 1]
t = [0.5, 1]
[unknowns]
a = { start = 0.3, positive = true }
[equations]
summed = "u_t = a*(u_xx + u_yy + u_zz) + u_xy"
squared = "v_y = (v_zz + v_xx + v_yy)^2"
two_of_three = "u_yy + u_zz + 2*u_xx = v at t = 1"
unequal = "u_xx + x*u_yy = v_xx + v_yy at t = 0.5"
built_on = "u_xx + u_yy = u_xxt at z = 0"
also_alone = "v_xx + v_yy = v_yyy at z = 1"
[training]
method = "adam"
[network]
depth = 2
width = 4
bias_std = 0.5
`

// A step sums Laplacians in the network, and runs the time tower once for each time in a table of snapshots.
func TestTrainingLossWithLaplaciansAndSnapshots(t *testing.T) {
	points := system.Product([]float64{-1, 0.3, 1}, []float64{0.2, 1.5}, []float64{0.1, 0.9}, []float64{0.9, 0.6, 0.7})
	snapshots := &dataset.Table{Names: []string{"x", "y", "z", "t", "u"}, Columns: append(points, points[3])}
	for name, c := range map[string]struct{ backend, settings string }{
		"plain":           {"go", `embeddings = []`},
		"spatio-temporal": {"", `embeddings = [{ axes = ["t"], sigmas = [1] }, { axes = ["y", "x", "z"], sigmas = [0.5, 1] }]`},
		"sine":            {"go", `embeddings = [{ axes = ["t"], sigmas = [1] }, { axes = ["x", "y", "z"], sigmas = [0.5] }]` + "\nactivation = 'sin'"},
	} {
		t.Run(name, func(t *testing.T) {
			fit, s := started(t, c.backend, diffusing+c.settings, snapshots)
			checkLosses(t, fit, s, false, false)
		})
	}
}

// On a grid, a table gives all its times for each x that is drawn, unless a row is missing or repeated.
func TestTrainingLossOnAGridOfSnapshots(t *testing.T) {
	points := system.Product([]float64{-1, -0.7, -0.2, 0, 0.1, 0.3, 0.8, 1, 1.4, 2}, []float64{0.9, 0.6, 0.7})
	shuffled := system.Stream(1, system.ForChecking, 0).Perm(points.Len())
	for name, rows := range map[string][]int{"whole": shuffled, "gappy": shuffled[1:], "repeated": append([]int{shuffled[1]}, shuffled[1:]...)} {
		table := &dataset.Table{Names: []string{"x", "t", "u"}, Columns: append(points.Pick(rows), make([]float64, len(rows)))}
		floats.MulTo(table.Columns[2], table.Columns[0], table.Columns[1])
		for _, order := range [][]any{{"x", "t"}, {"t", "x"}} {
			t.Run(fmt.Sprint(name, order), func(t *testing.T) {
				fit, s := started(t, "go", coupled+fmt.Sprintf("embeddings = [{ axes = [%q], sigmas = [1] }, { axes = [%q], sigmas = [1] }]", order...), table)
				checkLosses(t, fit, s, true, name == "whole")
			})
		}
	}
}

// The oracle moves one parameter at a time, the unknowns included.
func TestTracesMatchPerPointGradients(t *testing.T) {
	eachNetwork(t, func(t *testing.T, settings string) {
		fit, s := fixture(t, "", settings)
		points := somePoints(s)
		for _, term := range s.Terms[:len(fit.Groups)] { // Compiling is slow, so only the richest network gets a second term.
			gradients := mat.NewDense(points.Len(), fit.Size(), nil)
			fd.Jacobian(gradients, func(out, params []float64) { copy(out, residuals(fit.With(params), s, term, points)) },
				fit.Params, &fd.JacobianSettings{Formula: fd.Central})
			var want []float64
			for i := range points.Len() {
				want = append(want, floats.Dot(gradients.RawRowView(i), gradients.RawRowView(i)))
			}
			block := network.Block{Expr: term.Residual, Points: points}
			agree(t, "the diagonal of "+term.Name, fit.Diagonal(s.Unknowns, block), want, 1e-7)
			if term.Name == "second" {
				agree(t, "the Jacobian of "+term.Name, fit.Jacobian(s.Unknowns, block), gradients.RawMatrix().Data, 1e-7)
			}
		}
	})
}
