package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// A case has the solver's own limit, unless it is given another.
const defaultLimit, longestLimit = 2 * time.Minute, 10 * time.Minute

// solved is what the page keeps of a case.
type solved struct {
	Limit float64 // in seconds
	Cores int
	outcome
}

// solveGallery solves the named cases, or else those that have no result. With reuse it takes up their runs under
// runs/gallery: a finished one is only scored and drawn again, unless it is given more time.
func solveGallery(names []string, limit time.Duration, reuse bool) error {
	if limit < 0 || limit > longestLimit {
		return fmt.Errorf("-time is %v; a case may have up to %v", limit, longestLimit)
	}
	kept, err := solvedResults.read()
	if err != nil {
		return err
	}
	names, err = chosen(names, pageCases(), func(name string) bool {
		_, done := kept[name]
		return !reuse && !done || reuse && done && exists(runPath(name))
	})
	if err != nil {
		return err
	}
	for _, name := range names {
		t := trial{Name: name, Time: cmp.Or(limit, defaultLimit), Dir: runPath(name), Picture: picturePath(name)}
		if reuse {
			t.Time = max(limit, cmp.Or(duration(kept[name].Limit), t.Time))
		} else if err := cmp.Or(os.RemoveAll(t.Dir), os.RemoveAll(t.Picture)); err != nil {
			return err
		}
		s := solved{Limit: t.Time.Seconds(), Cores: runtime.GOMAXPROCS(0)}
		if s.outcome, err = inProcessOfItsOwn(t); err != nil {
			s.Failure = err.Error()
		}
		s.CPUSeconds, s.Megabytes, s.Verdict = 0, 0, "" // The page has no use for them.
		log.Printf("%s: %.1f s, %s %s", name, s.Seconds, s.summary(), s.Undrawn)
		for _, score := range s.Scores {
			if score.Error != nil {
				log.Printf("  %s: error %s, estimate %s", score.Of, short(score.Error), short(score.Estimate))
			}
		}
		if err := solvedResults.keep(name, s); err != nil {
			return err
		}
	}
	return nil
}

// chosen checks the names against all that there are. With none, it gives those that are due.
func chosen(names, all []string, due func(name string) bool) ([]string, error) {
	if len(names) == 0 {
		return slices.DeleteFunc(all, func(name string) bool { return !due(name) }), nil
	}
	for _, name := range names {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("there is no case %q; give flags first, and then any of %v", name, all)
		}
	}
	return names, nil
}

func runPath(name string) string { return filepath.Join("runs", "gallery", name) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
