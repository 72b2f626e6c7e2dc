package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/variables"
)

func controlCommands() []*cobra.Command {
	return []*cobra.Command{
		controlCommand("pause", "Keep an execution from beginning any more nodes", (*client.Client).Pause),
		controlCommand("continue", "Let a paused execution go on", (*client.Client).Continue),
		cancelCommand(), retryCommand(), signalCommand(), updateCommand(), executionsDeleteCommand(),
	}
}

func controlCommand(name, short string, apply func(*client.Client, context.Context, string) (client.Execution, error)) *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     name + " ID",
		Short:   short,
		Example: "  trellis executions " + name + " order-17",
		Args:    cli.Args("ID"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		execution, err := apply(server, cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return cli.Print(cmd, execution, display.Execution)
	})
}

func cancelCommand() *cobra.Command {
	var filter client.ExecutionFilter
	var dryRun bool
	cmd := cli.Remote(&cobra.Command{
		Use:   "cancel [ID]",
		Short: "Cancel an execution, or all that a filter chooses",
		Example: `  trellis executions cancel order-17
  trellis executions cancel --workflow refund --since 10m --dry-run`,
		Args: cli.IDOrFilter,
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		switch {
		case len(args) == 0:
			return cli.Batches(cmd, filter, func(page client.ExecutionFilter) (client.List[client.BatchResult], error) {
				return server.CancelAll(cmd.Context(), page, dryRun)
			})
		case dryRun:
			return errors.New("--dry-run goes with a filter; nothing was cancelled")
		}
		execution, err := server.Cancel(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return cli.Print(cmd, execution, display.Execution)
	})
	cli.FilterFlags(cmd.Flags(), &filter)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list what the filter would cancel, and change nothing")
	return cmd
}

func retryCommand() *cobra.Command {
	var filter client.ExecutionFilter
	var request client.RetryRequest
	var dryRun, wait bool
	cmd := cli.Remote(&cobra.Command{
		Use:   "retry [ID]",
		Short: "Run a finished execution again from where it stopped, or all that a filter chooses",
		Example: `  trellis executions retry order-17 --version current --wait
  trellis executions retry --workflow refund --since 2h --dry-run`,
		Args: cli.IDOrFilter,
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		switch {
		case len(args) == 0 && wait:
			return errors.New("--wait goes with an ID; nothing was retried")
		case len(args) == 0:
			return cli.Batches(cmd, filter, func(page client.ExecutionFilter) (client.List[client.BatchResult], error) {
				return server.RetryAll(cmd.Context(), page, request, dryRun)
			})
		case dryRun:
			plan, err := server.PreviewRetry(cmd.Context(), args[0], request)
			if err != nil {
				return err
			}
			return cli.Print(cmd, plan, display.RetryPlan)
		}
		return cli.Follow(cmd, server, wait, func() (client.Execution, error) { return server.Retry(cmd.Context(), args[0], request, 0) })
	})
	flags := cmd.Flags()
	cli.FilterFlags(flags, &filter)
	flags.StringVar(&request.From, "from", "", "a `node` that runs again, with all after it, even if it resolved")
	flags.StringVar(&request.Version, "version", client.VersionSame, "run on the `same` version of the workflow, or the current one")
	flags.BoolVar(&dryRun, "dry-run", false, "say what would run again, and change nothing")
	flags.BoolVar(&wait, "wait", false, "wait until it has finished, and exit with 0 only if it completed")
	return cmd
}

func signalCommand() *cobra.Command {
	var signal client.Signal
	cmd := cli.Remote(&cobra.Command{
		Use:     "signal ID NAME",
		Short:   "Send a signal to an execution",
		Example: `  trellis executions signal order-17 shipped --value '{"parcel": "A1"}'`,
		Args:    cli.Args("ID", "NAME"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		signal.Name = args[1]
		execution, err := server.Signal(cmd.Context(), args[0], signal)
		if err != nil {
			return err
		}
		return cli.Print(cmd, execution, display.Execution)
	})
	cmd.Flags().Func("value", "the signal's value, as `JSON`; null by default", func(text string) (err error) {
		signal.Value, err = variables.Decode([]byte(text))
		return err
	})
	cmd.Flags().StringVar(&signal.ID, "id", "", "the signal's `id`; the same one again is ignored")
	return cmd
}

func updateCommand() *cobra.Command {
	var request client.UpdateRequest
	cmd := controlCommand("update", "Change an unfinished execution's tags or deadline",
		func(server *client.Client, ctx context.Context, id string) (client.Execution, error) {
			return server.Update(ctx, id, request)
		})
	cmd.Example += " --tag urgent=yes --timeout 2h"
	cli.PairsFlag(cmd.Flags(), &request.Tags, "tag", "a tag to set, as `NAME=VALUE`; without the value it is removed")
	cli.DeadlineFlag(cmd.Flags(), &request.TimeoutAt)
	return cmd
}

func executionsDeleteCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     "delete ID",
		Short:   "Delete a finished execution and its history",
		Example: `  trellis executions delete order-17`,
		Args:    cli.Args("ID"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		if err := server.DeleteExecution(cmd.Context(), args[0]); err != nil {
			return err
		}
		return cli.Say(cmd, map[string]string{"deleted": args[0]}, "deleted %s", args[0])
	})
}
