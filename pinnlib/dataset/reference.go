package dataset

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A reference is a value of Layout.Columns, taken apart.
type reference struct {
	base      string // a name in the file, or a column's number
	subscript string // "0" of "y[0]", or ":,0" of "y[:,0]"
	part      string // "real", "imag", or neither
}

var referenceSyntax = regexp.MustCompile(`(?s)^(.*?)(?:\.(real|imag))?(?:\[([\d:, ]+)\])?(?:\.(real|imag))?$`)

func parseReference(text string) reference {
	found := referenceSyntax.FindStringSubmatch(text) // it matches any text
	return reference{base: found[1], subscript: found[3], part: cmp.Or(found[2], found[4])}
}

// inFile returns how Columns would refer to the column.
func (c column) inFile() string { return cmp.Or(c.base, c.name) }

// number returns the base as a column's number, if it is one: "#3", or "3".
func (r reference) number() (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(r.base, "#"))
	return n, err == nil
}

// resolve finds what Columns gives for c. A name in the file comes before any other reading.
func (l Layout) resolve(c *column, inFile []string, kind container) (err error) {
	c.base = l.Columns[c.name]
	if c.index, err = l.find(c.base, inFile); err != nil || c.index >= 0 {
		return err
	}
	c.reference = parseReference(c.base)
	if c.subscript != "" && kind != ofArrays {
		return l.missing(inFile, c.name)
	}
	if c.index, err = l.find(c.base, inFile); err != nil || c.index >= 0 {
		return err
	}
	n, isNumber := c.number()
	switch {
	case !isNumber || kind != ofColumns:
		return l.missing(inFile, c.name)
	case n < 1 || n > len(inFile):
		return fmt.Errorf("%w numbered %d for %s; the columns count from 1 to %d", errMissing, n, c.name, len(inFile))
	}
	c.index = n - 1
	return nil
}

// errComplex says how to take both parts of what is named.
func errComplex(name string) error {
	return fmt.Errorf("the numbers are complex; take the parts as two fields, with columns = { u = %q, v = %q }",
		name+".real", name+".imag")
}
