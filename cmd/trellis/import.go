package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func importCommand() *cobra.Command {
	const example = `  trellis import nocobase export.json > order.yaml`
	cmd := &cobra.Command{
		Use:     "import",
		Short:   "Translate another system's workflow into a workflow file",
		Example: example,
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "nocobase FILE",
		Short:   "Print a NocoBase workflow as a workflow file, and warn of what will differ",
		Example: example,
		Args:    cli.Args("FILE"),
		RunE:    func(cmd *cobra.Command, args []string) error { return cli.ImportNocoBase(cmd, args[0]) },
	})
	return cmd
}
