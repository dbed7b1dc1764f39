// Pinn solves differential equations with physics-informed networks. Run "pinn help" for its commands.
//
// Its exit status is 0 on success, 2 for bad input, 3 if a solve with --strict has not converged, and 1 for any other failure.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs a command line and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	stdout, stderr = escaping{stdout}, escaping{stderr}
	understood := false
	root := &cobra.Command{
		Use:           "pinn",
		Short:         "Solve multi-scale differential equations with physics-informed networks",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			understood = err == nil
			return err
		},
	}
	root.AddCommand(
		setupCommand(),
		examplesCommand(),
		solveCommand(),
		predictCommand(),
		plotCommand(),
		diagnoseCommand(),
		reproduceCommand(),
	)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(stderr, "pinn:", err)
	if !understood {
		fmt.Fprintf(stderr, "Usage: %s\nRun '%s --help' for more.\n", cmd.UseLine(), cmd.CommandPath())
	}
	if errors.Is(err, errNotConverged) {
		return 3
	}
	if !understood || errors.Is(err, pinnlib.ErrInput) {
		return 2
	}
	return 1
}

const backendHelp = "go, xla, xla:cpu or xla:cuda (default: $GOMLX_BACKEND, or else the best one installed)"
