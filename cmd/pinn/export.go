package main

import (
	"io"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

func writeCSV(w io.Writer, table chunks) error {
	write := dataset.WriteCSV
	return table(func(t *dataset.Table) (err error) {
		err, write = write(w, t), dataset.AppendCSV
		return err
	})
}

// maxArrayValues is the numbers, coordinates included, of a file that is put together in memory: 1 GiB.
const maxArrayValues = 1 << 27

// writeArrays writes an NPZ or VTK file, of a grid unless g is nil.
func (f predictFlags) writeArrays(format string, p pinnlib.Problem, g grid, table chunks) error {
	names := slices.Concat(axisNames(p.Domain), p.Fields, f.expressions)
	for i, name := range names {
		if slices.Index(names, name) < i {
			return usererror.Input("%s would hold two arrays named %q", f.out, name)
		}
	}
	tooLarge := usererror.Input("%s would hold over %d numbers; take fewer points, or write a .csv file", f.out, maxArrayValues)
	if g.size()*len(names) > maxArrayValues {
		return tooLarge
	}
	var coordinates []int
	if format == ".vtk" {
		if coordinates = vtkAxes(p.Domain, g); g != nil && len(coordinates) > 3 {
			return usererror.Input("a VTK grid has three axes at most, and this has %d; fix the others with --slice", len(coordinates))
		}
	}
	all := &dataset.Table{Names: names, Columns: make([][]float64, len(names))}
	err := table(func(t *dataset.Table) error {
		if (all.Len()+t.Len())*len(names) > maxArrayValues {
			return tooLarge
		}
		for c, column := range t.Columns {
			all.Columns[c] = append(all.Columns[c], column...)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return atomicfile.Write(f.out, func(w io.Writer) error {
		if format == ".vtk" {
			return writeVTK(w, all, coordinates[:min(3, len(coordinates))], g)
		}
		return writeNPZ(w, all, g)
	})
}

// writeNPZ writes columns or, for a grid, one vector an axis and arrays shaped by the axes that are not fixed.
func writeNPZ(w io.Writer, t *dataset.Table, g grid) error {
	shape := []int{t.Len()}
	if g.size() > 1 {
		shape = nil
		for _, along := range g {
			if len(along) > 1 {
				shape = append(shape, len(along))
			}
		}
	}
	arrays := map[string]dataset.Array{}
	for c, name := range t.Names {
		array := dataset.Array{Shape: shape, Values: t.Columns[c]}
		if c < len(g) {
			array = dataset.Array{Shape: []int{len(g[c])}, Values: g[c]}
		}
		arrays[strings.ReplaceAll(name, "/", "÷")] = array // A slash would make a folder in the archive.
	}
	return dataset.WriteNPZ(w, arrays)
}

// vtkAxes orders the axes as VTK's coordinates: space, then time. A grid leaves out fixed axes that would not fit,
// and a fixed time.
func vtkAxes(domain []pinnlib.Axis, g grid) (axes []int) {
	time := slices.Index(axisNames(domain), "t")
	for a := range domain {
		if a != time {
			axes = append(axes, a)
		}
	}
	if time >= 0 && (g == nil || len(g[time]) > 1 || len(axes) == 0) {
		axes = append(axes, time)
	}
	for i := len(axes) - 1; g != nil && i >= 0 && len(axes) > 3; i-- {
		if len(g[axes[i]]) == 1 {
			axes = slices.Delete(axes, i, i+1)
		}
	}
	return axes
}

// writeVTK puts the given axes first. Those that are left stand as data.
func writeVTK(w io.Writer, t *dataset.Table, coordinates []int, g grid) error {
	order, shape := slices.Clone(coordinates), make([]int, len(coordinates))
	for c := range t.Columns {
		if !slices.Contains(coordinates, c) {
			order = append(order, c)
		}
	}
	row := func(i int) int { return i }
	if g != nil {
		for k, a := range coordinates {
			shape[k] = len(g[a])
		}
		row = func(i int) (row int) { // If time comes first in the domain, the rows run in another order.
			for _, a := range slices.Backward(coordinates) {
				row, i = row+i%len(g[a])*g[a+1:].size(), i/len(g[a])
			}
			return row
		}
	}
	arranged, n := &dataset.Table{}, t.Len()
	for _, c := range order {
		column := make([]float64, n)
		for i := range column {
			column[i] = t.Columns[c][row(i)]
		}
		t.Columns[c] = nil // so that memory is not held twice
		arranged.Names, arranged.Columns = append(arranged.Names, t.Names[c]), append(arranged.Columns, column)
	}
	return dataset.WriteVTK(w, arranged, shape)
}
