package main

import (
	"fmt"
	"strings"
)

// We are level with a peer if we reach the goal of this index in no more than levelWithin times its time.
const comparedGoal, levelWithin = 1, 3

// ratio is our time to a goal over the peer's, or zero if we did not get there. If the peer did not, it is an upper bound.
func (r raced) ratio(goal int) (ratio float64, bound bool) {
	ours, theirs := r.Climbs[byUs], r.Climbs[byPeer]
	switch {
	case len(ours.Reached) <= goal || theirs.Best == nil && theirs.Failure != "":
		return 0, false
	case len(theirs.Reached) <= goal:
		return ours.Reached[goal].Seconds / theirs.Longest, true
	}
	return ours.Reached[goal].Seconds / theirs.Reached[goal].Seconds, false
}

// cells has the seconds to each goal. At the first that was missed, it has the least error in brackets.
func (c climb) cells(ownError float64) (cells []string) {
	for g := range goals {
		cell := "–"
		switch {
		case g >= judged(ownError):
			cell = "?"
		case g < len(c.Reached):
			cell = tenths(c.Reached[g].Seconds)
		case g == len(c.Reached) && c.Best != nil:
			cell = "(" + brief(&c.Best.Error) + ")"
		}
		cells = append(cells, cell)
	}
	return cells
}

func peersSection(races map[string]raced) string {
	table := header("case", "peer", "1e-3: ours / peer", "1e-6", "1e-9", "ratio at 1e-6", "limit", "lines: ours / peer", "Adam")
	var faster, level, slower, missed, undecided, untold []string
	var failures string
	for _, name := range pageCases() {
		r := races[name]
		ours, theirs := r.Climbs[byUs], r.Climbs[byPeer]
		if ours.Limit == 0 || theirs.Limit == 0 {
			continue
		}
		ratio, bound := r.ratio(comparedGoal)
		shown := fmt.Sprintf("%.2f", ratio)
		if bound {
			shown = "< " + shown
		}
		switch {
		case judged(r.OwnError) <= comparedGoal || theirs.Best == nil && theirs.Failure != "":
			untold, shown = append(untold, name), "?"
		case ratio == 0 && len(theirs.Reached) > comparedGoal:
			missed, shown = append(missed, name), "–"
		case ratio == 0:
			undecided, shown = append(undecided, name), "–"
		case ratio <= 1:
			faster = append(faster, name)
		case ratio <= levelWithin:
			level = append(level, name)
		case bound:
			undecided = append(undecided, name)
		default:
			slower = append(slower, name)
		}
		cells, theirCells := []any{linkTo(name), r.Peer.Package}, theirs.cells(r.OwnError)
		for g, cell := range ours.cells(r.OwnError) {
			cells = append(cells, cell+" / "+theirCells[g])
		}
		limit := fmt.Sprint(ours.Limit)
		if theirs.Limit != ours.Limit {
			limit += fmt.Sprint(" / ", theirs.Limit)
		}
		lines := strings.TrimSuffix(fmt.Sprintf("%d / %d + %d", r.Lines, r.Peer.Lines, r.Peer.SharedLines), " + 0")
		table += row(append(cells, shown, limit, lines, r.Climbs[byAdam].baseline(r.OwnError))...)
		for _, rival := range []string{byUs, byPeer, byAdam} {
			if failure := r.Climbs[rival].Failure; failure != "" {
				failures += fmt.Sprintf("- A run of %s failed (%s): `%s`\n", name, rival, strings.ReplaceAll(failure, "`", "'"))
			}
		}
	}
	within := len(faster) + len(level)
	compared := within + len(slower) + len(missed) + len(undecided)
	if compared+len(untold) == 0 {
		return "`make peers` fills this in."
	}
	return fmt.Sprintf(`- **At 1e-6 we take no more than three times the peer's time on %d of the %d cases compared.**
- Faster: %s. Otherwise within three times: %s.
- **We lose** by more than three times on %s, and on %s only the peer gets there within the limit.
- Undecided within the limit, and counted against us: %s.
- Not compared, as the reference is too coarse or the peer did not run: %s.

%s
%s`, within, compared, listed(faster), listed(level), listed(slower), listed(missed), listed(undecided), listed(untold), table, failures)
}

// baseline is Adam's least error, and its time to any goal that it reached.
func (c climb) baseline(ownError float64) string {
	switch {
	case c.Limit == 0:
		return "not run"
	case c.Best == nil:
		return fmt.Sprintf("none in %g s", c.Limit)
	}
	text := fmt.Sprintf("%s in %g s", brief(&c.Best.Error), c.Limit)
	for g, m := range c.Reached[:min(len(c.Reached), judged(ownError))] {
		text += fmt.Sprintf("; %s in %.1f s", brief(&goals[g]), m.Seconds)
	}
	return text
}
