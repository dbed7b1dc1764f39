package dataset

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// WriteCSV writes a header and then the rows, as [AppendCSV] does. A name that
// a spreadsheet would run as a formula gets a leading apostrophe, which [Read]
// ignores.
func WriteCSV(w io.Writer, t *Table) error {
	if err := t.checkNames(); err != nil {
		return err
	}
	names := slices.Clone(t.Names)
	for i, name := range names {
		if strings.IndexAny(strings.TrimSpace(name), "=+-@") == 0 {
			names[i] = "'" + name
		}
	}
	if err := csv.NewWriter(w).WriteAll([][]string{names}); err != nil {
		return err
	}
	return AppendCSV(w, t)
}

// AppendCSV writes the rows alone. Each number has the fewest digits that read
// back to the same float64, and a gap is NaN.
func AppendCSV(w io.Writer, t *Table) error {
	if err := t.checkLengths(); err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 1<<16)
	var line []byte
	for row := range t.Len() {
		line = line[:0]
		for _, values := range t.Columns {
			line = append(strconv.AppendFloat(line, values[row], 'g', -1, 64), ',')
		}
		line[len(line)-1] = '\n'
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// checkNames is checkLengths for a table that is written with its names.
func (t *Table) checkNames() error {
	if len(t.Names) != len(t.Columns) {
		return fmt.Errorf("the table has %d names for %d columns", len(t.Names), len(t.Columns))
	}
	return t.checkLengths()
}

func (t *Table) checkLengths() error {
	for i, values := range t.Columns {
		if len(values) != t.Len() {
			return fmt.Errorf("column %d of the table has %d rows, but column 0 has %d", i, len(values), t.Len())
		}
	}
	return nil
}

// WriteNPZ writes float64 arrays as numpy.savez does, uncompressed. The same
// arrays always give the same bytes.
func WriteNPZ(w io.Writer, arrays map[string]Array) error {
	names := slices.Sorted(maps.Keys(arrays))
	for _, name := range names {
		switch a := arrays[name]; {
		case strings.ContainsAny(name, "/\\\x00"):
			return fmt.Errorf("array %q: the name would be a path in the archive; choose one without slashes", name)
		case len(a.Values) > maxValues:
			return fmt.Errorf("array %q: %w", name, errTooLarge)
		case !validShape(a.Shape) || count(a.Shape) != len(a.Values):
			return fmt.Errorf("array %q: shape %v does not fit its %d values", name, a.Shape, len(a.Values))
		}
	}
	zipped := zip.NewWriter(w)
	for _, name := range names {
		entry, err := zipped.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := writeNPY(entry, arrays[name]); err != nil {
			return err
		}
	}
	return zipped.Close()
}

// writeNPY writes version 1.0 of the format.
func writeNPY(w io.Writer, a Array) error {
	dict := "{'descr': '<f8', 'fortran_order': False, 'shape': ("
	for _, length := range a.Shape {
		dict += strconv.Itoa(length) + ","
	}
	dict += "), }"
	dict += strings.Repeat(" ", 63-(10+len(dict))%64) + "\n" // the values start on a multiple of 64
	start := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(dict)))
	if _, err := w.Write(append(start, dict...)); err != nil {
		return err
	}
	for part := range slices.Chunk(a.Values, 1<<12) {
		if err := binary.Write(w, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return nil
}
