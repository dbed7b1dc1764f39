package dataset

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

// openNPY reads a matrix whose columns are those that the layout numbers, or else the axes and then all the fields.
func openNPY(r *bufio.Reader, size int64, layout Layout) (source, error) {
	a, err := openNPYArray(r, size)
	if err != nil {
		return nil, err
	}
	names := layout.names()
	if len(names) == 1 && len(layout.Columns) == 0 && len(squeeze(a.shape)) <= 1 {
		a.view = newView([]int{count(a.shape), 1}, false)
	}
	if len(a.shape) != 2 || len(layout.Columns) == 0 && a.shape[1] != len(names) {
		return nil, fmt.Errorf("the shape is %v, but the columns %q need (n, %d); "+
			"give their numbers, as columns = { %s = 1 }, "+
			"use numpy.column_stack, or save named arrays with numpy.savez", a.shape, names, len(names), names[0])
	}
	if len(layout.Columns) > 0 {
		names = make([]string, min(a.shape[1], maxColumns))
	}
	columns, err := layout.match(names, ofColumns)
	if err != nil {
		return nil, fmt.Errorf("an NPY file has no column names; "+
			"give every axis and field in use its number, from 1 to %d, "+
			"or leave out columns", a.shape[1])
	}
	for i, c := range columns {
		if a.complex && c.part == "" {
			return nil, errComplex(strconv.Itoa(c.index + 1))
		}
		columns[i].index, columns[i].subscript = 0, ":,"+strconv.Itoa(c.index)
	}
	z := archive{names: []string{"matrix"}, open: func(int) (storedArray, error) { return a, nil }}
	return z.rows(columns)
}

// npyHeader describes an array.
type npyHeader struct {
	shape   []int
	descr   string // NumPy's type, such as "<f8"
	fortran bool
}

var (
	errBadHeader = errors.New("the NPY header is damaged; save the array again with NumPy")
	errPickled   = errors.New("it holds pickled Python objects; " +
		"load it with allow_pickle=True, and save each array on its own as numpy.asarray(a)")
	errStructured = errors.New(`it is a structured array; ` +
		`convert it with numpy.savez("data.npz", **{n: a[n] for n in a.dtype.names})`)

	// npyEntry matches the next entry of the header's dictionary, or the start of a list.
	npyEntry = regexp.MustCompile(`^\s*u?['"](\w+)['"]\s*:\s*(?:u?['"]([^'"]*)['"]|(True|False)|\(([^()]*)\)|(\[))\s*,?`)

	// npyAliases are the other ways in which numpy.dtype takes a type of fixed size.
	npyAliases = map[string]string{
		"e": "f2", "f": "f4", "d": "f8", "F": "c8", "D": "c16", "?": "b1", "bool": "b1",
		"b": "i1", "h": "i2", "i": "i4", "q": "i8", "B": "u1", "H": "u2", "I": "u4", "Q": "u8",
		"float16": "f2", "float32": "f4", "float64": "f8", "complex64": "c8", "complex128": "c16",
		"int8": "i1", "int16": "i2", "int32": "i4", "int64": "i8",
		"uint8": "u1", "uint16": "u2", "uint32": "u4", "uint64": "u8",
	}
	// npyComplex gives the type of the two parts, which alternate.
	npyComplex = map[string]string{"c8": "f4", "c16": "f8"}
)

// openNPYArray reads and checks the header of an NPY file of at most size bytes.
func openNPYArray(r *bufio.Reader, size int64) (storedArray, error) {
	h, err := readNPYHeader(r)
	if err != nil {
		return storedArray{}, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if strings.HasPrefix(h.descr, ">") {
		order = binary.BigEndian
	}
	kind := strings.TrimLeft(h.descr, "<>|=")
	kind = cmp.Or(npyAliases[kind], kind)
	a, n := storedArray{view: newView(h.shape, h.fortran)}, count(h.shape)
	if part, ok := npyComplex[kind]; ok {
		a.complex, kind, n = true, part, 2*n
	}
	numbers, ok := decoders[kind]
	switch {
	case strings.HasPrefix(kind, "O"):
		return a, errPickled
	case !ok:
		return a, fmt.Errorf("the type %.20q is not supported; save it with a.astype(float) or a.astype(complex)", kind)
	case int64(n)*numbers.size > size:
		return a, errOverstated(h.shape)
	case n > maxValues:
		return a, errTooLarge
	}
	a.read = func() (parts, error) {
		values, err := numbers.read(r, order, n)
		if err != nil {
			return parts{}, err
		}
		// Reading to the end is also what verifies a checksum in an archive.
		if _, err := r.ReadByte(); err == nil {
			return parts{}, fmt.Errorf("more data follow an array of shape %v; "+
				"save one array a file, or use numpy.savez", h.shape)
		} else if err != io.EOF {
			return parts{}, errDamagedValues(err)
		}
		if !a.complex {
			return parts{real: values}, nil
		}
		pairs := newView([]int{n / 2, 2}, false)
		return parts{pairs.at(1, 0).gather(values, 0, n/2), pairs.at(1, 1).gather(values, 0, n/2)}, nil
	}
	return a, nil
}

// readNPYHeader reads the magic, the version, the length of a dictionary and the dictionary.
// The length has two bytes in version 1, and four in versions 2 and 3.
func readNPYHeader(r io.Reader) (npyHeader, error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil || !strings.HasPrefix(string(start[:]), npyMagic) {
		return npyHeader{}, errBadHeader
	}
	width, known := map[byte]int{1: 2, 2: 4, 3: 4}[start[len(npyMagic)]]
	var length [4]byte
	if _, err := io.ReadFull(r, length[:width]); err != nil || !known {
		return npyHeader{}, errBadHeader
	}
	n := binary.LittleEndian.Uint32(length[:])
	if n > maxRowBytes {
		return npyHeader{}, errBadHeader
	}
	dict := make([]byte, n)
	if _, err := io.ReadFull(r, dict); err != nil {
		return npyHeader{}, errBadHeader
	}
	return parseNPYHeader(string(dict))
}

// parseNPYHeader reads a Python dictionary of the keys descr, fortran_order and shape, in any order.
func parseNPYHeader(dict string) (h npyHeader, err error) {
	rest, opened := strings.CutPrefix(strings.TrimSpace(dict), "{")
	seen := map[string]bool{}
	for entry := npyEntry.FindStringSubmatch(rest); entry != nil; entry = npyEntry.FindStringSubmatch(rest) {
		switch key, text, truth, tuple, list := entry[1], entry[2], entry[3], entry[4], entry[5]; {
		case key == "descr" && list != "":
			return h, errStructured
		case key == "descr":
			h.descr = text
		case key == "fortran_order" && truth != "":
			h.fortran = truth == "True"
		case key == "shape" && text+truth+list == "":
			h.shape, err = parseShape(tuple)
		default:
			err = errBadHeader
		}
		if err != nil {
			return h, errBadHeader
		}
		seen[entry[1]], rest = true, rest[len(entry[0]):]
	}
	if !opened || strings.TrimSpace(rest) != "}" || len(seen) != 3 || !validShape(h.shape) {
		return h, errBadHeader
	}
	return h, nil
}

func parseShape(tuple string) (shape []int, err error) {
	for length := range strings.FieldsSeq(strings.ReplaceAll(tuple, ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(length, "L")) // as Python 2 wrote a long
		if err != nil {
			return nil, err
		}
		shape = append(shape, n)
	}
	return shape, nil
}
