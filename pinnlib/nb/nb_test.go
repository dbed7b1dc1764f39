package nb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func TestBarKeepsTextAsText(t *testing.T) {
	got := bar(pinnlib.Progress{Stage: "<b>a & b</b>", Step: 7, Fraction: 0.25})
	if want := `<progress value="0.250"></progress> &lt;b&gt;a &amp; b&lt;/b&gt;, step 7`; !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want it to start with %s", got, want)
	}
}

// The test runs itself again as the cell, since Must ends the process.
func TestInterruptEndsTheCell(t *testing.T) {
	if os.Getenv("NB_TEST_CELL") != "" {
		ctx := Context()
		fmt.Println(Must("before", Must(os.FindProcess(os.Getpid())).Signal(os.Interrupt)))
		<-ctx.Done()
		fmt.Println(Must("after", ctx.Err()))
		return
	}
	cell := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	cell.Env = append(os.Environ(), "NB_TEST_CELL=1")
	out, err := cell.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Errorf("the cell ended with %v, want status 1", err)
	}
	if text := string(out); !strings.HasPrefix(text, "before\nInterrupted.") || strings.Count(text, "\n") != 2 {
		t.Errorf("the cell printed:\n%s", text)
	}
}

func TestFailureBesideAnInterruptIsShown(t *testing.T) {
	stopped := fmt.Errorf("step 3: %w", context.Canceled)
	if !onlyCancelled(errors.Join(stopped, nil)) || onlyCancelled(errors.Join(stopped, os.ErrPermission)) {
		t.Error("only a pure interrupt may pass in silence")
	}
}
