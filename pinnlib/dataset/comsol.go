package dataset

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A reading makes one row of the table from a row of the file. Most files have one reading.
// COMSOL puts each time in a column of its own, as "u (1) @ t=0.1", and then there is one for each time.
type reading struct {
	columns    []column
	setting    string    // what follows the "@"
	parameters []string  // its values, which count as further cells after those under the header
	point      []float64 // those of them that are axes
}

var (
	parameter       = regexp.MustCompile(`([\pL_][\pL\d_.]*)=([^\s,]+)`)
	startsParameter = regexp.MustCompile(`^` + parameter.String())
)

// readings matches the layout with the names as they stand, or else with each set of parameters after an "@".
func (l Layout) readings(names []string) ([]reading, error) {
	columns, err := l.match(names, ofColumns)
	if !errors.Is(err, errMissing) {
		return []reading{{columns: columns}}, err
	}
	var settings []string
	places := map[string][]int{} // of the names at each setting, and of those at none
	for i, name := range names {
		_, setting, _ := strings.Cut(name, " @ ")
		if setting != "" && places[setting] == nil {
			settings = append(settings, setting)
		}
		places[setting] = append(places[setting], i)
	}
	// Only coordinates stand outside the settings. The bound keeps the work in step with the header's length.
	const maxCoordinates = 16
	if len(settings) == 0 || len(places[""]) > maxCoordinates {
		return nil, err
	}
	var readings []reading
	for _, setting := range settings {
		r, err := l.readingAt(setting, names, slices.Concat(places[""], places[setting]))
		if err != nil {
			return nil, err
		}
		if len(readings) > 0 && !slices.Equal(newTable(r.columns).Names, newTable(readings[0].columns).Names) {
			return nil, fmt.Errorf("%w for some field at %q or at %q; export the same expressions at each",
				errMissing, settings[0], setting)
		}
		readings = append(readings, r)
	}
	slices.SortStableFunc(readings, func(a, b reading) int { return slices.Compare(a.point, b.point) })
	for i, r := range readings[1:] {
		if slices.Equal(r.point, readings[i].point) {
			return nil, fmt.Errorf("%w tells %q from %q; "+
				"make that parameter an axis, or pick one column by its full name, "+
				"as in columns = { u = %q }", errMissing, readings[i].setting, r.setting, names[places[r.setting][0]])
		}
	}
	return readings, nil
}

// readingAt matches the layout with the names at some places, and with the parameters of a setting.
func (l Layout) readingAt(setting string, names []string, places []int) (r reading, err error) {
	var available []string
	for _, i := range places {
		name, _, _ := strings.Cut(names[i], " @ ")
		available = append(available, name)
	}
	for _, pair := range parameter.FindAllStringSubmatch(setting, -1) {
		places = append(places, len(names)+len(r.parameters))
		available, r.parameters = append(available, pair[1]), append(r.parameters, pair[2])
	}
	r.setting = setting
	r.columns, err = l.match(available, ofColumns)
	for k, c := range r.columns {
		r.columns[k].index = places[c.index]
		if p := places[c.index] - len(names); c.axis && p >= 0 {
			v, _ := strconv.ParseFloat(r.parameters[p], 64) // what is no number is reported with the first row
			r.point = append(r.point, v)
		}
	}
	return r, err
}

// rejoin mends the names that a separator within them has split, such as "T (K) @ t=1, nu=2" or "d(u,x)".
func rejoin(pieces []string, separator rune) (names []string) {
	start, open, hasSetting := 0, 0, false
	for i, piece := range pieces {
		open += strings.Count(piece, "(") + strings.Count(piece, "[") - strings.Count(piece, ")") - strings.Count(piece, "]")
		hasSetting = hasSetting || strings.Contains(piece, "@")
		if i+1 < len(pieces) {
			next := strings.TrimSpace(pieces[i+1])
			goesOn := open > 0 || hasSetting && startsParameter.MatchString(next)
			if separator == ' ' {
				goesOn = goesOn || strings.IndexAny(next, "([@") == 0 || strings.HasSuffix(piece, "@")
			}
			if goesOn {
				continue
			}
		}
		names = append(names, strings.Join(pieces[start:i+1], string(separator)))
		start, open, hasSetting = i+1, 0, false
	}
	return names
}
