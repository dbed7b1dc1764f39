// Package store reads and writes model files: a ZIP of one JSON header and named arrays, whose
// checksums reveal damage. A file is written whole or not at all.
package store

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
)

// Version is the format that Write makes, and the newest that Read opens.
const Version = 2

// MaxBytes bounds what a file may unpack to.
const MaxBytes = 1 << 30

const versionEntry, headerEntry = "format", "header.json"

// Write saves a header and arrays. An array is kept as float32 if that loses nothing.
func Write(path string, header any, arrays map[string][]float64) error {
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	entries := map[string]any{versionEntry: fmt.Append(nil, Version), headerEntry: text}
	for name, values := range arrays {
		if slices.ContainsFunc(values, func(v float64) bool { return float64(float32(v)) != v }) {
			entries[name+".f64"] = values
		} else {
			entries[name+".f32"] = convert[float32](values)
		}
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
			if err == nil {
				err = binary.Write(entry, binary.LittleEndian, entries[name])
			}
			if err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

// Read fills the header and returns the arrays.
func Read(path string, header any) (map[string][]float64, error) {
	entries, err := unpack(path)
	var pathError *fs.PathError
	if errors.As(err, &pathError) && pathError.Op == "open" {
		return nil, err
	}
	var version int
	if err == nil {
		err = json.Unmarshal(entries[versionEntry], &version)
	}
	if version > Version {
		return nil, fmt.Errorf("%s has format version %d, and this release reads up to %d; upgrade multiscalepinn", path, version, Version)
	}
	if err == nil {
		err = json.Unmarshal(entries[headerEntry], header)
	}
	if err != nil {
		return nil, Damaged(path, err)
	}
	arrays := map[string][]float64{}
	for entry, data := range entries {
		if name, ok := strings.CutSuffix(entry, ".f64"); ok {
			arrays[name] = decode[float64](data, 8)
		} else if name, ok := strings.CutSuffix(entry, ".f32"); ok {
			arrays[name] = convert[float64](decode[float32](data, 4))
		}
	}
	return arrays, nil
}

// Damaged is the error for a file that is not a whole model.
func Damaged(path string, cause error) error {
	return fmt.Errorf("%s is truncated, altered or not a model (%w); restore it from a copy, or solve again in another directory", path, cause)
}

func unpack(path string) (map[string][]byte, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	entries, room := map[string][]byte{}, uint64(MaxBytes)
	for _, file := range archive.File {
		if file.UncompressedSize64 > room {
			return nil, fmt.Errorf("it claims more than the limit of %d bytes", MaxBytes)
		}
		room -= file.UncompressedSize64
		entry, err := file.Open()
		if err == nil {
			entries[file.Name], err = io.ReadAll(entry)
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func decode[T float32 | float64](data []byte, width int) []T {
	values := make([]T, len(data)/width)
	_, _ = binary.Decode(data, binary.LittleEndian, values) // The data are long enough by construction.
	return values
}

func convert[To, From float32 | float64](values []From) []To {
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = To(v)
	}
	return out
}
