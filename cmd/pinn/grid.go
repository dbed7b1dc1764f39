package main

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

const sliceHelp = "fix an axis, as in `t=0.5` (repeatable)"

// parseSlice reads the values of --slice.
func parseSlice(domain []pinnlib.Axis, settings []string) (map[string]float64, error) {
	fixed := map[string]float64{}
	for _, setting := range settings {
		name, text, _ := strings.Cut(setting, "=")
		name = strings.TrimSpace(name)
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		_, repeated := fixed[name]
		switch {
		case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
			return nil, usererror.Input("--slice %s: give an axis and a number, as in %s=0.5", setting, domain[0].Name)
		case !slices.Contains(axisNames(domain), name):
			return nil, usererror.Input("--slice %s: there is no axis %q; choose from %q", setting, name, axisNames(domain))
		case repeated:
			return nil, usererror.Input("--slice fixes %s twice", name)
		}
		fixed[name] = value
	}
	return fixed, nil
}

// grid is the coordinates along each axis. An axis that is fixed has one.
type grid [][]float64

const (
	// maxGridPoints would take hours, so more is a slip.
	maxGridPoints = 1e9
	// maxAlongAxis keeps the coordinates themselves small.
	maxAlongAxis = 10_000_000
	gridChunk    = 1 << 16
)

func newGrid(domain []pinnlib.Axis, counts []int, slice []string) (grid, error) {
	fixed, err := parseSlice(domain, slice)
	if err != nil {
		return nil, err
	}
	free := slices.DeleteFunc(axisNames(domain), func(name string) bool { _, ok := fixed[name]; return ok })
	if len(counts) == 1 {
		counts = slices.Repeat(counts, len(free))
	}
	if len(counts) != len(free) {
		return nil, usererror.Input("--grid has %d numbers; give one for each of %q, or one for all", len(counts), free)
	}
	g, points := make(grid, len(domain)), 1.0
	for a, axis := range domain {
		if value, ok := fixed[axis.Name]; ok {
			g[a] = []float64{value}
			continue
		}
		n := counts[slices.Index(free, axis.Name)]
		if n < 2 || n > maxAlongAxis {
			return nil, usererror.Input("--grid gives %s %d points, and takes 2 to %d; to fix an axis use --slice %s=%g",
				axis.Name, n, maxAlongAxis, axis.Name, axis.Max)
		}
		g[a], points = pinnlib.Linspace(axis.Min, axis.Max, n), points*float64(n)
		g[a][n-1] = axis.Max // whatever the rounding
	}
	if points > maxGridPoints {
		return nil, usererror.Input("--grid has %.3g points, and the limit is %.0g; take fewer, or fix axes with --slice",
			points, maxGridPoints)
	}
	return g, nil
}

func (g grid) size() int {
	size := 1
	for _, along := range g {
		size *= len(along)
	}
	return size
}

// points lists the grid's points, the last axis varying fastest.
func (g grid) points(names []string) chunks {
	return func(visit func(*dataset.Table) error) error {
		for from := 0; from < g.size(); from += gridChunk {
			t, stride := &dataset.Table{Names: names}, g.size()
			for _, along := range g {
				stride /= len(along)
				column := make([]float64, min(gridChunk, g.size()-from))
				for i := range column {
					column[i] = along[(from+i)/stride%len(along)]
				}
				t.Columns = append(t.Columns, column)
			}
			if err := visit(t); err != nil {
				return err
			}
		}
		return nil
	}
}
