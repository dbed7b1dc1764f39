package dataset

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"net/url"
	"slices"
)

// WriteVTK writes a binary legacy VTK file, which ParaView, VisIt and meshio open. The table's first columns, one for
// each entry of shape and three at most, are the coordinates, and the others are data at the points.
//
// If the product of shape is the number of rows, they must be a grid of that shape with the last axis varying fastest,
// and the file holds its cells. A shape of zeros gives loose points.
func WriteVTK(w io.Writer, t *Table, shape []int) error {
	if err := t.checkNames(); err != nil {
		return err
	}
	if len(shape) < 1 || len(shape) > min(3, len(t.Columns)) || t.Len() > math.MaxInt32/2 {
		return fmt.Errorf("a VTK file has 1 to 3 coordinates and under 2³⁰ points, not %d and %d", len(shape), t.Len())
	}
	loose := slices.Max(shape) == 0
	if !loose && (!validShape(shape) || count(shape) != t.Len()) {
		return fmt.Errorf("a grid of shape %v does not fit %d rows", shape, t.Len())
	}
	out := vtkWriter{bufio.NewWriterSize(w, 1<<16)}
	fmt.Fprintf(out, "# vtk DataFile Version 3.0\nmultiscalepinn\nBINARY\n")
	row := func(point int) int { return point }
	if loose {
		out.vertices(t.Columns[:len(shape)])
	} else {
		row = out.grid(t.Columns, shape)
	}
	fmt.Fprintf(out, "POINT_DATA %d\nFIELD values %d\n", t.Len(), len(t.Columns)-len(shape))
	for c := len(shape); c < len(t.Columns); c++ {
		// A name is one word, in which VTK decodes %20 and the like.
		fmt.Fprintf(out, "%s 1 %d double\n", url.PathEscape(t.Names[c]), t.Len())
		out.doubles(t.Len(), func(point int) float64 { return t.Columns[c][row(point)] })
	}
	return out.Flush()
}

// vtkWriter writes big-endian blocks. Its first error waits for Flush.
type vtkWriter struct{ *bufio.Writer }

func (w vtkWriter) doubles(n int, value func(int) float64) {
	for i := range n {
		w.Write(binary.BigEndian.AppendUint64(w.AvailableBuffer(), math.Float64bits(value(i))))
	}
	w.WriteByte('\n')
}

func (w vtkWriter) integers(n int, value func(int) int) {
	for i := range n {
		w.Write(binary.BigEndian.AppendUint32(w.AvailableBuffer(), uint32(value(i))))
	}
	w.WriteByte('\n')
}

// vertices writes points, each as a cell of its own.
func (w vtkWriter) vertices(coordinates [][]float64) {
	const vertex = 1 // VTK's type of cell
	n := len(coordinates[0])
	fmt.Fprintf(w, "DATASET UNSTRUCTURED_GRID\nPOINTS %d double\n", n)
	w.doubles(3*n, func(i int) float64 {
		if i%3 >= len(coordinates) {
			return 0
		}
		return coordinates[i%3][i/3]
	})
	fmt.Fprintf(w, "CELLS %d %d\n", n, 2*n)
	w.integers(2*n, func(i int) int { return [2]int{1, i / 2}[i%2] }) // the number of points, and the point
	fmt.Fprintf(w, "CELL_TYPES %d\n", n)
	w.integers(n, func(int) int { return vertex })
}

// grid writes the axes of a grid, and returns the row of each of VTK's points, whose first axis varies fastest.
func (w vtkWriter) grid(columns [][]float64, shape []int) (row func(point int) int) {
	n := [3]int{1, 1, 1}
	copy(n[:], shape)
	stride := [3]int{n[1] * n[2], n[2], 1}
	fmt.Fprintf(w, "DATASET RECTILINEAR_GRID\nDIMENSIONS %d %d %d\n", n[0], n[1], n[2])
	for a := range n {
		fmt.Fprintf(w, "%c_COORDINATES %d double\n", "XYZ"[a], n[a])
		w.doubles(n[a], func(i int) float64 {
			if a >= len(shape) {
				return 0
			}
			return columns[a][i*stride[a]]
		})
	}
	return func(point int) int { return point%n[0]*stride[0] + point/n[0]%n[1]*stride[1] + point/n[0]/n[1] }
}
