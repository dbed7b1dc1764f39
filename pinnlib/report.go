package pinnlib

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
)

// String is the report that the command line prints. It shows no digit that cannot be trusted.
func (r *Result) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s, %s\n%s in %.1f s on %s\n", r.Method, r.Architecture, plural(r.Steps, "step"), r.Seconds, r.Backend)
	if r.RelL2 > 0 {
		fmt.Fprintf(&b, "relative L2 error %.2e\n", shownError(r.RelL2))
	}
	for _, name := range sortedKeys(r.EstimatedError) {
		if e := r.EstimatedError[name]; e != nil {
			fmt.Fprintf(&b, "estimated error of %s %.1e\n", name, *e)
		}
	}
	for _, name := range sortedKeys(r.Unknowns) {
		if e, ok := r.StandardErrors[name]; ok {
			fmt.Fprintf(&b, "%s = %s\n", name, uncertain(r.Unknowns[name], e))
		} else {
			fmt.Fprintf(&b, "%s = %s\n", name, r.trusted(name, r.Unknowns[name], "no standard error"))
		}
	}
	for _, name := range sortedKeys(r.Noise) {
		fmt.Fprintf(&b, "noise of %s %.2g\n", name, r.Noise[name])
	}
	for _, name := range sortedKeys(r.Outputs) {
		fmt.Fprintf(&b, "%s = %s\n", name, r.trusted(name, r.Outputs[name], "no estimate of its error"))
	}
	fmt.Fprintf(&b, "\n%-16s %10s %10s\n", "residual", "rms", "relative")
	for _, residual := range r.Residuals {
		fmt.Fprintf(&b, "%-16s %10.2e %10.2e\n", residual.Name, residual.RMS, residual.Relative)
	}
	fmt.Fprintf(&b, "\n%s\n", strings.Join(append([]string{r.Verdict}, r.Notes...), "\n"))
	return b.String()
}

// trusted writes the digits of a number that its estimated error leaves.
func (r *Result) trusted(name string, value float64, lacking string) string {
	e, ok := r.OutputErrors[name]
	switch n := digits(e / math.Abs(value)); {
	case !ok:
		return fmt.Sprintf("%.3g, with %s", value, lacking)
	case value == 0 && e == 0:
		return "0"
	case n == 0:
		return fmt.Sprintf("%.1g ± %.1g", value, e)
	default:
		return fmt.Sprintf("%#.*g (%s)", n, value, plural(n, "digit"))
	}
}

// uncertain writes a value up to the second digit of its standard error.
func uncertain(value, standardError float64) string {
	places := math.Floor(math.Log10(math.Abs(value))) - math.Floor(math.Log10(standardError)) + 2
	return fmt.Sprintf("%#.*g ± %#.2g", int(max(1, min(15, places))), value, standardError)
}

// exactMatch stands in RelL2 for an error of zero, which there means that the problem has no Exact.
const exactMatch = math.SmallestNonzeroFloat64

func shownError(relL2 float64) float64 {
	if relL2 == exactMatch {
		return 0
	}
	return relL2
}

// MarshalJSON writes rel_l2 whenever the problem has Exact, even if it is zero.
func (r Result) MarshalJSON() ([]byte, error) {
	type plain Result
	var relL2 *float64
	if r.RelL2 > 0 {
		relL2 = new(shownError(r.RelL2))
	}
	return json.Marshal(struct {
		plain
		RelL2 *float64 `json:"rel_l2,omitempty"`
	}{plain(r), relL2})
}
