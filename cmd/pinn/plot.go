package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

type plotFlags struct {
	out, flow, title, backend string
	slice, expressions        []string
}

func plotCommand() *cobra.Command {
	var f plotFlags
	cmd := &cobra.Command{
		Use:   "plot DIR",
		Short: "Draw any expression or slice of a run's model, as PNG, SVG, PDF or an animated GIF",
		Long: `Draw the fields of a run or a model file, or the expressions of --eval. One free axis gives a curve,
two a map, and more give three slices. A .gif file shows the course of time.`,
		Example: `  pinn plot runs/heat --eval u_x --slice t=0.5 --out flux.svg
  pinn plot runs/plate --flow=-T_x,-T_y`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.expressions, "eval", nil,
		"draw an `expression` such as u_xx, or the residual of an equation by its name (repeatable)")
	flags.StringSliceVar(&f.slice, "slice", nil, sliceHelp)
	flags.StringVar(&f.flow, "flow", "", "draw the streamlines of two expressions, as in `u,v`")
	flags.StringVar(&f.title, "title", "", "the `text` above the figure, in place of the equations")
	flags.StringVar(&f.out, "out", "", "a .png, .svg, .pdf or .gif `file` (default DIR/plot.png)")
	flags.StringVar(&f.backend, "backend", "", backendHelp)
	return cmd
}

func (f plotFlags) run(cmd *cobra.Command, dir string) error {
	folder := dir
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		folder = filepath.Dir(dir)
	}
	path := cmp.Or(f.out, filepath.Join(folder, "plot.png"))
	format := strings.ToLower(filepath.Ext(path))
	if !slices.Contains([]string{".png", ".svg", ".pdf", ".gif"}, format) {
		return usererror.Input("--out %s: the name must end in .png, .svg, .pdf or .gif", path)
	}
	plot := viz.Plot{Title: f.title, Expressions: f.expressions}
	if f.flow != "" {
		parts := splitAtCommas(f.flow)
		if len(parts) != 2 {
			return usererror.Input("--flow %s: give two expressions with a comma between them, as in u,v", f.flow)
		}
		plot.Flow = [2]string(parts)
	}
	model, err := pinnlib.LoadModel(dir, f.backend)
	if err != nil {
		return err
	}
	if plot.At, err = parseSlice(model.Problem().Domain, f.slice); err != nil {
		return err
	}
	var drawing interface{ Save(path string) error }
	if format == ".gif" {
		drawing, err = plot.Animation(model)
	} else {
		drawing, err = plot.Figure(model)
	}
	if err = cmp.Or(err, cmd.Context().Err()); err != nil {
		return err
	}
	if err := drawing.Save(path); err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "figure:", path)
	return err
}

// splitAtCommas splits text at the commas that are outside brackets.
func splitAtCommas(text string) (parts []string) {
	for part := range strings.SplitSeq(text, ",") {
		if last := len(parts) - 1; last >= 0 && strings.Count(parts[last], "(") > strings.Count(parts[last], ")") {
			parts[last] += "," + part
		} else {
			parts = append(parts, strings.TrimSpace(part))
		}
	}
	return parts
}
