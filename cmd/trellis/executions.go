package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func executionsCommand() *cobra.Command {
	cmd := executionsListCommand("executions", "List, show and cancel a server's executions")
	cmd.AddCommand(executionsListCommand("list", "List executions, the newest first"), executionsGetCommand(), executionsCancelCommand())
	return cmd
}

func executionsListCommand(use, short string) *cobra.Command {
	var filter client.ExecutionFilter
	var statuses []string
	var limit uint32
	cmd := cli.Remote(&cobra.Command{
		Use:     use,
		Short:   short,
		Example: `  trellis executions --workflow refund --status failed,timedout --since 2h`,
		Args:    cli.Args(),
	}, func(cmd *cobra.Command, server *client.Client, _ []string) error {
		for _, status := range statuses {
			filter.Statuses = append(filter.Statuses, jobs.ExecutionStatus(status))
		}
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
	flags.StringVar(&filter.Workflow, "workflow", "", "only those of the workflow with this `key`")
	flags.StringSliceVar(&statuses, "status", nil, "only those with one of these `statuses`")
	cli.PairsFlag(flags, &filter.Tags, "tag", "only those with the tag `NAME=VALUE`")
	cli.TimeFlag(flags, &filter.Since, "since", "only those started from this `time` on: 2h, 2030-01-31 or 2030-01-31T09:00:00Z")
	cli.TimeFlag(flags, &filter.Until, "until", "only those started before this `time`")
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

func executionsCancelCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     "cancel ID",
		Short:   "Cancel an execution",
		Example: `  trellis executions cancel order-17`,
		Args:    cli.Args("ID"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		execution, err := server.Cancel(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return cli.Print(cmd, execution, display.Execution)
	})
}
