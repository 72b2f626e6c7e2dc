package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func workflowsCommand() *cobra.Command {
	cmd := cli.Listing(&cobra.Command{
		Use:     "workflows",
		Short:   "List, disable, enable and delete a server's workflows",
		Example: `  trellis workflows --server https://trellis.example.com`,
	}, (*client.Client).Workflows, display.Workflows)
	cmd.AddCommand(cli.Deleting(&cobra.Command{
		Use:     "delete KEY",
		Short:   "Delete a workflow that has no unfinished executions; the finished ones stay",
		Example: `  trellis workflows delete refund`,
		Args:    cli.Args("KEY"),
	}, (*client.Client).DeleteWorkflow))
	cmd.AddCommand(
		switchCommand("disable", "Stop a workflow's triggers; it can still be started and called", (*client.Client).DisableWorkflow),
		switchCommand("enable", "Let a workflow's triggers start it again", (*client.Client).EnableWorkflow),
	)
	return cmd
}

func switchCommand(verb, short string, turn func(*client.Client, context.Context, string) (client.Workflow, error)) *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     verb + " KEY",
		Short:   short,
		Example: "  trellis workflows " + verb + " nightly",
		Args:    cli.Args("KEY"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		workflow, err := turn(server, cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return cli.Say(cmd, workflow, "%sd %s", verb, workflow.Key)
	})
}
