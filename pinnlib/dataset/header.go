package dataset

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxTitleLines = 200
	commentSigns  = "#%" // of numpy.savetxt and of COMSOL
)

// A row is one way to split a line near the top of a table.
type row struct {
	cells     []string
	line, end int  // its first and last line, from 1
	separator rune // 0 in a sheet
	comment   byte // the sign that it started with, or 0
}

// A header says where the data start and what their columns hold.
type header struct {
	row           // that names the columns, or else the first of the data
	named    bool // whether the row names the columns
	readings []reading
}

// above returns the number of lines before the data.
func (h header) above() int {
	if h.named {
		return h.end
	}
	return h.line - 1
}

// findHeader returns the first row that names what the layout needs or, where the
// layout numbers its columns, that holds data. The rows are in order of preference.
func findHeader(rows []row, layout Layout) (header, error) {
	failure, likeliest := errNoRows, 0
	for _, r := range rows {
		h, err := layout.header(r)
		if err == nil {
			return h.withRowsAbove(rows)
		}
		err = fmt.Errorf("line %d: %w", r.line, err)
		if !errors.Is(err, errMissing) && r.separator != ' ' {
			return header{}, err
		}
		// Complain of the line that looks most like a header.
		words := countWords(r.cells)
		if layout.numbersColumns() || r.comment == '%' {
			words = len(trimEmpty(r.cells))
		}
		if words > likeliest && (r.separator != ' ' || likeliest == 1 || r.comment != 0) {
			failure, likeliest = err, words
		} else if failure == errNoRows && len(trimEmpty(r.cells)) > 0 {
			failure = fmt.Errorf("line %d: there is no header; add a line above that names the columns, such as %q, "+
				"or number each from 1, as in columns = { %s = 1 }", r.line, layout.names(), layout.names()[0])
		}
	}
	return header{}, noHeader{failure}
}

// noHeader marks the error for a table that does not hold what the layout needs.
type noHeader struct{ error }

// numbersColumns reports whether Columns has entries, and nothing but numbers.
func (l Layout) numbersColumns() bool {
	for _, given := range l.Columns {
		if _, isNumber := parseReference(given).number(); !isNumber {
			return false
		}
	}
	return len(l.Columns) > 0
}

// header reads a row as names, or as the first data of a table that has none.
func (l Layout) header(r row) (header, error) {
	readings, err := l.readings(r.cells)
	if !l.numbersColumns() {
		return header{r, true, readings}, err
	}
	named := err == nil && readings[0].usesNames(r.cells)
	numbered, unnumbered := l.match(make([]string, len(r.cells)), ofColumns)
	switch isData := !named && unnumbered == nil && r.holdsData(numbered); {
	case isData && len(r.cells) > len(numbered) && countsFromZero(r.cells):
		return header{}, errors.New("0, 1, 2, ... could be data or the header that pandas writes; give the columns names")
	case isData:
		return header{r, false, []reading{{columns: numbered}}}, nil
	case err == nil && !named:
		err = fmt.Errorf("%w that is numbered holds numbers, in %.40q", errMissing, r.cells[:min(len(r.cells), 30)])
	}
	return header{r, true, readings}, err
}

// usesNames reports whether the cells serve as names: for a column that has no number, or for all.
func (r reading) usesNames(cells []string) bool {
	all := true
	for _, c := range r.columns {
		if _, isNumber := c.number(); !isNumber {
			return true
		}
		all = all && c.index < len(cells) && cells[c.index] == c.base
	}
	return all
}

func countsFromZero(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// splitDecimals matches a cell of "0,5;1,5" when that is split at its commas.
var splitDecimals = regexp.MustCompile(`^[-+]?\d+\s*[;\t|]`)

// holdsData reports whether the columns hold numbers and gaps, with no gap in an axis.
func (r row) holdsData(columns []column) bool {
	for _, c := range columns {
		if v, err := new(numberReader).read(r.cells[c.index], c.part, 0); err != nil || c.axis && math.IsNaN(v) {
			return false
		}
	}
	return r.comment == 0 && !slices.ContainsFunc(r.cells, splitDecimals.MatchString)
}

// withRowsAbove sees to it that no data pass as a title. A row of numbers above the names is refused, as in a file
// that was sorted with its header. Without names, the data start at a faulty row too, which is then reported.
func (h header) withRowsAbove(rows []row) (header, error) {
	for _, r := range rows {
		if r.separator != h.separator || r.line >= h.line || r.comment != 0 || len(r.cells) == 0 {
			continue
		}
		hasNumber := func(c column) bool { return c.index < len(r.cells) && isNumber(r.cells[c.index]) }
		switch {
		case h.named && len(r.cells) == len(h.cells) && !slices.ContainsFunc(r.cells, isNotNumber):
			return h, fmt.Errorf("line %d: a row of numbers stands above the header on line %d; "+
				"move it below, or delete it",
				r.line, h.line)
		case h.named:
		case isNumber(r.cells[0]), len(r.cells) >= len(h.cells) && slices.ContainsFunc(h.readings[0].columns, hasNumber):
			h.line = r.line
		}
	}
	return h, nil
}

// countWords counts the cells that begin with a letter.
func countWords(cells []string) (n int) {
	for _, cell := range cells {
		if first, _ := utf8.DecodeRuneInString(cell); unicode.IsLetter(first) {
			n++
		}
	}
	return n
}

// asNames trims the cells of spaces, and of the apostrophe that marks text in a spreadsheet.
func asNames(cells []string) (names []string) {
	for _, cell := range cells {
		names = append(names, strings.Trim(strings.TrimSpace(cell), "'"))
	}
	return names
}
