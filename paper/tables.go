package paper

import (
	"fmt"
	"slices"
	"strings"
)

// waveCell is an entry of table 1, with the paper's error.
type waveCell struct {
	experiment, network string
	printed             float64
}

// waveCells is table 1's row without NTK weights, and its row with them.
var waveCells = [2][]waveCell{
	{{"wave-plain-unweighted", "plain", 1.01}, {"wave-multiscale-unweighted", "multi-scale", 1.03}, {"wave-unweighted", "spatio-temporal", 1.02}},
	{{"wave-plain", "plain", 0.877}, {"wave-multiscale", "multi-scale", 1.00}, {"wave", "spatio-temporal", waveError}},
}

var waveRows = [2]string{"equal weights", "NTK weights"}

func waveNames() (names []string) {
	for _, cell := range slices.Concat(waveCells[:]...) {
		names = append(names, cell.experiment)
	}
	return names
}

// markdown writes a table whose first row is its head.
func markdown(rows ...[]string) string {
	var b strings.Builder
	for _, row := range slices.Insert(rows, 1, slices.Repeat([]string{"---"}, len(rows[0]))) {
		for _, cell := range row {
			fmt.Fprintf(&b, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
		}
		b.WriteString("|\n")
	}
	return b.String()
}

// cell is what the records show, with a word on any that are shortened.
func (b batch) cell(text func() string) string {
	if len(b.records) == 0 {
		return ErrNotRecorded.Error()
	}
	return joined("; ", text(), b.shortened())
}

func waveTable(s shelf) (string, error) {
	rows := [][]string{{"relative L2 error on wave"}}
	for _, c := range waveCells[0] {
		rows[0] = append(rows[0], c.network)
	}
	for i, cells := range waveCells {
		printed, ours := []string{waveRows[i] + ", paper"}, []string{waveRows[i] + ", ours"}
		for _, c := range cells {
			b := s.of(c.experiment)
			printed, ours = append(printed, fmt.Sprintf("%.2e", c.printed)), append(ours, b.cell(b.spread))
		}
		rows = append(rows, printed, ours)
	}
	return markdown(rows...), nil
}

// inverseVariants are the runs of table 2.
var inverseVariants = []labelled{{"gray-scott", "printed settings"}, {"gray-scott-weighted", "weighted equations"}}

func ratesTable(s shelf) (string, error) {
	rows := [][]string{{"Gray-Scott", "exact", "paper"}}
	for _, v := range inverseVariants {
		rows[0] = append(rows[0], "ours, "+v.label)
	}
	for _, e := range rates() {
		row := []string{e.symbol, fmt.Sprintf("%.2e", e.exact), e.text(e.printed)}
		for _, v := range inverseVariants {
			b := s.of(v.experiment)
			row = append(row, b.cell(func() string { return e.text(b.records[0].Result.Unknowns[e.name]) }))
		}
		rows = append(rows, row)
	}
	return markdown(rows...), nil
}
