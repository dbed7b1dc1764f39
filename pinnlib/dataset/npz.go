package dataset

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Array is an n-dimensional array in row-major order. An empty Shape means a
// single number.
type Array struct {
	Shape  []int
	Values []float64
}

// ReadNPZ reads every array of an NPZ file, compressed or not, as float64.
// A complex array uu gives the two arrays "uu.real" and "uu.imag".
func ReadNPZ(path string) (map[string]Array, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	arrays, err := readNPZ(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return arrays, nil
}

func readNPZ(r io.ReaderAt, size int64) (map[string]Array, error) {
	zipped, err := openZIP(r, size)
	if err != nil {
		return nil, err
	}
	z, err := openNPZ(zipped, size)
	if err != nil {
		return nil, err
	}
	all := make([]column, len(z.names))
	for i := range all {
		all[i].index, all[i].part = i, "real"
	}
	stored, err := z.openAll(all)
	if err != nil {
		return nil, err
	}
	arrays := map[string]Array{}
	for i, name := range z.names {
		a := stored[i]
		values, err := a.read()
		switch {
		case err != nil:
			return nil, fmt.Errorf("array %.40q: %w", name, err)
		case a.complex:
			arrays[name+".real"], arrays[name+".imag"] = a.rowMajor(values.real), a.rowMajor(values.imag)
		default:
			arrays[name] = a.rowMajor(values.real)
		}
	}
	return arrays, nil
}

func (a storedArray) rowMajor(values []float64) Array {
	if !slices.Equal(a.strides, newView(a.shape, false).strides) {
		values = a.gather(values, 0, len(values))
	}
	return Array{a.shape, values}
}

func openZIP(r io.ReaderAt, size int64) (*zip.Reader, error) {
	zipped, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("not a whole NPZ file or workbook (%w); copy or save it again", err)
	}
	return zipped, nil
}

// openNPZ lists the arrays of a ZIP file of size bytes.
func openNPZ(zipped *zip.Reader, size int64) (*archive, error) {
	var names []string
	var files []*zip.File
	seen := map[string]bool{}
	for _, file := range zipped.File {
		if name, ok := strings.CutSuffix(file.Name, ".npy"); ok {
			if seen[name] {
				return nil, fmt.Errorf("two arrays are named %.40q; save the file again with numpy.savez", name)
			}
			seen[name] = true
			names, files = append(names, name), append(files, file)
		}
	}
	if len(files) == 0 && len(zipped.File) > 0 {
		return nil, errors.New("this ZIP archive holds no NumPy arrays; " +
			"unpack it, or if it is a spreadsheet, save it as .xlsx or CSV")
	}
	return &archive{names, func(i int) (storedArray, error) { return openNPZEntry(files[i], size) }}, nil
}

func openNPZEntry(file *zip.File, archiveSize int64) (storedArray, error) {
	// The directory may overstate a size too, so bound it by the bytes present.
	size := min(file.CompressedSize64, uint64(archiveSize))
	if file.Method != zip.Store {
		size *= maxInflation
	}
	entry, err := file.Open() // holds nothing that needs closing
	if err != nil {
		return storedArray{}, err
	}
	return openNPYArray(bufio.NewReader(entry), int64(min(size, file.UncompressedSize64)))
}
