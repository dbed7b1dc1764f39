package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
)

// results is a committed file of JSON with an entry for each case. The page is written from such files alone.
type results[T any] string

const (
	solvedResults results[solved] = "bench/accuracy/results/gallery.json"
	racedResults  results[raced]  = "bench/accuracy/results/peers.json"
)

func (path results[T]) read() (map[string]T, error) {
	entries := map[string]T{}
	text, err := os.ReadFile(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return entries, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &entries)
	}
	return entries, err
}

// keep replaces one case's entry, and writes the page again.
func (path results[T]) keep(name string, entry T) error {
	entries, err := path.read()
	if err != nil {
		return err
	}
	entries[name] = entry
	text, err := json.MarshalIndent(entries, "", " ")
	if err == nil {
		err = atomicfile.WriteBytes(string(path), append(text, '\n'))
	}
	if err != nil {
		return err
	}
	return writePage()
}
