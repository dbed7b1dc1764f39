package dataset

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
)

// maxInflation is the most that deflate can expand. It bounds a claimed size by the bytes present.
const maxInflation = 1032

// A decoder reads binary numbers of one type.
type decoder struct {
	size   int64 // of a number, in bytes
	decode func(io.Reader, binary.ByteOrder, []float64) error
}

// decoders are keyed by NumPy's codes of the real types.
var decoders = map[string]decoder{
	"f2": {2, decodeHalf}, "f4": {4, decode[float32]}, "f8": {8, decode[float64]}, "b1": {1, decode[uint8]},
	"i1": {1, decode[int8]}, "i2": {2, decode[int16]}, "i4": {4, decode[int32]}, "i8": {8, decode[int64]},
	"u1": {1, decode[uint8]}, "u2": {2, decode[uint16]}, "u4": {4, decode[uint32]}, "u8": {8, decode[uint64]},
}

func (d decoder) read(r io.Reader, order binary.ByteOrder, n int) ([]float64, error) {
	values := make([]float64, n)
	if err := d.decode(r, order, values); err != nil {
		return nil, errDamagedValues(err)
	}
	return values, nil
}

func errDamagedValues(cause error) error {
	return fmt.Errorf("the values are cut short or damaged (%w); copy or save the file again", cause)
}

func errOverstated(shape []int) error {
	return fmt.Errorf("the header claims shape %v, more than the file holds; copy or save the file again", shape)
}

type binaryNumber interface {
	float32 | float64 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func decode[T binaryNumber](r io.Reader, order binary.ByteOrder, values []float64) error {
	const chunk = 1 << 12
	raw := make([]T, min(len(values), chunk))
	for part := range slices.Chunk(values, chunk) {
		if err := binary.Read(r, order, raw[:len(part)]); err != nil {
			return err
		}
		for i := range part {
			part[i] = float64(raw[i])
		}
	}
	return nil
}

// decodeHalf reads IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
func decodeHalf(r io.Reader, order binary.ByteOrder, values []float64) error {
	err := decode[uint16](r, order, values)
	for i, raw := range values {
		bits := int(raw)
		exponent, fraction := bits>>10&31, float64(bits&1023)
		switch {
		case exponent == 0:
			values[i] = math.Ldexp(fraction, -24)
		case exponent < 31:
			values[i] = math.Ldexp(1024+fraction, exponent-25)
		case fraction == 0:
			values[i] = math.Inf(1)
		default:
			values[i] = math.NaN()
		}
		if bits>>15 == 1 {
			values[i] = -values[i]
		}
	}
	return err
}
