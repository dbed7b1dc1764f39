package dataset

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func vector(values ...float64) Array { return Array{[]int{len(values)}, values} }

func saveNPZ(t testing.TB, arrays map[string]Array) string {
	t.Helper()
	var out strings.Builder
	if err := WriteNPZ(&out, arrays); err != nil {
		t.Fatal(err)
	}
	return save(t, out.String())
}

func npyFile(descr, shape, values string) string {
	dict := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape)
	return npyMagic + "\x01\x00" + string([]byte{byte(len(dict)), 0}) + dict + values
}

// zipOf stores one entry, whose size the directory gives as claimed.
func zipOf(name, content string, claimed uint64) string {
	var out strings.Builder
	z := zip.NewWriter(&out)
	w, _ := z.CreateRaw(&zip.FileHeader{Name: name, CompressedSize64: claimed, UncompressedSize64: claimed})
	w.Write([]byte(content))
	z.Close()
	return out.String()
}

var numpyFiles = []string{"grid.npz", "matlab.npz", "columns.npz", "meshgrid.npz", "matrix.npy", "version3.npy"}

// sample is what the files in testdata hold, as a clean CSV.
const sample = "x,t,u\n0,2,2\n0,4,4\n0.5,2,7\n0.5,4,9\n1,2,12\n1,4,14\n"

