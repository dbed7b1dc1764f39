package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/bad"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

func predictCommand() *cobra.Command {
	var at, backend string
	var expressions []string
	cmd := &cobra.Command{
		Use:   "predict DIR --at POINTS.csv",
		Short: "Evaluate a run's model at points, as CSV on stdout",
		Long: `Evaluate the model of a run, or a model file, at the points of a table with one column an axis.
The output is CSV at full precision: the axes, the fields, and a column for each --eval.`,
		Example: "  pinn predict runs/poisson --at points.csv --eval u_x --eval pde",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := pinnlib.LoadModel(args[0], backend)
			if err != nil {
				return err
			}
			return predict(cmd, model, at, expressions)
		},
	}
	cmd.Flags().StringVar(&at, "at", "", "CSV, TSV, NPY or NPZ `file` of points")
	cmd.Flags().StringArrayVar(&expressions, "eval", nil, "add a column for an `expression` such as u_xx, or for the residual of an equation by its name (repeatable)")
	cmd.Flags().StringVar(&backend, "backend", "", backendHelp)
	_ = cmd.MarkFlagRequired("at") // It fails only for a flag that does not exist.
	return cmd
}

// predict streams the points through the model, so that their number does not bound it.
func predict(cmd *cobra.Command, model *pinnlib.Model, path string, expressions []string) error {
	p := model.Problem()
	var layout dataset.Layout
	for _, axis := range p.Domain {
		layout.Axes = append(layout.Axes, axis.Name)
	}
	var failure error // of anything but the file
	write, outside := dataset.WriteCSV, 0
	err := dataset.Scan(path, layout, func(chunk *dataset.Table) error {
		outside += countOutside(p, chunk)
		if failure = cmp.Or(cmd.Context().Err(), addPredictions(chunk, model, expressions)); failure == nil {
			failure, write = write(cmd.OutOrStdout(), chunk), dataset.AppendCSV
		}
		return failure
	})
	if err != nil && failure == nil {
		return bad.Input("%w", err)
	}
	if outside > 0 && err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %d of the points lie outside the domain, where the model was never trained.\n", outside)
	}
	return err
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

func countOutside(p pinnlib.Problem, points *dataset.Table) (count int) {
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
