package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/multiscalepinn/multiscalepinn/gallery"
	"github.com/multiscalepinn/multiscalepinn/paper"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func examplesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "examples [NAME]",
		Short:   "List the example problems, or print one to start from",
		Example: "  pinn examples\n  pinn solve holes\n  pinn examples holes > mine.toml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listExamples(cmd.OutOrStdout())
			}
			return printExample(args[0], cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
}

func exampleText(name string) (string, error) {
	if slices.Contains(paper.Names(), name) {
		return paper.Text(name)
	}
	return gallery.Text(name)
}

func listExamples(stdout io.Writer) error {
	headings := map[string]string{
		paper.Names()[0]:      "The paper's problems, with its networks:",
		gallery.Names()[0]:    "\nThe gallery:",
		gallery.Pinnacle()[0]: "\nThe PINNacle benchmark, of which some cases take many minutes:",
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, name := range slices.Concat(paper.Names(), gallery.Names()) {
		text, err := exampleText(name)
		if err != nil {
			return err
		}
		if heading, ok := headings[name]; ok {
			fmt.Fprintln(table, heading)
		}
		comment, _, _ := strings.Cut(text, "\n")
		fmt.Fprintf(table, "  %s\t%s\n", name, strings.TrimPrefix(comment, "# "))
	}
	fmt.Fprintln(table, "\n`pinn solve NAME` runs one, and `pinn examples NAME` prints its file.")
	return table.Flush()
}

// printExample also tells how to get any readings that a copy of the file needs beside it.
func printExample(name string, stdout, stderr io.Writer) error {
	text, err := exampleText(name)
	if err != nil {
		return err
	}
	if slices.Contains(gallery.Names(), name) {
		p, err := pinnlib.ParseProblem(text)
		if err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(p.Data)) {
			fmt.Fprintf(stderr, "This problem reads %s, which `pinn examples %[1]s` prints. Save it at that path, from the copy's folder.\n", p.Data[key].File)
		}
	}
	_, err = io.WriteString(stdout, text)
	return err
}
