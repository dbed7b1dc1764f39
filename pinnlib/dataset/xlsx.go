package dataset

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes bounds a workbook, packed and unpacked, since it is held in memory.
// A full sheet of 2²⁰ rows and ten columns is within it.
const maxWorkbookBytes = 512 << 20

func errBadWorkbook(cause any) error {
	return fmt.Errorf("the workbook is damaged (%v); copy it again, or save it again as .xlsx or CSV", cause)
}

func isWorkbook(zipped *zip.Reader) bool {
	return slices.ContainsFunc(zipped.File, func(f *zip.File) bool {
		return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), "xl/workbook.xml")
	})
}

// openXLSX reads the sheet that the layout names, or else the one visible sheet that holds what it needs.
func openXLSX(file *io.SectionReader, zipped *zip.Reader, layout Layout) (_ source, err error) {
	defer recoverWorkbook(&err)
	book, err := openWorkbook(file, zipped)
	if err != nil {
		return nil, err
	}
	names, layout, err := sheetsToSearch(book, layout)
	if err != nil {
		return nil, err
	}
	var found []*sheet
	var failures []error
	for _, name := range names {
		s := &sheet{book: book, name: name}
		err := s.findHeader(layout)
		if _, absent := err.(noHeader); err == nil {
			found = append(found, s)
		} else if absent {
			failures = append(failures, s.blame(err))
		} else {
			return nil, s.blame(err)
		}
	}
	switch len(found) {
	case 0:
		return nil, errors.Join(failures...)
	case 1:
		return found[0], found[0].blame(found[0].start())
	}
	c := found[0].readings[0].columns[0]
	return nil, fmt.Errorf("sheets %q and %q both hold the columns; keep one, or pick it with columns = { %s = %q }",
		found[0].name, found[1].name, c.name, found[0].name+"!"+c.inFile())
}

// recoverWorkbook turns a panic of the library, on parts that contradict each other, into an error.
func recoverWorkbook(err *error) {
	if cause := recover(); cause != nil {
		*err = errBadWorkbook(cause)
	}
}

func openWorkbook(file *io.SectionReader, zipped *zip.Reader) (*excelize.File, error) {
	var unpacked uint64
	for _, part := range zipped.File {
		unpacked += min(part.UncompressedSize64, maxWorkbookBytes+1)
	}
	if max(unpacked, uint64(file.Size())) > maxWorkbookBytes {
		return nil, fmt.Errorf("the workbook unpacks to more than the limit of %d MiB; "+
			"save the sheet as CSV", maxWorkbookBytes>>20)
	}
	for _, part := range zipped.File { // excelize passes over a wrong checksum
		r, err := part.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, r)
		}
		if err != nil {
			return nil, errBadWorkbook(err)
		}
	}
	// With equal limits nothing goes to a temporary file, so nothing needs closing.
	limits := excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes}
	book, err := excelize.OpenReader(file, limits)
	if err != nil {
		return nil, errBadWorkbook(err)
	}
	return book, prepareSheets(book)
}

// uncalculated stands for the value of a formula that a script wrote and no spreadsheet has calculated.
const uncalculated = "=formula"

// prepareSheets makes up for two things that excelize's rows do not tell: it takes a sheet
// that breaks off as complete, and a formula that has no value yet as an empty cell.
func prepareSheets(book *excelize.File) error {
	noValue := `<v ?/>|<v></v>|`
	if calc, err := book.GetCalcProps(); err == nil && calc.FullCalcOnLoad != nil && *calc.FullCalcOnLoad {
		noValue += `<v>0</v>|` // as XlsxWriter leaves it
	}
	formula := regexp.MustCompile(`(<c(?: [rs]="\w+"| t="n")*><f[^>]*>[^<]*</f>)(?:` + noValue + `)</c>`)
	for key, value := range book.Pkg.Range {
		name, content := key.(string), value.([]byte)
		if !strings.HasPrefix(name, "xl/worksheets/sheet") || !strings.HasSuffix(name, ".xml") {
			continue
		}
		if !bytes.Contains(content, []byte("worksheet>")) {
			return errBadWorkbook(name + " is cut short")
		}
		if bytes.Contains(content, []byte("</f>")) {
			book.Pkg.Store(name, formula.ReplaceAll(content, []byte("${1}<v>"+uncalculated+"</v></c>")))
		}
	}
	return nil
}

// sheetsToSearch returns the sheet that Columns names, as in "Run 2!u", and the layout without it;
// or else the visible sheets.
func sheetsToSearch(book *excelize.File, layout Layout) ([]string, Layout, error) {
	var picked, visible []string
	layout.Columns = maps.Clone(layout.Columns)
	for _, sheet := range book.GetSheetList() {
		if shown, _ := book.GetSheetVisible(sheet); shown {
			visible = append(visible, sheet)
		}
		for name, given := range layout.Columns {
			for _, prefix := range []string{sheet + "!", "'" + sheet + "'!"} {
				if rest, ok := strings.CutPrefix(given, prefix); ok {
					layout.Columns[name], picked = rest, append(picked, sheet)
				}
			}
		}
	}
	switch picked = slices.Compact(picked); {
	case len(picked) > 1:
		return nil, layout, fmt.Errorf("columns names the sheets %q; make each a data set of its own", picked)
	case len(picked) == 1:
		return picked, layout, nil
	case len(visible) == 0:
		return nil, layout, errBadWorkbook("it shows no sheet")
	}
	return visible, layout, nil
}
