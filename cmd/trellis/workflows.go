package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func workflowsCommand() *cobra.Command {
	cmd := cli.Listing(&cobra.Command{
		Use:     "workflows",
		Short:   "List and delete a server's workflows",
		Example: `  trellis workflows --server https://trellis.example.com`,
	}, (*client.Client).Workflows, display.Workflows)
	cmd.AddCommand(cli.Deleting(&cobra.Command{
		Use:     "delete KEY",
		Short:   "Delete a workflow that has no unfinished executions; the finished ones stay",
		Example: `  trellis workflows delete refund`,
		Args:    cli.Args("KEY"),
	}, (*client.Client).DeleteWorkflow))
	return cmd
}
