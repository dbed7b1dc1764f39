package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// goals are the true errors that are raced to.
var goals = []float64{1e-3, 1e-6, 1e-9}

// The rivals: the automatic path, the case's script, and our network as a plain PINN.
const byUs, byPeer, byAdam = "ours", "peer", "adam"

// raced is what the page keeps of a race.
type raced struct {
	Peer     peer
	Lines    int // of our problem file
	OwnError float64
	Climbs   map[string]climb // by rival
}

// mark is an answer's true error, and the wall time of the one run that gave it, from the start of its process.
type mark struct {
	Seconds, Error float64
	At             string
}

// climb is one rival's runs, each finer than the last.
type climb struct {
	Limit float64 // on a run, in seconds
	// Reached has the first mark within each of the goals, as far as it got, and Best is the most accurate.
	Reached []mark
	Best    *mark `json:",omitempty"`
	// Longest is the time of its longest run, which any goal that it did not reach would exceed.
	Longest float64
	Failure string `json:",omitempty"`
}

func (c *climb) add(m mark) {
	if c.Longest = max(c.Longest, m.Seconds); c.Best == nil || m.Error < c.Best.Error {
		c.Best = &m
	}
	for len(c.Reached) < len(goals) && m.Error <= goals[len(c.Reached)] {
		c.Reached = append(c.Reached, m)
	}
}

// goesOn takes the error that a run has ended with.
func (c *climb) goesOn(err error) bool {
	if errors.Is(err, context.DeadlineExceeded) {
		c.Longest = c.Limit
	} else if err != nil {
		c.Failure = err.Error()
	}
	return err == nil
}

// judged is the number of goals that a reference with this error can tell.
func judged(ownError float64) (n int) {
	for n < len(goals) && ownError <= goals[n] {
		n++
	}
	return n
}

// race has the settings of -peers.
type race struct {
	python, adamBackend string
	limit, adamLimit    time.Duration
	rivals              []string
}

// all races the named cases, or else runs the rivals that have no result yet.
func (r race) all(names []string) error {
	kept, err := racedResults.read()
	if err != nil {
		return err
	}
	for _, rival := range r.rivals {
		if !slices.Contains([]string{byUs, byPeer, byAdam}, rival) {
			return fmt.Errorf("there is no rival %q; choose from %s, %s and %s", rival, byUs, byPeer, byAdam)
		}
	}
	due := func(name string) []string {
		return slices.DeleteFunc(slices.Clone(r.rivals), func(rival string) bool {
			_, done := kept[name].Climbs[rival]
			return done && len(names) == 0
		})
	}
	withPeers := slices.DeleteFunc(pageCases(), func(name string) bool {
		_, found := findPeer(name)
		return !found
	})
	cases, err := chosen(names, withPeers, func(name string) bool { return len(due(name)) > 0 })
	if err == nil && len(cases) > 0 && slices.Contains(r.rivals, byPeer) {
		err = warmUp(r.python)
	}
	if err != nil {
		return err
	}
	for _, name := range cases {
		err = errors.Join(err, r.one(name, kept[name].Climbs, due(name)))
	}
	return err
}

// one runs some rivals of a case in turn, and keeps each one's climb beside the earlier ones.
func (r race) one(name string, earlier map[string]climb, rivals []string) error {
	scratch, err := os.MkdirTemp("", "race")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	c, err := newCourse(name, scratch)
	if err != nil {
		return err
	}
	_, lines, err := statement(name)
	if err != nil {
		return err
	}
	result := raced{Lines: len(lines), OwnError: c.ownError, Climbs: earlier}
	if result.Peer, _ = findPeer(name); earlier == nil {
		result.Climbs = map[string]climb{}
	}
	climbers := map[string]func(course) climb{byUs: r.ours, byAdam: r.adam, byPeer: func(c course) climb { return r.peer(result.Peer, c) }}
	for _, rival := range rivals {
		log.Printf("%s: %s", name, rival)
		climb := climbers[rival](c)
		log.Printf("  to 1e-3, 1e-6 and 1e-9: %s  %s", strings.Join(climb.cells(c.ownError), ", "), climb.Failure)
		result.Climbs[rival] = climb
		if err := racedResults.keep(name, result); err != nil {
			return err
		}
	}
	return nil
}

func logMark(m mark) { log.Printf("  %s: %.1e in %.2f s", m.At, m.Error, m.Seconds) }

// ours gives each goal a run with that tolerance. A last one serves if the true error ends just above its estimate.
func (r race) ours(c course) climb {
	const leastGrowth = 1.5 // of the time, from one tolerance to the next
	result, wanted := climb{Limit: r.limit.Seconds()}, max(1, judged(c.ownError))
	for i, tolerance := range append(slices.Clone(goals), goals[len(goals)-1]/100) {
		aim := min(i+1, wanted)
		if len(result.Reached) >= aim {
			continue
		}
		err := runner{Training: pinnlib.Training{Tolerance: tolerance}}.run(c, r.limit, func(m mark) bool {
			m.At = fmt.Sprintf("tolerance %.0e, %s", tolerance, m.At)
			logMark(m)
			result.add(m)
			return len(result.Reached) < aim
		})
		if !result.goesOn(err) || leastGrowth*result.Longest > result.Limit {
			break
		}
	}
	return result
}

// peer climbs until its ladder ends, or the next level would clearly pass the limit.
func (r race) peer(p peer, c course) climb {
	const mostLevels, leastGrowth, margin = 16, 1.5, 1.25
	result, before := climb{Limit: r.limit.Seconds()}, r.limit.Seconds()
	for level := 0; level < mostLevels && len(result.Reached) < max(1, judged(c.ownError)); level++ {
		m, err := p.run(r.python, c, level, r.limit)
		if level > 0 && err != nil && strings.Contains(err.Error(), "IndexError") || !result.goesOn(err) {
			break
		}
		logMark(m)
		if result.add(m); m.Seconds*max(leastGrowth, m.Seconds/before/margin) > result.Limit {
			break
		}
		before = m.Seconds
	}
	return result
}

// adam trains the network that the library chooses, at Adam's defaults.
func (r race) adam(c course) climb {
	result := climb{Limit: r.adamLimit.Seconds()}
	result.goesOn(runner{Training: pinnlib.Training{Method: pinnlib.Adam}, Backend: r.adamBackend}.run(c, r.adamLimit, func(m mark) bool {
		result.add(m)
		return true
	}))
	if result.Best != nil {
		logMark(*result.Best)
	}
	return result
}
