package dataset

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"
)

// A sheet is a source over one sheet of a workbook. It reads the values that are stored, not the digits that are shown.
type sheet struct {
	cellRows
	book *excelize.File
	name string
	top  [][]string // the first rows
}

// topSheetRows has room for a title, a header, units and the first data.
const topSheetRows = maxTitleLines + 10

func (s *sheet) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sheet %q: %w", s.name, err)
}

// rows returns a function that gives each row in turn, empty ones too.
func (s *sheet) rows(stored bool) func() (cells []string, line int, err error) {
	rows, failure := s.book.Rows(s.name)
	line := 0
	return func() ([]string, int, error) {
		if failure == nil && rows.Next() {
			line++
			cells, err := rows.Columns(excelize.Options{RawCellValue: stored})
			if failure = err; err == nil {
				return cells, line, nil
			}
		}
		if failure == nil && rows.Error() == nil {
			return nil, 0, io.EOF
		}
		return nil, 0, errBadWorkbook(cmp.Or(failure, rows.Error()))
	}
}

func (s *sheet) firstRows(stored bool) (top [][]string, err error) {
	for read := s.rows(stored); len(top) < topSheetRows; {
		cells, _, err := read()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		top = append(top, cells)
	}
	return top, nil
}

func (s *sheet) findHeader(layout Layout) (err error) {
	if s.top, err = s.firstRows(true); err != nil {
		return err
	}
	var rows []row
	for i, cells := range s.top[:min(len(s.top), maxTitleLines+1)] {
		rows = append(rows, row{cells: asNames(cells), line: i + 1, end: i + 1})
	}
	s.header, err = findHeader(rows, layout)
	return err
}

// start prepares to read the rows below the header.
func (s *sheet) start() error {
	read, cells := s.rows(true), make([]string, len(s.cells))
	s.numbers = newNumberReader(s.separator)
	s.read = func() ([]string, int, error) {
		row, line, err := read()
		for err == nil && line <= s.above() {
			row, line, err = read()
		}
		// Only the cells in use count, since notes and other tables may stand beside them.
		clear(cells)
		for _, r := range s.readings {
			for _, c := range r.columns {
				if c.index < min(len(row), len(cells)) {
					cells[c.index] = row[c.index]
				}
			}
		}
		return cells, line, err
	}
	return s.refuseDates()
}

// shownAsDate matches how a spreadsheet shows a date or a time of day.
var shownAsDate = regexp.MustCompile(`\d[:/-]\d|\d\.\d+\.\d|\d[年月]|` + month + `[-/ ]\d|\d[-/ ]` + month)

const month = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`

// refuseDates looks at the first rows for dates and clock times. They are stored as days, which
// nobody who sees them would mean.
func (s *sheet) refuseDates() error {
	shown, err := s.firstRows(false)
	if err != nil {
		return err
	}
	for i := s.above(); i < min(len(shown), len(s.top)); i++ {
		k := slices.IndexFunc(s.readings[0].columns, func(c column) bool {
			return c.index < min(len(shown[i]), len(s.top[i])) &&
				isNumber(s.top[i][c.index]) && shownAsDate.MatchString(shown[i][c.index])
		})
		if k >= 0 {
			c := s.readings[0].columns[k]
			return fmt.Errorf("line %d: column %s: %.40q is a date or a time of day; add a column of plain numbers, "+
				"such as seconds by =(A3-A$2)*86400", i+1, c.name, shown[i][c.index])
		}
	}
	return nil
}

func (s *sheet) next(n int) (t *Table, err error) {
	defer recoverWorkbook(&err)
	t, err = s.cellRows.next(n)
	return t, s.blame(err)
}
