package dataset

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"
)

// cellRows is a source over the rows below a header, in text or in a sheet.
type cellRows struct {
	header
	read    func() (cells []string, line int, err error) // io.EOF after the last row
	numbers numberReader
	started bool // whether a row that holds anything has been read
}

func (s *cellRows) next(n int) (*Table, error) {
	t := newTable(s.readings[0].columns)
	for t.Len() < n {
		cells, line, err := s.read()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		if len(trimEmpty(cells)) == 0 {
			continue
		}
		first := !s.started
		s.started = true
		if first && s.named && s.areUnits(cells) {
			continue
		}
		if (t.Len()+len(s.readings))*len(t.Columns) > maxValues {
			return nil, errTooLarge
		}
		if err := s.appendRows(t, cells, line); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	return t, s.numbers.doubt
}

// trimEmpty drops the blank cells at the end of a row.
func trimEmpty(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// unit matches a cell that does not start as a number does, or starts as "1/s" and "10^3 Pa" do.
var unit = regexp.MustCompile(`^(-+$|1/\D|10\^|[^-+\x{2212}.,\p{Nd}])`)

// qualified matches a cell that ends in a number of its own, as "about 2" and "<0.1" do, and "m2" does not.
var qualified = regexp.MustCompile(`[\s~<>=≈$'][-+.,]*\d[\d.,]*$`)

// areUnits reports whether the cells in use are units, and cannot be a point with one slip in it:
// some axis has no number, and the only number is 1, in no more cells than have words.
func (s *cellRows) areUnits(cells []string) bool {
	words, ones, isPoint := 0, 0, true
	for _, c := range s.readings[0].columns {
		if c.index >= len(s.cells) {
			continue
		}
		cell := ""
		if c.index < len(cells) {
			cell = strings.TrimSpace(cells[c.index])
		}
		switch v, err := new(numberReader).read(cell, c.part, 0); {
		case cell == "1":
			ones++
			continue
		case err != nil && unit.MatchString(cell) && !qualified.MatchString(cell):
			words++
		case err != nil || !math.IsNaN(v):
			return false
		}
		isPoint = isPoint && !c.axis
	}
	return !isPoint && words >= max(ones, 1)
}

func (s *cellRows) appendRows(t *Table, cells []string, line int) error {
	if err := s.checkWidth(cells); err != nil {
		return err
	}
	for _, r := range s.readings {
		for i, c := range r.columns {
			var cell string
			switch {
			case c.index >= len(s.cells):
				cell = r.parameters[c.index-len(s.cells)]
			case c.index < len(cells):
				cell = cells[c.index]
			default:
				return fmt.Errorf("the row ends before column %s; "+
					"complete it, with an empty cell or NaN for a gap, or delete it", c.name)
			}
			v, err := s.numbers.read(cell, c.part, line)
			if err == errComplexCell {
				err = errComplex(c.inFile())
			} else if err == nil {
				err = c.check(v)
			}
			if err != nil {
				return fmt.Errorf("column %s: %w", c.name, err)
			}
			t.Columns[i] = append(t.Columns[i], v)
		}
	}
	return nil
}

func (s *cellRows) checkWidth(cells []string) error {
	filled, width, model := len(trimEmpty(cells)), len(s.cells), "header"
	if !s.named {
		model = "first row"
	}
	switch {
	case filled > width:
		return fmt.Errorf("%d cells under a %s of %d; name every column, and write decimals with a point "+
			"or separate the cells with semicolons", len(cells), model, width)
	case filled < width && s.separator == ' ', // spaces do not show which cell is missing
		len(cells) < width && s.comment == '%': // COMSOL may leave a comma in a name unquoted
		return fmt.Errorf("%d cells under a %s of %d; "+
			"write NaN for a gap, and names without %q", filled, model, width, s.separator)
	}
	return nil
}
