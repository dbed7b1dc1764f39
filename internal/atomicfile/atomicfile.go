// Package atomicfile writes files whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write fills a temporary file beside path, flushes it to the disk, and renames it. It makes the folder if need be,
// and does not call fill if it cannot write there.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		return fmt.Errorf("cannot write %s, which is left as it was: %w", path, err)
	}
	return nil
}

func write(path string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), temporary(filepath.Base(path)))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(fill(file), file.Chmod(0o644), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func temporary(name string) string { return "." + name + ".*.tmp" }

// WriteBytes is Write for content that is ready.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Sweep removes the temporary files that a killed Write of the named files left in a directory.
func Sweep(dir string, names ...string) {
	for _, name := range names {
		stale, _ := fs.Glob(os.DirFS(dir), temporary(name))
		for _, file := range stale {
			os.Remove(filepath.Join(dir, file))
		}
	}
}
