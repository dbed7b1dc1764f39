package dataset

import (
	"cmp"
	"fmt"
	"slices"
)

// An archive is a file of named arrays. Each is read only when wanted, so that
// labels or pickled settings beside the data do no harm.
type archive struct {
	names []string
	open  func(i int) (storedArray, error) // reads a header, and checks it against the file's size
}

// A storedArray has values that are yet to be read.
type storedArray struct {
	view
	complex bool
	read    func() (parts, error)
}

// parts holds values in the file's order. imag is nil for a real array.
type parts struct{ real, imag []float64 }

// arrayRows is a source over arrays in memory.
type arrayRows struct {
	columns    []column
	views      []view
	values     [][]float64
	done, rows int
}

func (s *arrayRows) next(n int) (*Table, error) {
	n = min(n, s.rows-s.done)
	t := newTable(s.columns)
	for i, v := range s.views {
		t.Columns[i] = v.gather(s.values[i], s.done, n)
	}
	s.done += n
	return t, nil
}

// source reads named arrays, which are either columns or a grid.
func (z *archive) source(layout Layout) (source, error) {
	columns, err := layout.match(z.names, ofArrays)
	if err != nil {
		return nil, err
	}
	return z.rows(columns)
}

func (z *archive) rows(columns []column) (source, error) {
	stored, err := z.openAll(columns)
	if err != nil {
		return nil, err
	}
	viewed, views, err := z.arrange(columns, stored)
	if err != nil {
		return nil, err
	}
	s := &arrayRows{columns: columns, views: views, rows: count(views[0].shape)}
	if count([]int{s.rows, len(columns)}) > maxValues {
		return nil, errTooLarge
	}
	read := map[int]parts{}
	for _, c := range viewed {
		if _, done := read[c.index]; !done {
			if read[c.index], err = stored[c.index].read(); err != nil {
				return nil, fmt.Errorf("array %.40q: %w", z.names[c.index], err)
			}
		}
		values := read[c.index].take(c.part)
		for i, offset := range c.offsets(0, count(c.shape)) {
			if err := c.check(values[offset]); err != nil {
				return nil, fmt.Errorf("array %q, flat index %d: %w", c.label, i, err)
			}
		}
		s.values = append(s.values, values)
	}
	return s, nil
}

// take returns one part. A real array has an imaginary part of zeros, which MATLAB does not save.
func (p parts) take(part string) []float64 {
	switch {
	case part != "imag":
		return p.real
	case p.imag == nil:
		return make([]float64, len(p.real))
	}
	return p.imag
}

// openAll returns the columns' arrays by index, if together they keep to the limit.
func (z *archive) openAll(columns []column) (map[int]storedArray, error) {
	stored, total := map[int]storedArray{}, 0
	for _, c := range columns {
		a, err := z.open(c.index)
		if err == nil && a.complex && c.part == "" {
			err = errComplex(cmp.Or(c.base, z.names[c.index]))
		}
		if err != nil {
			return nil, fmt.Errorf("array %.40q: %w", z.names[c.index], err)
		}
		if _, counted := stored[c.index]; counted {
			continue
		}
		stored[c.index] = a
		total += count(a.shape)
		if a.complex {
			total += count(a.shape)
		}
		if total > maxValues {
			return nil, errTooLarge
		}
	}
	return stored, nil
}

// arrange settles what a lone subscript means. y[0] is a column of an (n, k) matrix, and a row of the
// (k, n) matrix that an ODE solver returns; the shapes of the other arrays show which.
func (z *archive) arrange(columns []column, stored map[int]storedArray) ([]viewedColumn, []view, error) {
	try := func(along func(shape []int) int) (viewed []viewedColumn, views []view, err error) {
		for _, c := range columns {
			v := viewedColumn{column: c, label: z.names[c.index]}
			if c.subscript != "" {
				v.label += "[" + c.subscript + "]"
			}
			if v.view, err = stored[c.index].slice(c.subscript, along); err != nil {
				return nil, nil, fmt.Errorf("array %q: %w", v.label, err)
			}
			viewed = append(viewed, v)
		}
		views, err = align(viewed, z.holds)
		return viewed, views, err
	}
	viewed, views, err := try(lastDimension)
	other, otherViews, otherErr := try(shortestDimension)
	switch {
	case otherErr != nil:
		return viewed, views, err
	case err != nil:
		return other, otherViews, nil
	}
	for i, c := range viewed {
		if !slices.Equal(c.shape, other[i].shape) {
			return nil, nil, fmt.Errorf("%q could be a column or a row of shape %v; "+
				"write it as %[3]s[:,%[4]s] or %[3]s[%[4]s,:]",
				c.label, stored[c.index].shape, z.names[c.index], c.subscript)
		}
	}
	return viewed, views, nil
}

func lastDimension(shape []int) int { return len(shape) - 1 }

// shortestDimension prefers the last of equals.
func shortestDimension(shape []int) (shortest int) {
	for d, length := range shape {
		if length <= shape[shortest] {
			shortest = d
		}
	}
	return shortest
}

// holds reports whether any readable array has the shape.
func (z *archive) holds(shape []int) bool {
	for i := range z.names {
		if a, err := z.open(i); err == nil && sameShape(a.shape, shape) {
			return true
		}
	}
	return false
}
