package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/xlasetup"
)

func setupCommand() *cobra.Command {
	var source string
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Install an XLA plugin, and say which backend is in use",
		Long: `Install an XLA plugin where it is found with no environment variable, and say which backend is in use.
A plugin that works is kept. No other command downloads anything.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := xlasetup.Install(cmd.Context(), xlasetup.Source(source), raw(cmd.ErrOrStderr()))
			if errors.Is(err, xlasetup.ErrUnknownSource) {
				return usererror.Input("%w", err)
			}
			if err != nil {
				return err
			}
			if xlasetup.Source(source) == xlasetup.CUDA {
				if _, err := pinnlib.Backend("xla:cuda"); err != nil {
					return errors.New(err.Error()) // No fault of the input.
				}
			}
			backend, err := pinnlib.Backend("")
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "XLA plugin: %s\nbackend in use: %s\n", path, backend)
			return err
		},
	}
	cmd.Flags().StringVar(&source, "source", string(xlasetup.Auto),
		"auto, conda (built from conda-forge), download (GoMLX's plugin for CPUs) or cuda (for NVIDIA GPUs)")
	return cmd
}
