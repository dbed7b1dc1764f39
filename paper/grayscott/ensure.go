package grayscott

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// Ensure makes the paper's data set at path, whole or not at all, unless a file is already there.
// It is an NPZ of 257 MB with the vectors x, y and t and the arrays u and v, shaped [x, y, t].
// If progress is not nil, it is called after each snapshot.
func Ensure(ctx context.Context, path string, progress func(done, total int)) error {
	if err := ensure(ctx, Paper(), path, progress); err != nil {
		return fmt.Errorf("making the Gray-Scott data set %s: %w", path, err)
	}
	return nil
}

func ensure(ctx context.Context, c Config, path string, progress func(done, total int)) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() || path == "" {
		return errors.New("the path must name a file, such as data/gray-scott.npz")
	} else if err == nil {
		return nil
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		arrays, err := record(ctx, c, progress)
		if err != nil {
			return err
		}
		return dataset.WriteNPZ(w, arrays)
	})
}

// record runs the simulation and gathers its snapshots into the data set's arrays.
func record(ctx context.Context, c Config, progress func(done, total int)) (map[string]dataset.Array, error) {
	size := c.Points * c.Points * c.Snapshots
	t, u, v := make([]float64, c.Snapshots), make([]float64, size), make([]float64, size)
	err := Simulate(ctx, c, func(s Snapshot) {
		t[s.Index] = s.Time
		for i := range s.U {
			u[i*c.Snapshots+s.Index], v[i*c.Snapshots+s.Index] = s.U[i], s.V[i]
		}
		if progress != nil {
			progress(s.Index+1, c.Snapshots)
		}
	})
	axis, shape := dataset.Array{Shape: []int{c.Points}, Values: c.Grid()}, []int{c.Points, c.Points, c.Snapshots}
	return map[string]dataset.Array{
		"x": axis, "y": axis, "t": {Shape: []int{c.Snapshots}, Values: t},
		"u": {Shape: shape, Values: u}, "v": {Shape: shape, Values: v},
	}, err
}
