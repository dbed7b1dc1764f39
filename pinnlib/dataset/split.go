package dataset

import (
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
)

// topRows splits each line at the start of a text in every way that it could be meant.
// Spaces separate only as a last resort, since a title has them too.
func topRows(start string) (rows []row) {
	for _, separators := range []string{",;\t|", " "} {
		for line, text := 1, start; line <= maxTitleLines+1 && text != ""; line++ {
			_, rest, _ := strings.Cut(text, "\n")
			if !strings.HasPrefix(text, "%") || !strings.HasPrefix(rest, "%") { // COMSOL's header is its last comment
				for _, separator := range separators {
					rows = append(rows, splitRow(text, line, separator))
				}
			}
			text = rest
		}
	}
	return slices.DeleteFunc(rows, func(r row) bool { return len(r.cells) > maxColumns })
}

// wideSpace parts the names of a table of fixed width, which may have single spaces in them.
var wideSpace = regexp.MustCompile(`\s{2,}`)

// splitRow returns the row at the start of a text.
func splitRow(text string, line int, separator rune) row {
	r := row{line: line, end: line, separator: separator}
	if strings.IndexByte(commentSigns, text[0]) >= 0 && !errorCell.MatchString(before(before(text, '\n'), separator)) {
		r.comment, text = text[0], text[1:]
	}
	first, rest, _ := strings.Cut(text, "\n")
	if strings.Count(first, `"`)%2 == 1 { // a quoted name may go on in the next line
		records := newCSVReader(strings.NewReader(text), separator)
		if cells, err := records.Read(); err == nil {
			r.cells = asNames(cells)
			r.end += strings.Count(strings.TrimSuffix(text[:records.InputOffset()], "\n"), "\n")
			return r
		}
	}
	records := newCSVReader(strings.NewReader(strings.TrimRight(first, " \r")), separator)
	records.LazyQuotes = true
	cells, _ := records.Read() // what cannot be split is no header
	if r.comment == '%' || separator == ' ' {
		cells = rejoin(cells, separator)
	}
	if r.comment == '%' && separator == ' ' {
		if wide := wideSpace.Split(strings.TrimSpace(first), -1); len(wide) == len(strings.Fields(before(rest, '\n'))) {
			cells = wide
		}
	}
	r.cells = asNames(cells)
	return r
}

func before(text string, end rune) string {
	start, _, _ := strings.Cut(text, string(end))
	return start
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	records := csv.NewReader(r)
	records.Comma = separator
	records.FieldsPerRecord = -1
	records.ReuseRecord = true
	records.TrimLeadingSpace = separator != '\t' // trimming tabs would lose empty cells
	return records
}
