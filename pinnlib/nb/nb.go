// Package nb shows figures and progress in a Jupyter notebook on the GoNB kernel. Anywhere else it shows nothing.
//
// GoNB runs each cell as a new process: declarations carry over, and values do not. A cell that needs a model
// calls [Solve] again, which loads the finished run:
//
//	result := nb.Solve(problem)
//	nb.Show(nb.Must(viz.Solution(result)))
package nb

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

// Solve solves a problem with [Options], and ends the cell if that fails or is interrupted.
func Solve(p pinnlib.Problem) *pinnlib.Result { return Must(pinnlib.Solve(Context(), p, Options())) }

// Options show progress, and keep each run by its key under runs/ beside the notebook. An edited problem
// then starts afresh and overwrites nothing, and an unchanged one loads.
func Options() pinnlib.Options { return pinnlib.Options{Runs: "runs", Progress: Progress()} }

// Show displays a figure. One that cannot be drawn ends the cell, as in [Must].
func Show(figure viz.Figure) { gonbui.DisplayPNG(Must(figure.PNG())) }

// Progress returns a function for [pinnlib.Options] that keeps a bar up to date in place.
func Progress() func(pinnlib.Progress) {
	id := gonbui.UniqueId()
	return func(p pinnlib.Progress) { gonbui.UpdateHTML(id, bar(p)) }
}

func bar(p pinnlib.Progress) string {
	return fmt.Sprintf(`<progress value="%.3f"></progress> %s`, p.Fraction, html.EscapeString(p.String()))
}

var interruptible = sync.OnceValue(func() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second interrupt ends the cell at once.
	return ctx
})

// Context returns the context that Jupyter's interrupt cancels. A solve then saves its run, and resumes
// when the cell is run again.
func Context() context.Context { return interruptible() }

// Must returns value if err is nil. Otherwise it prints the error, with no stack trace, and ends the cell as failed.
func Must[T any](value T, err error) T {
	if err == nil {
		return value
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "Interrupted. A solve that keeps its run resumes when the cell is run again.")
	}
	if !onlyCancelled(err) {
		fmt.Fprintln(os.Stderr, "Error:", err)
	}
	os.Exit(1)
	return value
}

// onlyCancelled is false if anything else went wrong too, such as saving the interrupted run.
func onlyCancelled(err error) bool {
	switch wrapper := err.(type) {
	case interface{ Unwrap() error }:
		return onlyCancelled(wrapper.Unwrap())
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(wrapper.Unwrap(), func(part error) bool { return !onlyCancelled(part) })
	}
	return err == context.Canceled
}
