package dataset

import (
	"fmt"
	"slices"
)

// A viewedColumn is an axis or field with its place in an array.
type viewedColumn struct {
	column
	view
	label string // as the user would write it, such as "y[0]"
}

// align returns a view for each column, all of one shape, whose values in row-major order are the
// table's rows. holds reports whether the file has an array of some shape, wanted or not.
func align(columns []viewedColumn, holds func(shape []int) bool) ([]view, error) {
	first := columns[0]
	axes := slices.DeleteFunc(slices.Clone(columns), func(c viewedColumn) bool { return !c.axis })
	fields := columns[len(axes):]
	var lengths []int
	for _, axis := range axes {
		lengths = append(lengths, count(axis.shape))
	}
	vectors := len(axes) > 0 && !slices.ContainsFunc(axes, func(c viewedColumn) bool { return len(squeeze(c.shape)) > 1 })
	odd := slices.IndexFunc(columns, func(c viewedColumn) bool { return !sameShape(c.shape, first.shape) })
	switch {
	case vectors && (odd >= 0 || len(fields) == 0 && holds(lengths)):
		return alignGrid(axes, fields, lengths)
	case odd >= 0:
		return nil, fmt.Errorf("array %q has shape %v and %q has %v; give all one shape, or make each axis a vector",
			first.label, first.shape, columns[odd].label, columns[odd].shape)
	}
	var views []view
	for _, c := range columns {
		views = append(views, c.view)
	}
	return views, nil
}

// alignGrid repeats each axis along the others, and turns each field to the order of the axes.
// If the fields have too few dimensions for that, axes of one length share a dimension, as the
// coordinates of probes do that were each read at the same times.
func alignGrid(axes, fields []viewedColumn, lengths []int) ([]view, error) {
	shared := len(fields) > 0 && len(squeeze(fields[0].shape)) < len(squeeze(lengths))
	grid := squeeze(lengths)
	if shared {
		grid = distinct(grid)
	}
	var views []view
	for a, axis := range axes {
		v := view{shape: grid, strides: make([]int, len(grid)), offset: axis.offset}
		if lengths[a] != 1 {
			d := len(squeeze(lengths[:a]))
			if shared {
				d = slices.Index(grid, lengths[a])
			}
			v.strides[d] = axis.squeezed().strides[0]
		}
		views = append(views, v)
	}
	for _, field := range fields {
		v, problem := transposeTo(grid, field.squeezed())
		if problem != "" {
			var names []string
			for _, axis := range axes {
				names = append(names, axis.name)
			}
			return nil, fmt.Errorf("array %q has shape %v, but the axes %q have lengths %v, and %s; "+
				"transpose or reshape it to that, or save columns of equal length",
				field.label, field.shape, names, lengths, problem)
		}
		views = append(views, v)
	}
	return views, nil
}

// transposeTo gives v the shape of the grid, if it has that already or only one order of its dimensions does.
func transposeTo(grid []int, v view) (turned view, problem string) {
	switch {
	case slices.Equal(v.shape, grid):
		return v, ""
	case !slices.Equal(slices.Sorted(slices.Values(v.shape)), slices.Sorted(slices.Values(grid))):
		return v, "no order of them fits"
	case len(distinct(grid)) < len(grid):
		return v, "several orders of them fit"
	}
	turned = view{shape: grid, offset: v.offset}
	for _, length := range grid {
		turned.strides = append(turned.strides, v.strides[slices.Index(v.shape, length)])
	}
	return turned, ""
}

// distinct keeps the first of each length.
func distinct(lengths []int) (out []int) {
	for _, length := range lengths {
		if !slices.Contains(out, length) {
			out = append(out, length)
		}
	}
	return out
}
