package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// A MAT file of level 5 is a header of 128 bytes, and then one element for each variable.
const (
	matHeaderBytes = 128
	maxMATArrays   = 1 << 16       // variables and fields of structs, whose names are all kept
	maxStructDepth = 16            // of structs within structs
	maxStructBytes = 8 * maxValues // of all structs together, which are read through to find their fields
)

var (
	errBadMAT = errors.New("the MAT file is cut short or damaged; copy or save it again")
	errMAT73  = errors.New(`this is a MAT file of version 7.3, which is HDF5; convert it in MATLAB with ` +
		`s = load("data.mat"); save("data7.mat", "-struct", "s", "-v7"), or in Python with ` +
		`f = h5py.File("data.mat"); numpy.savez("data.npz", **{n: f[n][()].T for n in ["x", "t", "u"]})`)

	matTitle = regexp.MustCompile(`^MATLAB \d\.\d MAT-file`)
)

// matVersion returns the last four bytes of the header: a version, and "MI" in the file's byte order.
func matVersion(start []byte) string {
	if len(start) < matHeaderBytes {
		return ""
	}
	return string(start[matHeaderBytes-4 : matHeaderBytes])
}

func isMAT(start []byte) bool {
	return matOrders[matVersion(start)] != nil || matTitle.Match(start)
}

// matIndex lists the arrays of a MAT file. The fields of a struct s are named "s.x".
type matIndex struct {
	names       []string
	places      []matPlace
	structBytes int64
}

// A matPlace is where an array starts: in the stream of a variable, with so many bytes left.
type matPlace struct {
	variable matVariable
	left     int64
}

func openMAT(r io.ReaderAt, size int64, start []byte) (*archive, error) {
	if bytes.HasPrefix(start, []byte("MATLAB 7.3")) || matVersion(start) == "\x00\x02IM" {
		return nil, errMAT73
	}
	order := matOrders[matVersion(start)]
	if order == nil {
		return nil, errBadMAT
	}
	var index matIndex
	for offset := int64(matHeaderBytes); offset < size; {
		variable, end, err := findVariable(r, offset, size, order)
		if err != nil {
			return nil, err
		}
		s, err := variable.open()
		if err != nil {
			return nil, err
		}
		if _, err := index.add(s, variable, "", 0); err != nil {
			return nil, err
		}
		offset = end
	}
	return &archive{index.names, func(i int) (storedArray, error) { return index.places[i].open() }}, nil
}

// add lists the next array of the stream or, if it is a single struct, its fields. A variable names itself.
func (index *matIndex) add(s *matStream, variable matVariable, name string, depth int) (matHeader, error) {
	if len(index.names) == maxMATArrays {
		return matHeader{}, fmt.Errorf("more than the limit of %d arrays; save only those in use", maxMATArrays)
	}
	place := matPlace{variable, s.N}
	h, err := s.header()
	if err != nil {
		return h, err
	}
	expand := h.class == mxStruct && count(h.shape) == 1 && depth < maxStructDepth
	if depth == 0 {
		name = h.name
		if expand = expand && index.structBytes+h.size <= maxStructBytes; expand {
			index.structBytes += h.size
		}
	}
	if !expand || name == "" {
		index.names, index.places = append(index.names, name), append(index.places, place)
		return h, nil
	}
	fields, err := s.fieldNames()
	if err != nil {
		return h, err
	}
	for _, field := range fields {
		inner, err := index.add(s, variable, name+"."+field, depth+1)
		if err != nil {
			return h, err
		}
		if inner.end < h.end || s.skipTo(inner.end) != nil {
			return h, errBadMAT
		}
	}
	return h, nil
}

// matAdvice says what to do with each class of array that does not hold plain numbers.
var matAdvice = map[byte]string{
	mxCell:   "a cell array; save cell2mat of it",
	mxStruct: "an array of structs, or a struct past the limits; save each field in use as a variable, such as u = [s.u]",
	mxChar:   "text; save numbers, such as str2double of it",
	mxSparse: "a sparse matrix; save full of it",
}

func (p matPlace) open() (storedArray, error) {
	s, err := p.variable.open()
	if err != nil || s.skipTo(p.left) != nil {
		return storedArray{}, errBadMAT
	}
	h, err := s.header()
	switch n := count(h.shape); {
	case err != nil:
		return storedArray{}, err
	case matAdvice[h.class] != "":
		return storedArray{}, errors.New("it is " + matAdvice[h.class])
	case h.class < mxDouble || h.class > mxUint64:
		return storedArray{}, errors.New("it is an object, such as a table; " +
			"save table2array or double of it, or use writetable")
	case int64(n) > h.size:
		return storedArray{}, errOverstated(h.shape)
	}
	read := func() (values parts, err error) {
		if h.size == 0 {
			return values, nil
		}
		if values.real, err = s.numbers(h.shape); err == nil && h.complex {
			values.imag, err = s.numbers(h.shape)
		}
		if err == nil && p.variable.compressed {
			if _, err := io.Copy(io.Discard, s); err != nil { // the checksum is at the end
				return values, errDamagedValues(err)
			}
		}
		return values, err
	}
	return storedArray{newView(h.shape, true), h.complex, read}, nil
}
