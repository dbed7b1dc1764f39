package viz

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// What a title has room for.
const titleEquations, titleLetters, titleConstants = 3, 160, 8

var place = regexp.MustCompile(`\s(at|on)\s`)

// governing lists, as typed, the equations that name no place.
func governing(p pinnlib.Problem) (equations []string) {
	for _, equation := range p.Equations {
		if text := strings.Join(strings.Fields(equation), " "); !place.MatchString(text) {
			equations = append(equations, text)
		}
	}
	slices.Sort(equations)
	return equations
}

// titleOf says which problem a figure is for: its governing equations, and its constants.
func titleOf(p pinnlib.Problem) string {
	lines := governing(p)
	if len(lines) == 0 {
		lines = []string{strings.Join(p.Fields, ", ")}
	}
	if more := len(lines) - titleEquations; more > 0 {
		lines = lines[:titleEquations]
		lines[titleEquations-1] += fmt.Sprintf(", and %d more", more)
	}
	for i, line := range lines {
		if letters := []rune(line); len(letters) > titleLetters {
			lines[i] = string(letters[:titleLetters]) + "…"
		}
	}
	if len(p.Constants) > 0 {
		lines = append(lines, "with "+listed(p.Constants, titleConstants))
	}
	return strings.Join(lines, "\n")
}

// listed writes up to limit numbers by their names.
func listed(numbers map[string]float64, limit int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(numbers)) {
		parts = append(parts, fmt.Sprintf("%s = %.6g", name, numbers[name]))
	}
	if len(parts) > limit {
		parts = append(parts[:limit], "…")
	}
	return strings.Join(parts, ", ")
}

// velocityOf finds the fields that are a flow's components along two axes: those in a balance of mass, u_x + v_y = 0,
// or else those that carry the first, as in u*u_x + v*u_y.
func velocityOf(p pinnlib.Problem, x, y string) (velocity [2]string) {
	for _, equation := range governing(p) {
		equation = strings.ReplaceAll(equation, " ", "")
		sum, isBalance := strings.CutSuffix(equation, "=0")
		terms := strings.FieldsFunc(sum, func(r rune) bool { return strings.ContainsRune("+-=()", r) })
		has := func(term string) bool { return slices.Contains(terms, term) }
		for _, u := range p.Fields {
			for _, v := range p.Fields {
				switch {
				case u == v:
				case isBalance && len(terms) <= 3 && !strings.Contains(sum, "-") && has(u+"_"+x) && has(v+"_"+y):
					return [2]string{u, v}
				case has(u+"*"+u+"_"+x) && has(v+"*"+u+"_"+y):
					velocity = [2]string{u, v}
				}
			}
		}
	}
	return velocity
}
