package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

func fromGallery(name string) pinnlib.Problem {
	return must(pinnlib.ReadProblem("gallery/" + name + ".toml"))
}

// starts fits four problems as they stand, with each equation in other units, and from starts that are far off.
func starts() {
	fmt.Println("| problem | change | unknowns | reasons | seconds |\n| --- | --- | --- | --- | --- |")
	for _, name := range []string{"pipe", "epidemic", "slab", "quench"} {
		row := func(change string, p pinnlib.Problem) {
			r := solve(p)
			var values []string
			for _, u := range slices.Sorted(maps.Keys(r.Unknowns)) {
				values = append(values, fmt.Sprintf("%s = %.6g ± %.2g", u, r.Unknowns[u], r.StandardErrors[u]))
			}
			fmt.Printf("| %s | %s | %s | %s | %.1f |\n", name, change, strings.Join(values, ", "), strings.Join(r.Reasons, ", "), r.Seconds)
		}
		row("none", fromGallery(name))
		row("equations × 1e±8", rescaled(fromGallery(name), 1e8))
		for _, factor := range []float64{1e-3, 1e3} {
			p := fromGallery(name)
			for name, u := range p.Unknowns {
				u.Start *= factor
				p.Unknowns[name] = u
			}
			row(fmt.Sprintf("starts × %g", factor), p)
		}
	}
}

// rescaled multiplies and divides the equations by a factor, in turn.
func rescaled(p pinnlib.Problem, factor float64) pinnlib.Problem {
	for _, name := range slices.Sorted(maps.Keys(p.Equations)) {
		sides, place, placed := strings.Cut(p.Equations[name], " at ")
		left, right, _ := strings.Cut(sides, "=")
		if p.Equations[name] = fmt.Sprintf("%g*(%s) = %[1]g*(%[3]s)", factor, left, right); placed {
			p.Equations[name] += " at " + place
		}
		factor = 1 / factor
	}
	return p
}

// functions scores unknown functions in the relative L2 norm: over the domain, or for the law over the range seen.
func functions(names ...string) {
	fmt.Println("| problem | error | within two standard errors | reasons | seconds |\n| --- | --- | --- | --- | --- |")
	for _, name := range names {
		p := fromGallery(name)
		r := solve(p)
		for function := range p.UnknownFunctions {
			var lattice [][]float64
			for _, axis := range p.Domain {
				lattice = append(lattice, pinnlib.Linspace(axis.Min, axis.Max, int(math.Pow(1e4, 1/float64(len(p.Domain))))))
			}
			points, truth := pinnlib.Grid(lattice...), p.Exact[function]
			if name == "reaction-law" {
				points, truth = evenIn(r.Model, "u", points), "4*u*(1 - u)*(u - 0.3)"
			}
			values, exact := must(r.Model.Evaluate(function, points)), must(r.Model.Evaluate(truth, points))
			band, _ := r.Model.Evaluate("stderr("+function+")", points) // A fit that has not settled has none.
			var within float64
			for i, deviation := range band {
				if math.Abs(values[i]-exact[i]) <= 2*deviation {
					within += 100 / float64(len(band))
				}
			}
			miss := floats.Distance(values, exact, 2) / floats.Norm(exact, 2)
			fmt.Printf("| %s | %.2e | %.0f%% | %s | %.0f |\n", name, miss, within, strings.Join(r.Reasons, ", "), r.Seconds)
		}
	}
}

// evenIn picks, of many points, some at which a field's values are evenly spread.
func evenIn(m *pinnlib.Model, field string, points *mat.Dense) *mat.Dense {
	const count = 100
	values := must(m.Evaluate(field, points))
	picked := mat.NewDense(count, points.RawMatrix().Cols, nil)
	for i, value := range pinnlib.Linspace(floats.Min(values), floats.Max(values), count) {
		picked.SetRow(i, points.RawRowView(floats.NearestIdx(values, value)))
	}
	return picked
}

func tableOf(names []string, columns ...[]float64) map[string]pinnlib.Data {
	return map[string]pinnlib.Data{"seen": {Table: &dataset.Table{Names: names, Columns: columns}}}
}
