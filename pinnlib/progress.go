package pinnlib

import (
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress is the state of a solve under way.
type Progress struct {
	// Stage names what is being done.
	Stage string
	Step  int
	// Loss is the sum of Adam's terms, unweighted, for Gauss-Newton on a network the worst relative residual, and on
	// patches the estimated error.
	Loss float64
	// RelL2 is the error at the last record, or zero without Exact.
	RelL2 float64
	// Fraction is the share done of the steps or the time. It is 1 in the last call, and only there.
	Fraction float64
	// Left is an estimate, or zero before there is one; the automatic path usually ends sooner.
	Elapsed, Left time.Duration
}

// String is the progress in one line, without the bar.
func (p Progress) String() string {
	if p.Fraction == 1 {
		return fmt.Sprintf("done in %s", p.Elapsed.Round(100*time.Millisecond))
	}
	text := fmt.Sprintf("%s, step %d, loss %.1e", p.Stage, p.Step, p.Loss)
	if p.RelL2 > 0 {
		text += fmt.Sprintf(", error %.1e", shownError(p.RelL2))
	}
	if p.Left == 0 {
		return text
	}
	return fmt.Sprintf("%s, %s left", text, p.Left.Round(time.Second))
}

// ProgressBar returns a function for [Options] that draws a bar on a terminal, usually os.Stderr.
func ProgressBar(w io.Writer) func(Progress) {
	const ticks = 1000
	bar := progressbar.NewOptions(ticks, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(12), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	return func(p Progress) {
		bar.Describe(p.String())
		_ = bar.Set(int(p.Fraction * ticks)) // A closed terminal is no reason to stop a solve.
	}
}

func (r *run) report(p Progress, last bool) {
	if r.Progress == nil || !last && time.Since(r.lastReport) < 250*time.Millisecond {
		return
	}
	r.lastReport, p.Elapsed, p.RelL2 = time.Now(), time.Since(r.started), r.reportedErr
	if !last {
		if limit := r.timeLimit(); limit > 0 {
			p.Fraction = max(p.Fraction, float64(p.Elapsed)/float64(limit))
		}
		p.Fraction = min(max(p.Fraction, 1e-9), 0.999)
		// The pace is taken from the first report on, which leaves out compilation.
		if first := r.firstReport; first.Fraction == 0 {
			r.firstReport = p
		} else if p.Fraction > first.Fraction {
			p.Left = time.Duration(min(float64(p.Elapsed-first.Elapsed)*(1-p.Fraction)/(p.Fraction-first.Fraction), 1e18))
		}
	}
	r.Progress(p)
}
