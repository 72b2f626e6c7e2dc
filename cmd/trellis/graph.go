package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func graphCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "graph FILE",
		Short:   "Print a workflow as a Mermaid flowchart",
		Example: `  trellis graph refund.yaml > refund.mmd`,
		Args:    cli.Args("FILE"),
		RunE:    func(cmd *cobra.Command, args []string) error { return cli.Graph(cmd, args[0]) },
	}
}
