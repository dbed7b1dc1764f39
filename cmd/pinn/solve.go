package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/paper"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

const figureName = "solution.png"

// errNotConverged ends the command with status 3.
var errNotConverged = errors.New("the result has not converged")

type solveFlags struct {
	pinnlib.Options
	steps      int
	from       string
	method     string
	set        []string
	tolerance  float64
	auto, json bool
	strict     bool
}

func solveCommand() *cobra.Command {
	var f solveFlags
	cmd := &cobra.Command{
		Use:   "solve NAME|FILE.toml",
		Short: "Solve a problem file, or one of the examples",
		Long: `Solve a problem file, or an example that "pinn examples" lists, such as the paper's: ` + strings.Join(paper.Names(), ", ") + `.

The run is kept in a directory, with a figure. The same command loads it if it is finished and
resumes it if it was interrupted. With more --steps or --time it goes on.`,
		Example: "  pinn solve poisson\n  pinn solve mine.toml --time 60s --json\n  pinn solve bratu --set lambda=2",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			given := cmd.Flags().Changed
			if given("steps") && f.steps <= 0 || given("time") && f.Time <= 0 || given("tolerance") && f.tolerance <= 0 {
				return usererror.Input("--steps, --time and --tolerance must be above zero; leave them out for their defaults")
			}
			name := strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0]))
			if f.auto {
				name += "-auto"
			}
			if f.method != "" {
				name += "-method-" + f.method
			}
			for _, setting := range slices.Sorted(slices.Values(f.set)) {
				name += "-" + url.QueryEscape(strings.Replace(setting, "=", "_", 1)) // A value may hold / or *.
			}
			if given("seed") {
				name += fmt.Sprint("-seed", f.Seed)
			}
			f.Dir, f.Progress = cmp.Or(f.Dir, filepath.Join("runs", name)), progressTo(cmd.ErrOrStderr())
			return f.solve(cmd.Context(), args[0], cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Dir, "out", "", "`directory` of the run (default runs/NAME, with a suffix for each of --auto, --method, --set and --seed)")
	flags.Uint64Var(&f.Seed, "seed", 0, "fixes all that is random")
	flags.IntVar(&f.steps, "steps", 0, "number of training steps, in place of the file's")
	flags.DurationVar(&f.Time, "time", 0, "bound on the whole solve, such as 60s or 5m; it then ends with its best model")
	flags.StringVar(&f.Backend, "backend", "", backendHelp)
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	flags.BoolVar(&f.auto, "auto", false, "ignore the file's [network] and [training], and choose them")
	flags.StringVar(&f.from, "from", "", "start from the model of the run in this `directory`")
	flags.StringVar(&f.method, "method", "",
		"keep the file's [network], and train it with the defaults of method `NAME`: auto, adam, gauss-newton, ...")
	flags.StringArrayVar(&f.set, "set", nil, "replace a constant, as `NAME=VALUE`; may be repeated")
	flags.Float64Var(&f.tolerance, "tolerance", 0, "stop the automatic path once its estimated relative error is below this")
	flags.BoolVar(&f.strict, "strict", false, "exit with status 3 unless the result has converged")
	cmd.MarkFlagsMutuallyExclusive("auto", "method")
	return cmd
}

func (f solveFlags) solve(ctx context.Context, nameOrFile string, stdout io.Writer) error {
	began := time.Now()
	p, err := loadProblem(ctx, nameOrFile, f.set...)
	if err != nil {
		return err
	}
	tolerance := cmp.Or(f.tolerance, p.Training.Tolerance)
	if f.auto {
		p.Network, p.Training = pinnlib.Network{}, pinnlib.Training{}
	}
	if f.method != "" {
		p.Training = pinnlib.Training{Method: f.method}
	}
	p.Training.Steps, p.Training.Tolerance = cmp.Or(f.steps, p.Training.Steps), tolerance
	if f.from != "" {
		if f.From, err = pinnlib.LoadModel(f.from, f.Backend); err != nil {
			return fmt.Errorf("--from: %w", err)
		}
	}
	if f.Time > 0 {
		f.Time = timeToSolve(f.Time, time.Since(began))
	}
	result, err := pinnlib.Solve(ctx, p, f.Options)
	switch {
	case result == nil:
		return err
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("stopped at step %d (%w); the same command resumes the run in %s", result.Steps, err, f.Dir)
	}
	// A run that failed part way is still reported and drawn, as of its last good step.
	figure, drawErr := viz.Solution(result)
	if drawErr == nil {
		drawErr = figure.Save(filepath.Join(f.Dir, figureName))
	}
	err = cmp.Or(err, drawErr, f.report(stdout, nameOrFile, p, *result, drawErr == nil))
	if err == nil && f.strict && !result.Converged {
		return errNotConverged
	}
	return err
}

// timeToSolve leaves room in the limit for what comes before the solve, and for the figure. It ignores
// fractions of a second spent, or else the same command would seem to ask for more time, and go on.
func timeToSolve(limit, spent time.Duration) time.Duration {
	return max(limit-spent.Truncate(time.Second)-min(limit/4, 1500*time.Millisecond), time.Millisecond)
}

func (f solveFlags) report(w io.Writer, name string, p pinnlib.Problem, result pinnlib.Result, drawn bool) error {
	if f.json {
		result.History = pinnlib.History{}
		return json.NewEncoder(w).Encode(result)
	}
	text := result.String()
	if leavesChoices(p) {
		text += "\nThe settings used, to paste into the problem file:\n\n" + result.Settings
	}
	text += fmt.Sprintf("\nrun:    %s\n", f.Dir)
	if drawn {
		text += fmt.Sprintf("figure: %s\n", filepath.Join(f.Dir, figureName))
	}
	if comparison := paper.Compare(name, &result); comparison != "" {
		text += "\n" + comparison + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// leavesChoices reports whether the method or any of the architecture is left to the solver.
func leavesChoices(p pinnlib.Problem) bool {
	n := p.Network
	open := func(e pinnlib.Embedding) bool { return len(e.Sigmas)+len(e.Frequencies) == 0 && !e.Coordinates }
	layersGiven := n.Depth > 0 && n.Width > 0 && n.Embeddings != nil && !slices.ContainsFunc(n.Embeddings, open)
	return p.Training.Method == "" || !layersGiven && len(n.Features) == 0
}
