package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/multiscalepinn/multiscalepinn/gallery"
	"github.com/multiscalepinn/multiscalepinn/paper"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

//go:embed awkward.txtar
var awkwardFiles []byte

// target is a problem with the limit and the errors that it should meet, if it has any.
type target struct {
	name  string
	limit time.Duration
	goals map[string]float64 // by what is scored
}

func within(seconds time.Duration, goals map[string]float64, names ...string) (targets []target) {
	for _, name := range names {
		targets = append(targets, target{name, seconds * time.Second, goals})
	}
	return targets
}

func fieldsTo(goal float64) map[string]float64 { return map[string]float64{ofFields: goal} }

var sets = map[string][]target{
	"targets": slices.Concat(
		within(3, fieldsTo(1e-10), "poisson", "heat", "wave"),
		within(10, fieldsTo(1e-10), "helmholtz", "convection", "composite", "boundary-layer", "membrane"),
		within(30, fieldsTo(1e-9), "burgers"),
		within(60, fieldsTo(1e-8), "allen-cahn"),
		within(15, fieldsTo(1e-9), "holes", "inclusion", "wall"),
		within(30, fieldsTo(1e-6), "l-shape", "narrow-source", "impulse"),
		within(60, map[string]float64{ofLeastU: 1e-4}, "unit-lid"),
		within(120, map[string]float64{"drop": 1e-6, "drag": 1e-6, "lift": 1e-4}, "cylinder"),
		within(60, map[string]float64{"tip": 1e-3}, "steel-beam"),
	),
	"ten": within(0, nil, "poisson", "heat", "wave", "helmholtz", "convection", "composite", "boundary-layer", "membrane",
		"burgers", "allen-cahn"),
	"sixteen": within(0, nil, "beam", "cantilever", "chirp", "cubic", "fast-string", "fisher", "kdv", "kovasznay",
		"limit-cycle", "liouville", "plate", "pulse", "resonator", "schrodinger", "steel-bar", "three-tones"),
	"pinnacle": within(0, nil, gallery.Pinnacle()...),
	"awkward":  within(0, nil, awkwardNames()...),
}

// expand replaces each set by its members.
func expand(names []string) (targets []target) {
	for _, name := range names {
		if set, ok := sets[name]; ok {
			targets = append(targets, set...)
		} else {
			targets = append(targets, target{name: name})
		}
	}
	return targets
}

func (t target) judge(s score, seconds float64) string {
	goal, ok := t.goals[s.Of]
	if !ok {
		return ""
	}
	word := "missed"
	if s.Error != nil && *s.Error <= goal && seconds <= t.limit.Seconds() {
		word = "met"
	}
	return fmt.Sprintf("%.0e in %.0f s: %s", goal, t.limit.Seconds(), word)
}

func awkwardNames() (names []string) {
	for _, file := range txtar.Parse(awkwardFiles).Files {
		if name, ok := strings.CutSuffix(file.Name, ".toml"); ok {
			names = append(names, name)
		}
	}
	return names
}

// load returns a problem by its name. It may write files under scratch, which must outlast the solve.
func load(name, scratch string) (pinnlib.Problem, error) {
	switch side, scaled := strings.CutPrefix(name, scaledPrefix); {
	case scaled:
		return pinnlib.ParseProblemWith(scaledProblem, map[string]string{"side": side})
	case name == fastLid:
		return gallery.Problem("unit-lid", map[string]string{"nu": fastLidViscosity})
	case slices.Contains(paper.Names(), name):
		return paper.Problem(context.Background(), name, nil)
	case !slices.Contains(awkwardNames(), name):
		return gallery.Problem(name, nil)
	}
	files, err := txtar.FS(txtar.Parse(awkwardFiles))
	if err == nil {
		err = os.CopyFS(scratch, files)
	}
	if err != nil {
		return pinnlib.Problem{}, err
	}
	return pinnlib.ReadProblem(filepath.Join(scratch, name+".toml"))
}
