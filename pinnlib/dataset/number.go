package dataset

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// gaps are what spreadsheets, R, pandas and databases write for a missing value.
	gaps = map[string]bool{
		"": true, "nan": true, "-nan": true, "na": true, "n/a": true,
		"#n/a": true, "<na>": true, "null": true, "none": true,
	}
	// errorCell matches what a formula gives when it fails, such as #DIV/0!, #WERT! or Err:502. It is a gap too.
	errorCell = regexp.MustCompile(`^(#[¡¿]?\p{Lu}[\p{Lu}/._0 ]+[!?]|#N/[ADB]|#NV|#Н/Д|#GETTING_DATA|Err:\d{3})$`)
	// respell turns a typeset minus and Fortran's exponent into Go's.
	respell = strings.NewReplacer("\u2212", "-", "D", "e", "d", "e")
	// grouped matches a number whose mark could as well separate thousands.
	grouped = regexp.MustCompile(`^[-+\x{2212}]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// numberReader reads the cells of one file, which has one decimal mark. The
// mark that is unusual for the file's separator is believed only once some
// number shows that it does not group thousands.
type numberReader struct {
	usual, mark byte
	markLine    int   // where mark was first seen
	doubt       error // set while every mark so far could group thousands
}

func newNumberReader(separator rune) numberReader {
	if separator == ';' {
		return numberReader{usual: ','}
	}
	return numberReader{usual: '.'}
}

var errComplexCell = errors.New("the number is complex")

func isNumber(cell string) bool {
	v, err := new(numberReader).read(cell, "real", 0)
	return err == nil && !math.IsNaN(v)
}

func isNotNumber(cell string) bool { return !isNumber(cell) }

// read returns the number in a cell, or NaN for a gap. A complex number, as 1+2i or (1+2j), needs a part.
func (r *numberReader) read(cell, part string, line int) (float64, error) {
	cell = strings.TrimSpace(cell)
	v, err := r.readReal(cell, line)
	if err == nil {
		if part == "imag" && !math.IsNaN(v) {
			v = 0
		}
		return v, nil
	}
	z, notComplex := strconv.ParseComplex(strings.Replace(cell, "j", "i", 1), 128)
	switch {
	case notComplex != nil || !strings.ContainsAny(cell, "ij"): // "(2)" is an accountant's -2
		return 0, err
	case part == "real":
		return real(z), nil
	case part == "imag":
		return imag(z), nil
	}
	return 0, errComplexCell
}

func (r *numberReader) readReal(cell string, line int) (float64, error) {
	mark, plain := byte('.'), cell
	if strings.IndexByte(cell, ',') >= 0 {
		mark, plain = ',', strings.Replace(cell, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(plain, 64)
	if err != nil {
		if gaps[strings.ToLower(cell)] || errorCell.MatchString(cell) {
			return math.NaN(), nil
		}
		if cell == uncalculated {
			return 0, errors.New("a formula has no value yet; have a spreadsheet calculate the workbook, and save it")
		}
		if v, err = strconv.ParseFloat(respell.Replace(plain), 64); err != nil {
			return 0, fmt.Errorf("%.40q is not a number; "+
				"write one without units or thousands separators, leave the cell empty for a gap, "+
				"or delete the row if it is not data", cell)
		}
	}
	switch {
	case mark == r.mark && r.doubt == nil, strings.IndexByte(cell, mark) < 0:
	case r.mark == 0:
		r.mark, r.markLine = mark, line
		if mark != r.usual && grouped.MatchString(cell) {
			r.doubt = fmt.Errorf("line %d: the %q in %q could mark decimals or thousands; "+
				"write decimals with %q, and no thousands separators", line, mark, cell, r.usual)
		}
	case mark != r.mark:
		return 0, fmt.Errorf("%.40q has %q where line %d has %q; "+
			"use one decimal mark, and no thousands separators", cell, mark, r.markLine, r.mark)
	case !grouped.MatchString(cell):
		r.doubt = nil
	}
	return v, nil
}
