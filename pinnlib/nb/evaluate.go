package nb

import (
	"fmt"
	"io"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// At returns an expression at one point, as [Evaluate] does.
func At(model *pinnlib.Model, expression string, point ...float64) float64 {
	value := Must(model.At(expression, point...))
	warnIfOutside(os.Stderr, model, mat.NewDense(1, len(point), point))
	return value
}

// Evaluate is [pinnlib.Model.Evaluate] for a cell: it ends the cell on an error, and warns of points outside the domain.
func Evaluate(model *pinnlib.Model, expression string, points mat.Matrix) []float64 {
	values := Must(model.Evaluate(expression, points))
	warnIfOutside(os.Stderr, model, points)
	return values
}

func warnIfOutside(w io.Writer, model *pinnlib.Model, points mat.Matrix) {
	n, _ := points.Dims()
	coordinates := mat.DenseCopyOf(points).Slice(0, n, 0, len(model.Problem().Domain)) // without any normals
	outside := 0
	for _, inside := range Must(model.InBox(coordinates)) {
		if !inside {
			outside++
		}
	}
	if outside > 0 {
		fmt.Fprintf(w, "Warning: %d of %d points outside the domain, where the model's values mean nothing.\n", outside, n)
	}
}
