package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/paper"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/ntk"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

func diagnoseCommand() *cobra.Command {
	var out string
	var options pinnlib.Options
	cmd := &cobra.Command{
		Use:   "diagnose NAME|FILE.toml|DIR",
		Short: "Say from the NTK what a network will learn quickly, and what it will miss",
		Long: `Compare the frequencies that the network learns quickly with those that the equations hold, and the terms
of the loss with one another. A problem is diagnosed before training, and a run or model file at its last step.`,
		Example: "  pinn diagnose wave --out wave-ntk.png",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains([]string{".png", ".pdf"}, filepath.Ext(out)) {
				return usererror.Input("--out is %q; give a file that ends in .png or .pdf", out)
			}
			model, err := modelToDiagnose(cmd.Context(), args[0], options)
			if err != nil {
				return err
			}
			d, err := ntk.Diagnose(model)
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.OutOrStdout(), d)
			if err := diagnosisFigure(d).Save(out); err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "The figure is in", out)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "diagnosis.png", "PNG or PDF `file` for the figure")
	cmd.Flags().Uint64Var(&options.Seed, "seed", 0, "seed of a problem's network")
	cmd.Flags().StringVar(&options.Backend, "backend", "", backendHelp)
	return cmd
}

// modelToDiagnose loads a run or a model file, or else starts a problem's network.
func modelToDiagnose(ctx context.Context, name string, options pinnlib.Options) (*pinnlib.Model, error) {
	if info, err := os.Stat(name); err == nil && (info.IsDir() || filepath.Ext(name) == ".pinn") && !slices.Contains(paper.Names(), name) {
		return pinnlib.LoadModel(name, options.Backend)
	}
	p, err := loadProblem(ctx, name)
	if err != nil {
		return nil, err
	}
	return pinnlib.Init(p, options)
}

// diagnosisFigure has a panel for each axis, and one for the terms of the loss.
func diagnosisFigure(d *ntk.Diagnosis) viz.Figure {
	var panels []viz.Panel
	var panel *viz.Lines
	for i, r := range d.Responses {
		label := "residual of " + r.Of
		if r.Known == nil {
			label, panel = "field "+r.Of, &viz.Lines{
				Title: "along " + r.Axis, XLabel: "cycles per length of the axis", YLabel: "rate of learning, relative", LogX: true, LogY: true,
			}
		}
		color := viz.Color(len(panel.Series))
		panel.Series = append(panel.Series, viz.Series{Label: label, X: r.Frequencies, Y: r.Rates, Color: color})
		for _, f := range r.Known {
			panel.References = append(panel.References, viz.Reference{Label: fmt.Sprintf("%.0f in %s", f, r.Of), At: f, Vertical: true, Color: color})
		}
		if i+1 == len(d.Responses) || d.Responses[i+1].Known == nil {
			panels = append(panels, *panel)
		}
	}
	if len(d.Traces) > 1 {
		terms := viz.Lines{Title: "terms of the loss", XLabel: "share of the term's points", YLabel: "weight × diagonal of the kernel", LogY: true}
		for i, t := range d.Traces {
			var pulls []float64
			for _, v := range slices.Sorted(slices.Values(t.Diagonal)) {
				pulls = append(pulls, d.Weights[i]*v, d.Weights[i]*v)
			}
			shares := make([]float64, len(pulls)) // a staircase, so that one point shows too
			for k := range shares {
				shares[k] = float64((k+1)/2) / float64(len(t.Diagonal))
			}
			terms.Series = append(terms.Series, viz.Series{Label: t.Of, X: shares, Y: pulls})
		}
		panels = append(panels, terms)
	}
	return viz.Figure{Title: fmt.Sprintf("The NTK at step %d", d.Step), Rows: slices.Collect(slices.Chunk(panels, 3))}
}
