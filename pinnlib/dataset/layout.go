package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Layout says what to look for in a file. Names match exactly first, then
// without regard to case or to a unit in brackets, as in "x (m)". A column that
// bears one of the layout's names never stands for another in a different case.
type Layout struct {
	// Axes must all be in the file. Of Fields, if there are any, one must be.
	Axes, Fields []string
	// Columns maps an axis or field to its name in the file, where that
	// differs. Whatever it names must be in the file. It may also give a
	// column's number from 1, as "2"; a column of a matrix from 0, as "y[0]";
	// a part of complex numbers, as "uu.real"; or a sheet, as "Run 2!u".
	Columns map[string]string
	// Reserved are names that mean something but are not sought, such as a
	// field T when only the axis t is read.
	Reserved []string
}

// errMissing marks a list of names that lacks one which the layout needs.
var errMissing = errors.New("no column or array")

// A column ties an axis or field to its place among a file's names.
type column struct {
	name  string
	index int
	axis  bool
	reference
}

// A container is what a file's names belong to.
type container int

const (
	ofColumns container = iota // which also have numbers
	ofArrays                   // which also take subscripts
)

func (l Layout) names() []string { return slices.Concat(l.Axes, l.Fields) }

func (l Layout) check() error {
	names := l.names()
	if len(names) == 0 {
		return errors.New("the layout names no axes or fields")
	}
	for _, name := range slices.Sorted(maps.Keys(l.Columns)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("columns has the key %q, which is none of the axes and fields %q; "+
				`write it as field = "name in the file"`, name, names)
		}
	}
	return nil
}

// match finds the layout's axes and fields among the names in a file.
func (l Layout) match(inFile []string, kind container) ([]column, error) {
	var columns []column
	free := slices.Clone(inFile) // without what Columns gives away
	for k, name := range l.names() {
		c := column{name: name, axis: k < len(l.Axes)}
		if l.Columns[name] != "" {
			if err := l.resolve(&c, inFile, kind); err != nil {
				return nil, err
			}
			free[c.index] = ""
		}
		columns = append(columns, c)
	}
	claims := map[int]string{}
	for k, c := range columns {
		if l.Columns[c.name] != "" {
			continue
		}
		i, err := l.find(c.name, free)
		switch {
		case err != nil:
			return nil, err
		case i < 0 && c.axis:
			return nil, l.missing(inFile, c.name)
		case i >= 0 && claims[i] != "":
			return nil, fmt.Errorf("%q could be either %s or %s; give each its exact name", inFile[i], claims[i], c.name)
		}
		columns[k].index, claims[i] = i, c.name
	}
	columns = slices.DeleteFunc(columns, func(c column) bool { return c.index < 0 })
	if len(l.Fields) > 0 && len(columns) == len(l.Axes) {
		return nil, l.missing(inFile, l.Fields...)
	}
	return columns, nil
}

// find returns the index of the name most like wanted, or -1 if none is like it.
func (l Layout) find(wanted string, inFile []string) (int, error) {
	best, rival, closest := -1, -1, unlike
	for i, have := range inFile {
		switch likeness := l.compare(wanted, have); {
		case likeness > closest:
			best, rival, closest = i, -1, likeness
		case likeness == closest && likeness != unlike:
			rival = i
		}
	}
	// Beside a column of time, T is a temperature, whether or not the layout has one.
	if wanted == "t" && best >= 0 && rival < 0 && withoutUnit(inFile[best]) == "T" {
		rival = slices.IndexFunc(inFile, func(have string) bool { return strings.EqualFold(withoutUnit(have), "time") })
	}
	if rival >= 0 {
		return -1, fmt.Errorf("both %q and %q could be %s; rename one", inFile[best], inFile[rival], wanted)
	}
	return best, nil
}

type likeness int

const (
	unlike likeness = iota
	otherCaseAndUnit
	otherCaseOrUnit // as equals, since "T" and "t (s)" leave t in doubt
	identical
)

func (l Layout) compare(wanted, have string) likeness {
	if have == "" {
		return unlike
	}
	if have == wanted {
		return identical
	}
	wanted, have = tidy(wanted), tidy(have)
	switch bare := withoutUnit(have); {
	case have == wanted:
		return identical
	case l.knows(have):
		return unlike
	case bare == wanted:
		return otherCaseOrUnit
	case l.knows(bare):
		return unlike
	case strings.EqualFold(have, wanted):
		return otherCaseOrUnit
	case strings.EqualFold(bare, wanted):
		return otherCaseAndUnit
	}
	return unlike
}

func (l Layout) knows(name string) bool {
	return slices.Contains(l.Axes, name) || slices.Contains(l.Fields, name) || slices.Contains(l.Reserved, name)
}

// tidy drops a comment sign, and makes one space of each run of spaces and line breaks.
func tidy(name string) string {
	return strings.Join(strings.Fields(strings.TrimLeft(name, commentSigns)), " ")
}

var unitSuffix = regexp.MustCompile(`(?s)\s*(\(.*\)|\[.*\]|（.*）)$`)

func withoutUnit(name string) string { return unitSuffix.ReplaceAllString(name, "") }

func (l Layout) missing(inFile []string, names ...string) error {
	const maxListed = 30
	var wanted []string
	for _, name := range names {
		wanted = append(wanted, fmt.Sprintf("%q", cmp.Or(l.Columns[name], name)))
	}
	return fmt.Errorf(`%w named %s among %.40q; rename one, or give its name as columns = { %s = "..." }`,
		errMissing, strings.Join(wanted, " or "), inFile[:min(len(inFile), maxListed)], names[0])
}

// newTable returns an empty table with these columns.
func newTable(columns []column) *Table {
	t := &Table{Columns: make([][]float64, len(columns))}
	for _, c := range columns {
		t.Names = append(t.Names, c.name)
	}
	return t
}

// check refuses a value that has no meaning in the column.
func (c column) check(v float64) error {
	switch {
	case math.IsInf(v, 0):
		return errors.New("the value is infinite; correct it, or in a field write NaN for a gap")
	case c.axis && math.IsNaN(v):
		return errors.New("a coordinate is empty, NaN or an error, and only fields may have gaps; " +
			"fill it in, or delete the point")
	}
	return nil
}
