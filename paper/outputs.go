package paper

import (
	"context"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/paper/internal/theory"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

// output is a figure, a table or the scorecard, with the experiments or runs behind it.
type output struct {
	file   string // with no extension
	needs  []string
	figure func(context.Context, shelf) (viz.Figure, error)
	text   func(shelf) (string, error) // Markdown, in place of a figure
}

const scorecardName = "scorecard"

func (o output) name() string { name, _, _ := strings.Cut(o.file, "-"); return name }

func sweepNames(problem string, sigmas []float64) (names []string) {
	for _, sigma := range sigmas {
		names = append(names, sweepName(problem, sigma))
	}
	return names
}

func outputs() []output {
	all := []output{{"fig01-poisson-plain", []string{"poisson-deep"}, poissonFigure("Poisson: the plain network", "poisson-deep"), nil}}
	for number := 2; number <= 7; number++ {
		all = append(all, output{file: theory.Name(number), figure: func(ctx context.Context, _ shelf) (viz.Figure, error) { return theory.Figure(ctx, number) }})
	}
	var everything []string
	for _, r := range runs() {
		everything = append(everything, r.name)
	}
	return append(all, []output{
		{"fig08-architectures", nil, architectureFigure, nil},
		{"fig09-poisson", []string{"poisson"}, poissonFigure("Poisson: the multi-scale network", "poisson"), nil},
		{"fig10-poisson-sweep", sweepNames("poisson", poissonSigmas), sweepFigure("Poisson: a single σ", "poisson", poissonSigmas), nil},
		{"fig11-poisson-one-scale", oneScaleRuns, poissonFigure("Poisson: a single σ, small and large", oneScaleRuns...), nil},
		{"fig12-heat", []string{"heat-seed0"}, heatFigure, nil},
		{"fig13-heat-sweep", sweepNames("heat", heatSigmas), sweepFigure("Heat: a single σ on x and t together", "heat", heatSigmas), nil},
		{"fig14-wave-unweighted", []string{"wave-unweighted"}, waveFigure("Wave: equal weights", "wave-unweighted"), nil},
		{"fig15-wave", []string{"wave-seed0"}, waveFigure("Wave: weights from the NTK", "wave"), nil},
		{"fig16-gray-scott-data", []string{snapshotsRun}, snapshotFigure, nil},
		{"fig17-gray-scott", []string{"gray-scott", snapshotsRun}, inverseFigure("Gray-Scott: the spatio-temporal network", "gray-scott"), nil},
		{"fig17b-gray-scott-weighted", []string{"gray-scott-weighted", snapshotsRun}, inverseFigure("Gray-Scott: with weighted equations", "gray-scott-weighted"), nil},
		{"fig18-gray-scott-baseline", []string{"gray-scott-baseline", snapshotsRun}, inverseFigure("Gray-Scott: the plain baseline", "gray-scott-baseline"), nil},
		{"fig18b-gray-scott-plain", []string{"gray-scott-plain", snapshotsRun}, inverseFigure("Gray-Scott: a periodic plain network, trained as in figure 17", "gray-scott-plain"), nil},
		{"table1-wave", waveNames(), nil, waveTable},
		{"table2-gray-scott", []string{"gray-scott", "gray-scott-weighted"}, nil, ratesTable},
		{scorecardName, everything, nil, scorecard},
	}...)
}

// choose resolves the names of figures, tables, experiments and runs. No name means all.
func choose(names []string) (chosen []output, behind []run, err error) {
	all, needs := runs(), slices.Clone(names)
	if len(names) == 0 {
		return outputs(), all, nil
	}
	for _, o := range outputs() {
		if slices.Contains(names, o.name()) {
			chosen, needs = append(chosen, o), append(needs, o.needs...)
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(chosen, func(o output) bool { return o.name() == name }) && !slices.ContainsFunc(all, func(r run) bool { return r.among(name) }) {
			return nil, nil, usererror.Input("there is no %q; choose from fig01 to fig18, table1, table2, scorecard and the runs that --list shows", name)
		}
	}
	return chosen, slices.DeleteFunc(all, func(r run) bool { return !r.among(needs...) }), nil
}
