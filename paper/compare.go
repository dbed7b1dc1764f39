package paper

import (
	"fmt"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// The relative L2 errors that the paper prints.
const poissonError, heatError, waveError = 1.36e-3, 1.78e-3, 9.83e-4

// slack is the factor by which an error may exceed the paper's and still match it. Seeds differ by more.
const slack = 2

// Compare sets a result on one of [Names] beside the paper's, in a line or two. For any other name it is empty.
func Compare(name string, result *pinnlib.Result) string {
	if name == "gray-scott" {
		var text string
		for _, e := range rates() {
			line := fmt.Sprintf("%s is %s here, and %s in the paper.", e.name, e.text(result.Unknowns[e.name]), e.text(e.printed))
			text = joined("\n", text, line)
		}
		return text
	}
	printed, ok := map[string]float64{"poisson": poissonError, "heat": heatError, "wave": waveError}[name]
	if !ok {
		return ""
	}
	text := fmt.Sprintf("The error is %.2e here, and %.2e in the paper: ", result.RelL2, printed)
	switch {
	case result.RelL2 < printed/slack:
		return text + "this run does better."
	case result.RelL2 <= printed*slack:
		return text + fmt.Sprintf("this run matches it, within a factor of %d.", slack)
	}
	return text + "this run falls short of it."
}
