package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/paper"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// grayScott recovers the paper's diffusion rates. The noise's deviation is a share of each field's own, and the gaps
// are a share of the values, at random.
func grayScott() {
	p := must(paper.Problem(context.Background(), "gray-scott", nil))
	clean := snapshots(p)
	p.Network, p.Training = pinnlib.Network{}, pinnlib.Training{}
	fmt.Println("| noise | gaps | eps1 | off, in standard errors | eps2 | off | seconds |\n| --- | --- | --- | --- | --- | --- | --- |")
	for _, c := range []struct{ noise, gaps float64 }{{0, 0}, {0.01, 0}, {0.05, 0}, {0.05, 0.1}} {
		rng, table := stream(0), &dataset.Table{Names: clean.Names, Columns: slices.Clone(clean.Columns[:3])}
		for _, field := range p.Fields {
			values := slices.Clone(clean.Column(field))
			deviation := c.noise * stat.StdDev(values, nil)
			for i := range values {
				if values[i] += deviation * rng.NormFloat64(); c.gaps > 0 && rng.Float64() < c.gaps {
					values[i] = math.NaN()
				}
			}
			table.Columns = append(table.Columns, values)
		}
		p.Data = map[string]pinnlib.Data{"observed": {Table: table}}
		r := solve(p)
		rate := func(name string, truth float64) string {
			value, deviation := r.Unknowns[name], r.StandardErrors[name]
			return fmt.Sprintf("%.6g ± %.2g | %+.1f", value, deviation, (value-truth)/deviation)
		}
		fmt.Printf("| %g%% | %g%% | %s | %s | %.0f |\n", 100*c.noise, 100*c.gaps, rate("eps1", 2e-5), rate("eps2", 1e-5), r.Seconds)
	}
}

// snapshots are the problem's data within its span of time.
func snapshots(p pinnlib.Problem) *dataset.Table {
	all := dataset.Layout{Axes: []string{"x", "y", "t"}, Fields: p.Fields}
	table := &dataset.Table{Names: append(all.Axes, all.Fields...), Columns: make([][]float64, 5)}
	err := dataset.Scan(p.Data["observed"].File, all, func(chunk *dataset.Table) error {
		for i, t := range chunk.Column("t") {
			for c := 0; c < len(table.Columns) && t >= p.Domain[2].Min; c++ {
				table.Columns[c] = append(table.Columns[c], chunk.Columns[c][i])
			}
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	return table
}
