// Package dataset reads observations and points from delimited text, XLSX, MAT,
// NPY and NPZ files, and writes CSV and NPZ files that NumPy reads.
//
// A file gives the table that its author meant, or an error that names the
// line or array at fault. No row that holds data is ever dropped.
package dataset

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
)

const (
	maxValues    = 1 << 28 // numbers in memory from one file: 2 GiB
	maxFileBytes = 4 << 30 // of a file given to Read
	maxRowBytes  = 1 << 20 // of one row of text, and of all text up to the header's end
	maxColumns   = 1 << 14 // of a table, as in a spreadsheet
	chunkRows    = 1 << 16 // in a table that Scan visits
	allRows      = math.MaxInt
)

var (
	errNoRows   = errors.New("there are no rows of data")
	errTooLarge = fmt.Errorf("more than the limit of %d numbers; save a sample of the data, or split the file", maxValues)
)

// Table holds named columns of equal length.
type Table struct {
	Names   []string
	Columns [][]float64
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return len(t.Columns[0])
}

// Column returns the column of exactly that name, or nil if there is none.
func (t *Table) Column(name string) []float64 {
	if i := slices.Index(t.Names, name); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// Select returns the layout's axes and then those of its fields that the table
// holds, found as [Read] finds them in a file. The two tables share their values.
func (t *Table) Select(layout Layout) (*Table, error) {
	ragged := slices.ContainsFunc(t.Columns, func(values []float64) bool { return len(values) != t.Len() })
	if ragged || len(t.Names) != len(t.Columns) {
		return nil, errors.New("the table needs one name a column, and columns of equal length")
	}
	if err := layout.check(); err != nil {
		return nil, err
	}
	columns, err := layout.match(t.Names, ofColumns)
	if err != nil {
		return nil, err
	}
	selected := newTable(columns)
	for i, c := range columns {
		selected.Columns[i] = parts{real: t.Columns[c.index]}.take(c.part)
	}
	return selected, nil
}

// Read reads a text, XLSX, MAT, NPY or NPZ file, told apart by content. The table has
// all of the layout's axes in order, then those of its fields that the file
// holds, under the layout's names. Every value is finite, except that a gap in
// a field is NaN. A grid is expanded to rows, the last axis varying fastest.
func Read(path string, layout Layout) (*Table, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %d GiB; "+
			"save a sample of the data, or split the file", path, maxFileBytes>>30)
	}
	var whole *Table
	err := scan(path, layout, allRows, func(t *Table) error {
		whole = t
		return nil
	})
	return whole, err
}

// Scan gives visit the rows of [Read] in chunks, which it may keep or change.
// A text file of any size is read in bounded memory, so a fault far into it
// is reported after earlier chunks were visited. An error from visit ends the
// scan and is returned as it is.
func Scan(path string, layout Layout, visit func(*Table) error) error {
	return scan(path, layout, chunkRows, visit)
}

// A source yields tables of about n rows, then an empty one.
type source interface {
	next(n int) (*Table, error)
}

func scan(path string, layout Layout, rows int, visit func(*Table) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	src, err := open(file, layout)
	for first := true; err == nil; first = false {
		var t *Table
		switch t, err = src.next(rows); {
		case err != nil:
		case t.Len() > 0:
			if err := visit(t); err != nil {
				return err
			}
		case first:
			err = errNoRows
		default:
			return nil
		}
	}
	return fmt.Errorf("%s: %w", path, err)
}

// foreignFormats says what to do about files that begin with these bytes.
var foreignFormats = map[string]string{
	"\x89HDF":             "an HDF5 file; read it with h5py and save its arrays with numpy.savez",
	"\x80":                "a Python pickle; load it in Python and save its arrays with numpy.savez",
	"\x1f\x8b":            "a gzip file; unpack it with gunzip",
	"\xd0\xcf\x11\xe0":    "an .xls workbook, or one with a password; save it as .xlsx with none, or the sheet as CSV",
	"PAR1":                "a Parquet file; save it as CSV with pandas",
	"# Created by Octave": "Octave's own text format; save it in Octave with -v7",
}

func open(file *os.File, layout Layout) (source, error) {
	if err := layout.check(); err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	r, size := bufio.NewReader(file), info.Size()
	start, _ := r.Peek(matHeaderBytes) // a read error comes again with the next read
	for magic, advice := range foreignFormats {
		if bytes.HasPrefix(start, []byte(magic)) {
			return nil, errors.New("this is " + advice)
		}
	}
	var z *archive
	switch {
	case bytes.HasPrefix(start, []byte(npyMagic)):
		return openNPY(r, size, layout)
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("PK\x05\x06")):
		var zipped *zip.Reader
		if zipped, err = openZIP(file, size); err != nil {
			return nil, err
		}
		if isWorkbook(zipped) {
			return openXLSX(io.NewSectionReader(file, 0, size), zipped, layout)
		}
		z, err = openNPZ(zipped, size)
	case isMAT(start):
		z, err = openMAT(file, size, start)
	default:
		return openText(r, layout)
	}
	if err != nil {
		return nil, err
	}
	return z.source(layout)
}
