package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

type predictFlags struct {
	at, out, backend   string
	grid               []int
	slice, expressions []string
}

func predictCommand() *cobra.Command {
	var f predictFlags
	cmd := &cobra.Command{
		Use:   "predict DIR --at POINTS.csv | --grid N,N",
		Short: "Evaluate a run's model at points or on a grid, as CSV, NPZ or VTK",
		Long: `Evaluate the model of a run, or a model file, at the points of a table with one column an axis, or on a grid.
The output is CSV at full precision: the axes, the fields, and a column for each --eval.
Values are NaN where a point is inside the box and outside the shape.`,
		Example: `  pinn predict runs/poisson --at points.csv --eval u_x --eval pde
  pinn predict runs/heat --grid 200,100 --out heat.vtk`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.at, "at", "", "CSV, XLSX, MAT, NPY or NPZ `file` of points, or - for standard input")
	flags.IntSliceVar(&f.grid, "grid", nil, "`points` along each axis, such as 200,100, or one number for all")
	flags.StringSliceVar(&f.slice, "slice", nil, sliceHelp)
	flags.StringArrayVar(&f.expressions, "eval", nil,
		"add a column for an `expression` such as u_xx, or for the residual of an equation by its name (repeatable)")
	flags.StringVar(&f.out, "out", "", "write a .csv, .npz or .vtk `file`, in place of stdout")
	flags.StringVar(&f.backend, "backend", "", backendHelp)
	cmd.MarkFlagsOneRequired("at", "grid")
	cmd.MarkFlagsMutuallyExclusive("at", "grid")
	cmd.MarkFlagsMutuallyExclusive("at", "slice")
	return cmd
}

// chunks gives visit a table a part at a time, so that its length need not fit in memory.
type chunks func(visit func(*dataset.Table) error) error

func (f predictFlags) run(cmd *cobra.Command, dir string) error {
	format := strings.ToLower(filepath.Ext(f.out))
	if f.out != "" && !slices.Contains([]string{".csv", ".npz", ".vtk"}, format) {
		return usererror.Input("--out %s: the name must end in .csv, .npz or .vtk", f.out)
	}
	if sameFile(f.at, f.out) {
		return usererror.Input("--out %s would replace the file of points; choose another name", f.out)
	}
	model, err := pinnlib.LoadModel(dir, f.backend)
	if err != nil {
		return err
	}
	p := model.Problem()
	var lattice grid
	points := scanPoints(cmd, p, f.at)
	if f.grid != nil {
		if lattice, err = newGrid(p.Domain, f.grid, f.slice); err != nil {
			return err
		}
		points = lattice.points(axisNames(p.Domain))
	}
	var beyond, outside int
	predictions := func(visit func(*dataset.Table) error) error {
		return points(func(t *dataset.Table) error {
			beyond += countBeyond(p, t)
			if err := cmp.Or(cmd.Context().Err(), addPredictions(t, model, f.expressions)); err != nil {
				return err
			}
			if p.Shape != "" && f.grid == nil {
				outside += floats.Count(math.IsNaN, t.Columns[len(p.Domain)])
			}
			return visit(t)
		})
	}
	switch format {
	case "":
		err = writeCSV(cmd.OutOrStdout(), predictions)
	case ".csv":
		err = atomicfile.Write(f.out, func(w io.Writer) error { return writeCSV(w, predictions) })
	default:
		err = f.writeArrays(format, p, lattice, predictions)
	}
	if outside > 0 && err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %d of the points lie outside the shape, where the values are NaN.\n", outside)
	}
	if beyond > 0 && err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(),
			"Warning: %d of the points lie outside the domain, where the model was never trained.\n", beyond)
	}
	return err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func axisNames(domain []pinnlib.Axis) (names []string) {
	for _, axis := range domain {
		names = append(names, axis.Name)
	}
	return names
}

// scanPoints reads the axes from a file, or from standard input if path is "-".
func scanPoints(cmd *cobra.Command, p pinnlib.Problem, path string) chunks {
	return func(visit func(*dataset.Table) error) error {
		file, name := path, path
		if path == "-" { // An archive cannot be read from a pipe.
			spool, err := os.CreateTemp("", "pinn-points-")
			if err != nil {
				return err
			}
			defer os.Remove(spool.Name())
			if err := errors.Join(copyUntilDone(cmd.Context(), spool, cmd.InOrStdin()), spool.Close()); err != nil {
				return fmt.Errorf("reading standard input: %w", err)
			}
			file, name = spool.Name(), "standard input"
		}
		var failure error // of anything but the file
		err := dataset.Scan(file, dataset.Layout{Axes: axisNames(p.Domain), Reserved: p.Fields}, func(t *dataset.Table) error {
			failure = visit(t)
			return failure
		})
		if err != nil && failure == nil {
			return usererror.Input("%s", strings.Replace(err.Error(), file, name, 1))
		}
		return err
	}
}

// copyUntilDone is io.Copy, but an interrupt ends the wait for a terminal.
func copyUntilDone(ctx context.Context, to io.Writer, from io.Reader) error {
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(to, from)
		copied <- err
	}()
	select {
	case err := <-copied:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// addPredictions appends the fields and the expressions to a table of points.
func addPredictions(t *dataset.Table, model *pinnlib.Model, expressions []string) error {
	p := model.Problem()
	points := mat.NewDense(len(t.Columns), t.Len(), slices.Concat(t.Columns...)).T()
	fields, err := model.Predict(points)
	if err != nil {
		return err
	}
	t.Names = slices.Concat(t.Names, p.Fields, expressions)
	for f := range p.Fields {
		t.Columns = append(t.Columns, mat.Col(nil, f, fields))
	}
	for _, text := range expressions {
		evaluate := model.Evaluate
		if _, isEquation := p.Equations[text]; isEquation {
			evaluate = model.Residual
		}
		values, err := evaluate(text, points)
		if err != nil {
			return fmt.Errorf("--eval %w", err)
		}
		t.Columns = append(t.Columns, values)
	}
	return nil
}

// countBeyond counts the points at which the model extrapolates.
func countBeyond(p pinnlib.Problem, points *dataset.Table) (count int) {
	for i := range points.Len() {
		for a, axis := range p.Domain {
			margin := 1e-6 * (axis.Max - axis.Min) // for coordinates rounded to float32
			if x := points.Columns[a][i]; (x < axis.Min-margin || x > axis.Max+margin) && !slices.Contains(p.Periodic, axis.Name) {
				count++
				break
			}
		}
	}
	return count
}
