package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// progressTo draws a bar if w is a terminal, and else writes a line every few seconds.
func progressTo(w io.Writer) func(pinnlib.Progress) {
	if isTerminal(w) {
		bar := pinnlib.ProgressBar(raw(w))
		return func(p pinnlib.Progress) {
			p.Stage = escape(p.Stage)
			bar(p)
		}
	}
	due := everyFewSeconds()
	return func(p pinnlib.Progress) {
		if due() || p.Fraction == 1 {
			fmt.Fprintln(w, p)
		}
	}
}

// dataProgressTo does the same for the making of a data set.
func dataProgressTo(w io.Writer) func(done, total int) {
	const what = "making the data, which are kept for later runs"
	bar, due := progressbar.NewOptions(100, progressbar.OptionSetWriter(raw(w)), progressbar.OptionSetDescription(what),
		progressbar.OptionSetWidth(12), progressbar.OptionClearOnFinish()), everyFewSeconds()
	return func(done, total int) {
		if isTerminal(w) {
			_ = bar.Set(100 * done / total) // A closed terminal is no reason to stop.
		} else if due() {
			fmt.Fprintf(w, "%s: snapshot %d of %d\n", what, done, total)
		}
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := raw(w).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// everyFewSeconds returns a function that is true at most once in five seconds.
func everyFewSeconds() func() bool {
	last := time.Now()
	return func() bool {
		if time.Since(last) < 5*time.Second {
			return false
		}
		last = time.Now()
		return true
	}
}