// with returns the layout of sample, with pairs of a name and its entry in Columns.
func with(pairs ...string) Layout {
	layout := Layout{Axes: xtu.Axes, Fields: []string{"u"}, Columns: map[string]string{}}
	for pair := range slices.Chunk(pairs, 2) {
		layout.Columns[pair[0]] = pair[1]
	}
	return layout
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestNumPyFiles(t *testing.T) {
	for _, name := range numpyFiles {
		t.Run(name, func(t *testing.T) {
			wantTable(t, "testdata/"+name, with(), sample)
		})
	}
	want := map[string]Array{"a": {[]int{2, 3, 4}, make([]float64, 24)}, "one": {nil, []float64{7}}}
	for i := range 24 {
		want["a"].Values[i] = float64(i)
	}
	for _, path := range []string{"testdata/cube.npz", saveNPZ(t, want)} {
		if got, err := ReadNPZ(path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", path, got, err)
		}
	}
}

func TestAxesOfEqualLength(t *testing.T) {
	points := Layout{Axes: xtu.Axes}
	arrays := map[string]Array{"x": vector(1, 2), "t": vector(3, 4)}
	wantTable(t, saveNPZ(t, arrays), points, "x,t\n1,3\n2,4\n")
	arrays["u"] = Array{[]int{2, 2}, []float64{5, 6, math.NaN(), 8}}
	wantTable(t, saveNPZ(t, arrays), points, "x,t\n1,3\n1,4\n2,3\n2,4\n")
	wantTable(t, saveNPZ(t, arrays), xtu, "x,t,u\n1,3,5\n1,4,6\n2,3,NaN\n2,4,8\n")
}

// arrayRefusals maps a file to part of its error.
var arrayRefusals = map[string]string{
	npyFile("'|O'", "(2, 4)", ""):                          "pickled",
	npyFile("[('x', '<f8')]", "(2,)", ""):                  "structured",
	npyFile("'<U3'", "(2, 4)", ""):                         "not supported",
	npyFile("'<c8'", "(1, 4)", strings.Repeat("\x00", 32)): `v = "1.imag"`,
	npyMagic + "\x04\x00\x00\x00\x00\x00":                  "header is damaged",
	npyFile("'|u1', 'other': True", "(1, 4)", "1234"):      "header is damaged",
	npyFile("'|u1'", "(4, 2)", "12345678"):                 "need (n, 4)",
	npyFile("'|u1'", "(2, 4)", "1234567"):                  "cut short",
	npyFile("'|u1'", "(2, 4)", "123456789"):                "more data follow",
	npyFile("'|u1'", "(-2, -4)", "12345678"):               "header is damaged",
	npyFile("'<f8'", "(4294967296, 4294967296)", ""):       "more than the file holds",
	npyMagic + "\x02\x00\xff\xff\xff\xff{}":                "header is damaged",
	npyMagic + "\x01\x00\x02\x00{}":                        "header is damaged",
	"PK\x03\x04 cut short":                                 "not a whole NPZ",
	zipOf("content.xml", "", 0):                            "save it as .xlsx or CSV",
}

func TestArrayRefusals(t *testing.T) {
	for content, want := range arrayRefusals {
		wantError(t, save(t, content), xtu, want)
	}
	x, ts := vector(1, 2, 3), vector(1, 2)
	for want, arrays := range map[string]map[string]Array{
		`"u" has shape [2 4], but`:        {"x": x, "t": ts, "u": {[]int{2, 4}, make([]float64, 8)}},
		`"u" has shape [3], but`:          {"x": x, "t": ts, "u": x},
		"make each axis a vector":         {"x": {[]int{3, 2}, make([]float64, 6)}, "t": ts, "u": x},
		`"t", flat index 1: a coordinate`: {"x": ts, "t": vector(1, math.NaN()), "u": ts},
		"no rows":                         {"x": vector(), "t": vector(), "u": vector()},
	} {
		wantError(t, saveNPZ(t, arrays), xtu, want)
	}

	var out strings.Builder
	if err := WriteNPZ(&out, map[string]Array{"x": vector(1)}); err != nil {
		t.Fatal(err)
	}
	wantError(t, save(t, strings.Replace(out.String(), "\xf0\x3f", "\xf1\x3f", 1)), Layout{Axes: []string{"x"}}, "checksum")
}

func TestRefusalComesBeforeAllocation(t *testing.T) {
	boast := npyFile("'<f8'", "(100000000,)", strings.Repeat("\x00", 1<<13))
	long := vector(make([]float64, 20000)...)
	grid := saveNPZ(t, map[string]Array{"x": long, "t": vector(long.Values[1:]...)})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, content := range []string{boast, zipOf("x.npy", boast, uint64(len(boast))), zipOf("x.npy", boast, 1<<30)} {
		wantError(t, save(t, content), Layout{Axes: []string{"x"}}, "more than the file holds")
	}
	wantError(t, grid, Layout{Axes: xtu.Axes}, "more than the limit")
	x := Layout{Axes: []string{"x"}}
	wantError(t, save(t, matFile(binary.LittleEndian, "x", []int32{100000000, 1}, []int16{1})), x, "more than the file holds")
	wantError(t, inflatedMAT(t), x, "more than the limit")
	wantError(t, save(t, zipOf("xl/workbook.xml", "", maxWorkbookBytes+1)), x, "more than the limit")
	runtime.ReadMemStats(&after)
	if n := after.TotalAlloc - before.TotalAlloc; n > 4<<20 {
		t.Errorf("allocated %d bytes", n)
	}
}

func TestNPYHeaders(t *testing.T) {
	for _, dict := range []string{
		"{'descr': '|u1', 'fortran_order': False, 'shape': (1, 3)}",
		"{'shape': (1, 3,), 'fortran_order': True, 'descr': 'u1', }   \n",
		`{"fortran_order":False,"descr":"uint8","shape":(1L,3L)}`,
		" { u'descr' : u'B' ,\n\t'shape' : ( 1 , 3 ) , 'fortran_order' : False }\n",
	} {
		length := string([]byte{byte(len(dict)), 0})
		for _, start := range []string{"\x01\x00" + length, "\x02\x00" + length + "\x00\x00", "\x03\x00" + length + "\x00\x00"} {
			wantTable(t, save(t, npyMagic+start+dict+"\x01\x02\x03"), with(), "x,t,u\n1,2,3\n")
		}
	}
	// The least subnormal, the greatest number, and NaN.
	wantTable(t, save(t, npyFile("'>f2'", "(1, 3)", "\x80\x01\x7b\xff\x7e\x00")), with(), "x,t,u\n-5.960464477539063e-08,65504,NaN\n")

	matrix := save(t, npyFile("'|u1'", "(2, 4)", "\x01\x02\x03\x04\x05\x06\x07\x08"))
	wantTable(t, matrix, with("x", "4", "t", "1", "u", "2"), "x,t,u\n4,1,2\n8,5,6\n")
	wantError(t, matrix, with("u", "2"), "its number, from 1 to 4")
}

func TestComplexArrays(t *testing.T) {
	layout := xtu
	layout.Columns = map[string]string{"u": "uu.real", "v": "uu.imag"}
	wantTable(t, "testdata/complex.npz", layout, "x,t,u,v\n0,2,-2,2\n0,4,-4,4\n0.5,2,-7,7\n0.5,4,-9,9\n1,2,-12,12\n1,4,-14,14\n")
	wantError(t, "testdata/complex.npz", with("u", "uu"), `u = "uu.real", v = "uu.imag"`)
	wantTable(t, saveNPZ(t, map[string]Array{"x": vector(1), "t": vector(2), "uu": vector(3)}), layout, "x,t,u,v\n1,2,3,0\n")
	arrays, err := ReadNPZ("testdata/complex.npz")
	if err != nil || !slices.Equal(arrays["uu.imag"].Values, []float64{2, 4, 7, 9, 12, 14}) {
		t.Errorf("got %v, %v", arrays, err)
	}
}

// tabulate returns the array of f at each index.
func tabulate(f func(index []int) float64, shape ...int) Array {
	a := Array{Shape: shape}
	for flat := range count(shape) {
		index := make([]int, len(shape))
		for d, length := range slices.Backward(shape) {
			index[d], flat = flat%length, flat/length
		}
		a.Values = append(a.Values, f(index))
	}
	return a
}

// digits gives the index (1, 2, 3) the value 123.
func digits(index []int) (v float64) {
	for _, i := range index {
		v = 10*v + float64(i)
	}
	return v
}

func TestColumnsOfOneMatrix(t *testing.T) {
	ode := func(a, b string) Layout {
		return Layout{Axes: []string{"t"}, Fields: []string{"a", "b"}, Columns: map[string]string{"a": a, "b": b}}
	}
	tall := saveNPZ(t, map[string]Array{"t": vector(5, 6, 7), "y": tabulate(digits, 3, 2)})
	wantTable(t, tall, ode("y[0]", "y[:, 1]"), "t,a,b\n5,0,1\n6,10,11\n7,20,21\n")
	wantError(t, tall, ode("y[1]", "y[2]"), `"y[2]": the subscript does not fit the shape [3 2]`)
	wide := saveNPZ(t, map[string]Array{"t": vector(5, 6, 7), "y": tabulate(digits, 2, 3)})
	wantTable(t, wide, ode("y[0]", "y[1]"), "t,a,b\n5,0,10\n6,1,11\n7,2,12\n")
	sensors := saveNPZ(t, map[string]Array{"t": vector(5, 6), "y": tabulate(digits, 2, 3)})
	wantTable(t, sensors, ode("y[0]", "y[1]"), "t,a,b\n5,0,1\n6,10,11\n")

	alone := saveNPZ(t, map[string]Array{"m": tabulate(digits, 3, 4)})
	wantError(t, alone, with("x", "m[0]", "t", "m[1]", "u", "m[2]"), "write it as m[:,0] or m[0,:]")
	wantTable(t, alone, with("x", "m[:,0]", "t", "m[:,1]", "u", "m[:,3]"), "x,t,u\n0,1,3\n10,11,13\n20,21,23\n")
	wantTable(t, alone, with("x", "m[0,:]", "t", "m[1,:]", "u", "m[2,:]"), "x,t,u\n0,10,20\n1,11,21\n2,12,22\n3,13,23\n")
}

func TestProbesReadAtTheSameTimes(t *testing.T) {
	path := saveNPZ(t, map[string]Array{"X": tabulate(digits, 4, 2), "t": vector(7, 8, 9), "U": tabulate(digits, 4, 2, 3)})
	want := "x,y,t,v\n"
	for i := range 4 {
		for k := range 3 {
			want += fmt.Sprintf("%d,%d,%d,%d\n", 10*i, 10*i+1, 7+k, 100*i+10+k)
		}
	}
	columns := map[string]string{"x": "X[0]", "y": "X[1]", "v": "U[1]"}
	wantTable(t, path, Layout{Axes: []string{"x", "y", "t"}, Fields: []string{"u", "v"}, Columns: columns}, want)
}

func TestGridsInAnyOrder(t *testing.T) {
	layout := Layout{Axes: []string{"x", "y", "t"}, Fields: []string{"u"}}
	lengths := []int{2, 3, 4}
	arrays := map[string]Array{"x": vector(0, 1), "y": vector(0, 1, 2), "t": vector(0, 1, 2, 3)}
	want := "x,y,t,u\n"
	for i := range 24 {
		want += fmt.Sprintf("%d,%d,%d,%d\n", i/12, i/4%3, i%4, 100*(i/12)+10*(i/4%3)+i%4)
	}
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		arrays["u"] = tabulate(func(stored []int) float64 {
			index := make([]int, 3)
			for d, axis := range order {
				index[axis] = stored[d]
			}
			return digits(index)
		}, lengths[order[0]], lengths[order[1]], lengths[order[2]])
		wantTable(t, saveNPZ(t, arrays), layout, want)
	}
	arrays["y"], arrays["u"] = arrays["x"], tabulate(digits, 4, 2, 2)
	wantError(t, saveNPZ(t, arrays), layout, "several orders")
}
