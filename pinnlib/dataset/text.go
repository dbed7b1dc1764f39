package dataset

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// openText reads delimited text.
func openText(r io.Reader, layout Layout) (source, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxRowBytes)
	start, err := text.Peek(maxRowBytes)
	if err != nil && err != io.EOF {
		return nil, err
	}
	if bytes.IndexByte(start, 0) >= 0 {
		return nil, errors.New("this is not NPY, NPZ, XLSX, MAT of level 5 or UTF-8 text; " +
			"save it as CSV in UTF-8, or in MATLAB with -v7")
	}
	r = text
	if endsLinesWithCR(start) {
		toLF := runes.Map(func(c rune) rune {
			if c == '\r' {
				return '\n'
			}
			return c
		})
		start, r = toLF.Bytes(start), transform.NewReader(text, toLF)
	}
	h, err := findHeader(topRows(string(start)), layout)
	if err != nil {
		return nil, err
	}
	input := &io.LimitedReader{R: r, N: maxRowBytes}
	body := bufio.NewReaderSize(input, 1<<16)
	for range h.above() {
		if _, err := body.ReadString('\n'); err != nil {
			return nil, errNoRows
		}
	}
	rows := textRows{input, newCSVReader(body, h.separator), h.above()}
	return &cellRows{header: h, read: rows.read, numbers: newNumberReader(h.separator)}, nil
}

// endsLinesWithCR tells "CSV (Macintosh)", which may still have LF within quotes.
func endsLinesWithCR(start []byte) bool {
	return bytes.Contains(start, []byte("\r")) && !bytes.Contains(start, []byte("\r\n"))
}

type textRows struct {
	input   *io.LimitedReader // refilled for each row, lest an open quote swallow the file
	records *csv.Reader
	above   int // lines before the first record
}

func (s textRows) read() (cells []string, line int, err error) {
	s.input.N = maxRowBytes
	cells, err = s.records.Read()
	if s.input.N == 0 {
		return nil, 0, fmt.Errorf("a row is longer than the limit of %d MiB; "+
			"look for a quote that is never closed", maxRowBytes>>20)
	}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, 0, fmt.Errorf("line %d: %w; close the quote, or remove it", s.above+bad.StartLine, bad.Err)
	} else if err != nil {
		return nil, 0, err
	}
	line, _ = s.records.FieldPos(0)
	return cells, s.above + line, nil
}
