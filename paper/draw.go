package paper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
)

// Destination says where [Study.Draw] writes.
type Destination struct {
	// Figures is the directory of the figures and tables, and Scorecard the path of a Markdown file.
	Figures, Scorecard string
	// PDF adds a PDF to each PNG.
	PDF bool
}

// Draw writes the named figures and tables, and the scorecard if "scorecard" is named. A name whose runs
// are not recorded is an error. With no names it writes all that it can, and logs what it skips.
func (s Study) Draw(ctx context.Context, names []string, to Destination) error {
	chosen, _, err := choose(names)
	if err != nil {
		return err
	}
	if len(chosen) == 0 {
		return usererror.Input("%s names runs, and nothing to draw; add --retrain to train them", strings.Join(names, " "))
	}
	records, err := readShelf(s.Data)
	if err != nil {
		return err
	}
	var errs []error
	for _, o := range chosen {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		path, err := o.write(ctx, records, to)
		if errors.Is(err, ErrNotRecorded) {
			err = fmt.Errorf("%w; `%s` makes its runs", ErrNotRecorded, s.command(o.name()))
		}
		switch {
		case err == nil:
			s.logf("wrote %s", path)
		case errors.Is(err, ErrNotRecorded) && len(names) == 0:
			s.logf("skipped %s: %v", o.name(), err)
		default:
			errs = append(errs, fmt.Errorf("%s: %w", o.name(), err))
		}
	}
	return errors.Join(errs...)
}

func (s Study) command(name string) string {
	if s.Data != "data" {
		return fmt.Sprintf("pinn reproduce --retrain %s --data %q", name, s.Data)
	}
	return "pinn reproduce --retrain " + name
}

func (o output) write(ctx context.Context, records shelf, to Destination) (path string, err error) {
	behind, stem := records.of(o.needs...), filepath.Join(to.Figures, o.file)
	if path = stem + ".md"; o.file == scorecardName {
		path = to.Scorecard
	} else if behind.planned > 0 && len(behind.records) == 0 {
		return "", ErrNotRecorded
	}
	if o.text != nil {
		text, err := o.text(records)
		if err != nil {
			return "", err
		}
		return path, atomicfile.WriteBytes(path, []byte(text))
	}
	figure, err := o.figure(ctx, records)
	if err != nil {
		return "", err
	}
	if shortened := behind.shortened(); shortened != "" {
		figure.Title += " (" + shortened + ")"
	}
	if err = figure.Save(stem + ".png"); err == nil && to.PDF {
		err = figure.Save(stem + ".pdf")
	}
	return stem + ".png", err
}

// List shows what is recorded of the named figures and tables, or of all, and of the experiments behind them.
func (s Study) List(w io.Writer, names []string) error {
	chosen, behind, err := choose(names)
	if err != nil {
		return err
	}
	records, err := readShelf(s.Data)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, o := range chosen {
		fmt.Fprintf(table, "%s\t%s\t%s\n", o.name(), strings.TrimPrefix(o.file[len(o.name()):], "-"), records.of(o.needs...).state())
	}
	if len(behind) > 0 {
		fmt.Fprint(table, "\nexperiment (a run is NAME-seedN)\tstill to train on one core\tstate\n")
	}
	for len(behind) > 0 {
		group, left := cmp.Or(behind[0].experiment.name, behind[0].name), time.Duration(0)
		var own []string
		for _, r := range behind {
			if record := records.records[r.name]; r.among(group) {
				if own = append(own, r.name); record == nil || record.Shortened() {
					left += s.remaining(r)
				}
			}
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", group, roughly(left), records.of(own...).state())
		behind = slices.DeleteFunc(behind, func(r run) bool { return r.among(group) })
	}
	return table.Flush()
}
