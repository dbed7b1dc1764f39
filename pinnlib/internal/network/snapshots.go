package network

import (
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// snapshots describes a table in which an axis that has a group to itself, usually time, takes few values.
// That group's towers need run only once for each value.
type snapshots struct {
	group, axis int
	times       []float64 // rising
}

// sampling finds a table's snapshots, if using them saves work in a batch of so many rows. Asked for a grid, it also
// gives their series, if they are whole and the network has one other group.
func (n *Net) sampling(table system.Points, batch int, grid bool) (*snapshots, map[position][]int) {
	for g, group := range slices.Backward(n.Groups) {
		if len(group.Axes) > 1 {
			continue
		}
		s := &snapshots{g, group.Axes[0], fewValues(table[group.Axes[0]], batch/2)}
		if s.times != nil && grid && len(n.Groups) == 2 && batch < table.Len() {
			if series := s.series(table[:len(n.Axes)]); series != nil {
				return s, series
			}
		}
		if s.times != nil && len(s.times) <= n.Width { // Picking a row's snapshot then costs no more than a layer.
			return s, nil
		}
	}
	return nil, nil
}

// fewValues lists a column's values in order, or nothing if there are more than most.
func fewValues(column []float64, most int) (values []float64) {
	for _, v := range column {
		if at, found := slices.BinarySearch(values, v); !found {
			if values = slices.Insert(values, at, v); len(values) > most {
				return nil
			}
		}
	}
	return values
}

// index is the snapshot of a row.
func (s *snapshots) index(rows system.Points, row int) int {
	k, _ := slices.BinarySearch(s.times, rows[s.axis][row])
	return k
}

// position is a row's coordinates, with zero for its time.
type position [expr.MaxAxes]float64

func (s *snapshots) position(coordinates system.Points, row int) (p position) {
	for a, column := range coordinates {
		p[a] = column[row]
	}
	p[s.axis] = 0
	return p
}

// series lists each position's rows in the order of time. It is nil unless every snapshot has every position once.
func (s *snapshots) series(coordinates system.Points) map[position][]int {
	series := map[position][]int{}
	for row := range coordinates.Len() {
		at, k := s.position(coordinates, row), s.index(coordinates, row)
		if series[at] == nil {
			series[at] = slices.Repeat([]int{-1}, len(s.times))
		}
		if series[at][k] >= 0 || len(series)*len(s.times) > coordinates.Len() {
			return nil
		}
		series[at][k] = row
	}
	return series
}
