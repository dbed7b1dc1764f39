package dataset

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"os"
	"strings"
	"testing"
)

// matFile writes one array of class double as MATLAB does for whole numbers: in a narrower type.
func matFile(order binary.ByteOrder, name string, shape []int32, values []int16) string {
	encode := func(parts ...any) (out []byte) {
		for _, part := range parts {
			out, _ = binary.Append(out, order, part)
		}
		return out
	}
	element := func(kind uint32, value any) []byte {
		data := encode(value)
		return encode(kind, uint32(len(data)), data, make([]byte, -len(data)&7))
	}
	array := encode(element(6, []uint32{mxDouble, 0}), element(5, shape), element(1, []byte(name)), element(3, values))
	return strings.Repeat(" ", 124) + string(encode(uint16(0x0100), uint16('M'<<8|'I'), element(miMatrix, array)))
}

// inflatedMAT saves a compressed array whose header, and the size of whose file, allow it 3e8 numbers.
func inflatedMAT(t *testing.T) string {
	const compressedBytes = 1 << 20
	plain := []byte(matFile(binary.LittleEndian, "x", []int32{3e8, 1}, nil))
	binary.LittleEndian.PutUint32(plain[matHeaderBytes+4:], 6e8)
	out := bytes.NewBuffer(bytes.Clone(plain[:matHeaderBytes]))
	binary.Write(out, binary.LittleEndian, []uint32{miCompressed, compressedBytes})
	deflated := zlib.NewWriter(out)
	deflated.Write(plain[matHeaderBytes:])
	deflated.Close()
	path := save(t, out.String())
	if err := os.Truncate(path, matHeaderBytes+8+compressedBytes); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestMATFiles(t *testing.T) {
	wantTable(t, "testdata/grid.mat", with(), sample)
	wantTable(t, "testdata/compressed.mat", with(), sample)
	wantTable(t, "testdata/struct.mat", with("x", "run.axes.x", "t", "run.axes.t", "u", "run.uu.imag"), sample)
	wantTable(t, "testdata/struct.mat", with("x", "run.rows[0]", "t", "run.rows[1]", "u", "run.rows[2]"), sample)
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		path := save(t, matFile(order, "m", []int32{2, 3}, []int16{1, 2, 3, 4, -5, 600}))
		wantTable(t, path, with("x", "m[0]", "t", "m[1]", "u", "m[2]"), "x,t,u\n1,3,-5\n2,4,600\n")
	}
}

func TestMATRefusals(t *testing.T) {
	for name, want := range map[string]string{"label": "it is text", "cells": "cell2mat", "sparse": "save full"} {
		wantError(t, "testdata/grid.mat", with("u", name), want)
	}
	wantError(t, "testdata/struct.mat", with(), `"run.axes.x"`)
	wantError(t, "testdata/struct.mat", with("x", "run.axes.x", "t", "run.axes.t", "u", "run.uu"), `v = "run.uu.imag"`)
	wantError(t, save(t, "MATLAB 7.3 MAT-file, Platform: GLNXA64"), with(), `"-v7"`)

	for _, name := range []string{"grid.mat", "compressed.mat"} {
		content := fixture(t, name)
		for n := 0; n < len(content); n += 7 {
			if _, err := Read(save(t, content[:n]), with()); err == nil {
				t.Errorf("%s: no error for the first %d bytes", name, n)
			}
		}
	}
	content := []byte(fixture(t, "compressed.mat"))
	content[len(content)-1]++
	wantError(t, save(t, string(content)), with(), "checksum")
}

// inflate undoes the compression of a file of one variable.
func inflate(t testing.TB, content string) string {
	r, err := zlib.NewReader(strings.NewReader(content[matHeaderBytes+8:]))
	if err != nil {
		t.Fatal(err)
	}
	plain, _ := io.ReadAll(r)
	return content[:matHeaderBytes] + string(plain)
}
