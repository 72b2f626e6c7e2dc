package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func executionsCommand() *cobra.Command {
	cmd := executionsListCommand("executions", "List, show and control a server's executions")
	cmd.AddCommand(executionsListCommand("list", "List executions, the newest first"), executionsGetCommand())
	cmd.AddCommand(controlCommands()...)
	return cmd
}

func executionsListCommand(use, short string) *cobra.Command {
	var filter client.ExecutionFilter
	var limit uint32
	cmd := cli.Remote(&cobra.Command{
		Use:     use,
		Short:   short,
		Example: `  trellis executions --workflow refund --status failed,timedout --since 2h`,
		Args:    cli.Args(),
	}, func(cmd *cobra.Command, server *client.Client, _ []string) error {
		list, err := cli.Collect(client.Page{Limit: int(limit), Cursor: filter.Cursor}, func(page client.Page) (client.List[client.Execution], error) {
			filter.Page = page
			return server.Executions(cmd.Context(), filter)
		})
		if err != nil {
			return err
		}
		return cli.PrintList(cmd, list, display.Executions)
	})
	flags := cmd.Flags()
	cli.FilterFlags(flags, &filter)
	flags.Uint32Var(&limit, "limit", 50, "the greatest `number` to list; 0 lists all")
	flags.StringVar((*string)(&filter.Cursor), "cursor", "", "go on from the `next` of an earlier --json list")
	return cmd
}

func executionsGetCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     "get ID",
		Short:   "Show an execution and its jobs",
		Example: `  trellis executions get order-17`,
		Args:    cli.Args("ID"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		return cli.ShowExecution(cmd, server, args[0])
	})
}
