package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/paper"
)

const dataDir = "data"

type reproduceFlags struct {
	paper.Study
	paper.Workers
	out, shard, worker string
	list, retrain, pdf bool
}

func reproduceCommand() *cobra.Command {
	var f reproduceFlags
	cmd := &cobra.Command{
		Use:   "reproduce [fig09 table1 ...]",
		Short: "Draw the paper's figures, tables and scorecard from the recorded runs",
		Long: `Draw the paper's figures, tables and scorecard from the records under data/. Run it at the root of
a checkout. With no names it draws all that has its records, and says what it skipped.

--retrain first trains the runs behind the names, which may also be those of runs; see --list.
It resumes where it stopped, and keeps a copy of any record that it replaces.`,
		Example: "  pinn reproduce --list\n  pinn reproduce fig09 table1 --pdf\n  pinn reproduce --retrain fig09 --data mine",
		RunE: func(cmd *cobra.Command, names []string) error {
			given := cmd.Flags().Changed
			to := f.places(cmd.ErrOrStderr())
			switch {
			case f.worker != "":
				return f.work(cmd.Context(), cmd.InOrStdin())
			case given("steps") && f.Steps <= 0 || given("jobs") && f.Jobs <= 0:
				return usererror.Input("--steps and --jobs must be above zero; leave them out for their defaults")
			case !f.retrain && (given("steps") || given("jobs") || given("shard")):
				return usererror.Input("--steps, --jobs and --shard say how to train; add --retrain")
			case f.list:
				return f.List(cmd.OutOrStdout(), names)
			case f.retrain:
				if err := f.train(cmd.Context(), names, given("shard")); err != nil || given("shard") {
					return err
				}
				if len(names) > 0 {
					names = append(names, "scorecard")
				}
			}
			return f.Draw(cmd.Context(), names, to)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.list, "list", false, "show the figures, tables and runs, and what is recorded")
	flags.StringVar(&f.out, "out", "", "`directory` for the figures, tables and scorecard (default figures/ and docs/, or figures/ within --data)")
	flags.BoolVar(&f.pdf, "pdf", false, "write each figure as PDF too")
	flags.StringVar(&f.Data, "data", dataDir, "`directory` of the records")
	flags.BoolVar(&f.retrain, "retrain", false, "first train the runs that lack a record or, if none does, make the records again")
	flags.IntVar(&f.Steps, "steps", 0, "shorten every training to this many steps; the figures and the scorecard say so")
	flags.IntVar(&f.Jobs, "jobs", 0, "number of runs to train at once (default one a core; give 1 on a GPU)")
	flags.StringVar(&f.shard, "shard", "", "train only part `I/N` of the runs, and draw nothing; I is 1 to N, or 0 to N-1")
	flags.StringVar(&f.worker, "worker", "", "train this one run")
	flags.StringVar(&f.Commit, "commit", "", "the revision that a worker records")
	flags.Lookup("worker").Hidden, flags.Lookup("commit").Hidden = true, true
	cmd.MarkFlagsMutuallyExclusive("list", "retrain")
	return cmd
}

// places keeps all that comes of other records apart from the repository's own figures and checkpoints.
func (f *reproduceFlags) places(log io.Writer) paper.Destination {
	f.Log, f.Runs = log, filepath.Join("runs", "reproduce")
	if f.Data = filepath.Clean(f.Data); f.Data != dataDir {
		f.Runs, f.out = filepath.Join(f.Data, "runs"), cmp.Or(f.out, filepath.Join(f.Data, "figures"))
	}
	return paper.Destination{Figures: cmp.Or(f.out, "figures"), Scorecard: filepath.Join(cmp.Or(f.out, "docs"), "reproduction.md"), PDF: f.pdf}
}

func (f reproduceFlags) train(ctx context.Context, names []string, sharded bool) error {
	if sharded {
		i, n, _ := strings.Cut(f.shard, "/")
		part, err := strconv.Atoi(i)
		if f.Shards, _ = strconv.Atoi(n); err != nil || f.Shards < 1 || part < 0 || part > f.Shards {
			return usererror.Input("--shard is %q; give I/N, such as 2/8. N stays the number of all the parts when only some are run again", f.shard)
		}
		f.Shard = part % f.Shards
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	f.Commit = revision()
	f.Command = func(run string) *exec.Cmd {
		return exec.Command(self, "reproduce", "--worker", run, "--data", f.Data, "--steps", fmt.Sprint(f.Steps), "--commit", f.Commit)
	}
	return f.Retrain(ctx, names, f.Workers)
}

// work trains one run, and stops when its input closes, so that it never outlives the process that started it.
func (f reproduceFlags) work(ctx context.Context, stdin io.Reader) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, stdin)
		stop()
	}()
	return f.Train(ctx, f.worker)
}

// revision is the commit stamped on the program, or else, as under "go run", that of the working directory.
func revision() string {
	stamp := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			stamp[s.Key] = s.Value
		}
	}
	commit := stamp["vcs.revision"]
	if commit == "" {
		described, _ := exec.Command("git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty=+modified").Output()
		return cmp.Or(strings.TrimSpace(string(described)), "unknown")
	}
	if stamp["vcs.modified"] == "true" {
		commit += "+modified"
	}
	return commit
}
