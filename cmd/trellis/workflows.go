package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func workflowsCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     "workflows",
		Short:   "List a server's workflows",
		Example: `  trellis workflows --server https://trellis.example.com`,
		Args:    cli.Args(),
	}, func(cmd *cobra.Command, server *client.Client, _ []string) error {
		list, err := cli.Collect(client.Page{}, func(page client.Page) (client.List[client.Workflow], error) {
			return server.Workflows(cmd.Context(), page)
		})
		if err != nil {
			return err
		}
		return cli.PrintList(cmd, list, display.Workflows)
	})
}
