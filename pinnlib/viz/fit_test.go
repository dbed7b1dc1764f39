package viz

import (
	"math"
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

func TestFigureOfAFit(t *testing.T) {
	p, err := pinnlib.ParseProblem(`
		domain.t = [0, 1]
		unknowns.s = { of = ["t"], start = 1 }
		equations = { rate = "u_t = s", start = "u = 0 at t = 0" }`)
	if err != nil {
		t.Fatal(err)
	}
	const scatter = 0.01
	times, values := pinnlib.Linspace(0, 1, 80), make([]float64, 80)
	for i, at := range times {
		values[i] = at*at + scatter*float64(1-i%2*2)
	}
	p.Data = map[string]pinnlib.Data{"gauge": {Table: &dataset.Table{Names: []string{"t", "u"}, Columns: [][]float64{times, values}}}}
	r, err := pinnlib.Solve(t.Context(), p, pinnlib.Options{Backend: "go", Time: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	figure, err := Solution(r)
	if err == nil {
		_, err = figure.PNG()
	}
	if err != nil {
		t.Fatal(err)
	}
	panels, _ := panelsOf(figure)
	curve := panels["s(t)"].(Lines).Series[0]
	for i, at := range curve.X {
		if !(curve.Low[i] < 2*at && 2*at < curve.High[i] && curve.High[i]-curve.Low[i] < 0.2) {
			t.Fatalf("at %g the band runs from %g to %g", at, curve.Low[i], curve.High[i])
		}
	}
	readings, misfit := panels["gauge and the fit"].(Lines).Series[0], panels["misfit of gauge"].(Lines).Series[0]
	for i, at := range times {
		if readings.Y[i] != values[i] || math.Abs(misfit.Y[i]-(values[i]-at*at)) > scatter/3 {
			t.Fatalf("reading %d is drawn at %g, with the misfit %g", i, readings.Y[i], misfit.Y[i])
		}
	}
}
