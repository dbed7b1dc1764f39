package dataset

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"slices"
)

// Types of elements, and classes of arrays, by the format's own names.
const (
	miMatrix     = 14
	miCompressed = 15

	mxCell   = 1
	mxStruct = 2
	mxChar   = 4
	mxSparse = 5
	mxDouble = 6 // the first class of numbers
	mxUint64 = 15
	mxOpaque = 17
)

var (
	matOrders = map[string]binary.ByteOrder{"\x00\x01IM": binary.LittleEndian, "\x01\x00MI": binary.BigEndian}
	// matTypes gives the decoder for each type of element. It may be narrower than the array's class.
	matTypes = map[uint32]string{1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
)

// A matVariable is the part of a file that holds one array element, or a zlib stream of it.
type matVariable struct {
	bytes      *io.SectionReader
	order      binary.ByteOrder
	compressed bool
}

// findVariable returns the variable at an offset, and the offset of the next.
func findVariable(r io.ReaderAt, offset, size int64, order binary.ByteOrder) (matVariable, int64, error) {
	s := matStream{io.LimitedReader{R: io.NewSectionReader(r, offset, size-offset), N: size - offset}, order}
	tag, err := s.tag()
	start := size - s.N
	switch {
	case err != nil:
		return matVariable{}, 0, err
	case tag.kind == miCompressed: // the one element that has no padding
		return matVariable{io.NewSectionReader(r, start, tag.size), order, true}, start + tag.size, nil
	}
	end := start + tag.size + tag.padding
	return matVariable{io.NewSectionReader(r, offset, end-offset), order, false}, end, nil
}

func (v matVariable) open() (*matStream, error) {
	size := v.bytes.Size()
	var r io.Reader = io.NewSectionReader(v.bytes, 0, size)
	if v.compressed {
		var err error
		if r, err = zlib.NewReader(r); err != nil { // holds nothing that needs closing
			return nil, errBadMAT
		}
		size *= maxInflation
	}
	return &matStream{io.LimitedReader{R: r, N: size}, v.order}, nil
}

// A matStream reads elements. N is the most bytes that can be left, and so also tells the position.
type matStream struct {
	io.LimitedReader
	order binary.ByteOrder
}

func (s *matStream) skipTo(left int64) error {
	if _, err := io.CopyN(io.Discard, s, s.N-left); err != nil || s.N != left {
		return errBadMAT
	}
	return nil
}

// A matTag starts an element. Its data follow, padded to a multiple of 8 bytes.
type matTag struct {
	kind          uint32
	size, padding int64
}

func (s *matStream) tag() (matTag, error) {
	var kind, size uint32
	err := binary.Read(s, s.order, &kind)
	room := int64(4) // a small element has its size in the upper half of its type
	if kind, size = kind&0xffff, kind>>16; err == nil && size == 0 {
		err = binary.Read(s, s.order, &size)
		room = (int64(size) + 7) &^ 7
	}
	if err != nil || int64(size) > min(room, s.N) {
		return matTag{}, errBadMAT
	}
	return matTag{kind, int64(size), room - int64(size)}, nil
}

// short reads an element of flags, lengths or names.
func (s *matStream) short() ([]byte, error) {
	tag, err := s.tag()
	if err != nil || tag.size > maxRowBytes {
		return nil, errBadMAT
	}
	data := make([]byte, tag.size+tag.padding)
	if _, err := io.ReadFull(s, data); err != nil {
		return nil, errBadMAT
	}
	return data[:tag.size], nil
}

// integers reads a short element of at least one number of 32 bits.
func (s *matStream) integers() (values []int, err error) {
	data, err := s.short()
	if err != nil || len(data) == 0 || len(data)%4 != 0 {
		return nil, errBadMAT
	}
	for word := range slices.Chunk(data, 4) {
		values = append(values, int(int32(s.order.Uint32(word))))
	}
	return values, nil
}

// numbers reads an element that has one number for each place of the shape.
func (s *matStream) numbers(shape []int) ([]float64, error) {
	tag, err := s.tag()
	numbers, known := decoders[matTypes[tag.kind]]
	if err != nil || !known || tag.size != int64(count(shape))*numbers.size {
		return nil, errBadMAT
	}
	values, err := numbers.read(s, s.order, count(shape))
	if err != nil {
		return nil, err
	}
	return values, s.skipTo(s.N - tag.padding)
}

// matHeader describes an array.
type matHeader struct {
	name      string
	class     byte
	complex   bool
	shape     []int
	size, end int64 // its bytes, and the stream's N after them
}

// maxMATName is far above MATLAB's own limit, and bounds the memory that a list of names takes.
const maxMATName = 256

// header reads an array's tag, flags, shape and name.
func (s *matStream) header() (matHeader, error) {
	const complexFlag = 1 << 11
	tag, err := s.tag()
	h := matHeader{class: mxDouble, shape: []int{0, 0}, size: tag.size, end: s.N - tag.size}
	if err != nil || tag.kind != miMatrix {
		return h, errBadMAT
	}
	if tag.size == 0 { // [], as the field of a struct
		return h, nil
	}
	flags, err := s.integers()
	if err != nil {
		return h, err
	}
	h.class, h.complex = byte(flags[0]), flags[0]&complexFlag != 0
	if h.class != mxOpaque { // which has no shape
		if h.shape, err = s.integers(); err != nil || !validShape(h.shape) {
			return h, errBadMAT
		}
	}
	name, err := s.short()
	h.name = string(name[:min(len(name), maxMATName)])
	return h, err
}

// fieldNames reads what follows the header of a struct: a width, and names that are padded to it with zeros.
func (s *matStream) fieldNames() (names []string, err error) {
	width, err := s.integers()
	if err != nil {
		return nil, err
	}
	data, err := s.short()
	if err != nil || len(data) > 0 && width[0] < 1 {
		return nil, errBadMAT
	}
	for padded := range slices.Chunk(data, max(width[0], 1)) {
		name, _, _ := bytes.Cut(padded, []byte{0})
		names = append(names, string(name[:min(len(name), maxMATName)]))
	}
	return names, nil
}
