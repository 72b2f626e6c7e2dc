package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/variables"
)

func tasksCommand() *cobra.Command {
	cmd := tasksListCommand("tasks", "List, read and decide the tasks of the user that the token acts for")
	cmd.AddCommand(
		tasksListCommand("list", "List tasks, the newest first"),
		taskCountsCommand(), taskShowCommand(), taskDecideCommand(), taskDelegateCommand(), taskReadCommand(),
	)
	return cmd
}

func tasksListCommand(use, short string) *cobra.Command {
	var filter client.TaskFilter
	var execution string
	var limit int
	cmd := cli.Remote(&cobra.Command{
		Use:   use,
		Short: short,
		Example: `  trellis tasks list --status open
  trellis tasks list --execution expense-17`,
		Args: cli.Args(),
	}, func(cmd *cobra.Command, server *client.Client, _ []string) error {
		list, err := cli.Collect(client.Page{Limit: limit}, func(page client.Page) (client.List[client.Task], error) {
			if execution != "" {
				return server.ExecutionTasks(cmd.Context(), execution, page)
			}
			return server.Tasks(cmd.Context(), filter, page)
		})
		if err != nil {
			return err
		}
		return cli.PrintList(cmd, list, display.Tasks)
	})
	flags := cmd.Flags()
	flags.StringVar(&filter.Status, "status", "", "only those with this `status`: open, decided, delegated, withdrawn, expired or informed")
	flags.StringVar(&filter.Kind, "kind", "", "only those of this `kind`: manual, approval, cc or notification")
	flags.StringVar(&execution, "execution", "", "list everyone's tasks in the execution with this `id` instead")
	flags.IntVar(&limit, "limit", 50, "the most to list, or 0 for all")
	cmd.MarkFlagsMutuallyExclusive("execution", "status")
	cmd.MarkFlagsMutuallyExclusive("execution", "kind")
	return cmd
}

func taskCountsCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     "counts",
		Short:   "Count the tasks that want attention",
		Example: `  trellis tasks counts`,
		Args:    cli.Args(),
	}, func(cmd *cobra.Command, server *client.Client, _ []string) error {
		counts, err := server.TaskCounts(cmd.Context())
		if err != nil {
			return err
		}
		return cli.Say(cmd, counts, "%d open, %d unread", counts.Open, counts.Unread)
	})
}

// taskCommand completes a command that prints one task.
func taskCommand(cmd *cobra.Command, call func(*cobra.Command, *client.Client, []string) (client.Task, error)) *cobra.Command {
	return cli.Remote(cmd, func(cmd *cobra.Command, server *client.Client, args []string) error {
		task, err := call(cmd, server, args)
		if err != nil {
			return err
		}
		return cli.Print(cmd, task, display.Task)
	})
}

func taskShowCommand() *cobra.Command {
	return taskCommand(&cobra.Command{
		Use:     "show ID",
		Short:   "Show a task with its data, form and actions",
		Example: `  trellis tasks show "$TASK"`,
		Args:    cli.Args("ID"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) (client.Task, error) {
		return server.Task(cmd.Context(), args[0])
	})
}

func taskDecideCommand() *cobra.Command {
	var request client.DecideRequest
	cmd := taskCommand(&cobra.Command{
		Use:   "decide ID ACTION",
		Short: "Take one of a task's actions",
		Example: `  trellis tasks decide "$TASK" approve --comment "Within budget"
  trellis tasks decide "$TASK" submit --values '{"parcel": "A1"}'`,
		Args: cli.Args("ID", "ACTION"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) (client.Task, error) {
		request.Action = args[1]
		return server.Decide(cmd.Context(), args[0], request)
	})
	cmd.Flags().Func("values", "the form's fields, as a `JSON` object; by default those that it holds at first", func(text string) error {
		value, err := variables.Decode([]byte(text))
		if err != nil {
			return err
		}
		return variables.Convert(value, &request.Values)
	})
	cmd.Flags().StringVar(&request.Comment, "comment", "", "a `text` for the record")
	return cmd
}

func taskDelegateCommand() *cobra.Command {
	var request client.DelegateRequest
	cmd := taskCommand(&cobra.Command{
		Use:     "delegate ID USER",
		Short:   "Hand a task to another user",
		Example: `  trellis tasks delegate "$TASK" deputy@example.com`,
		Args:    cli.Args("ID", "USER"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) (client.Task, error) {
		request.To = args[1]
		return server.Delegate(cmd.Context(), args[0], request)
	})
	cmd.Flags().StringVar(&request.Comment, "comment", "", "a `text` for the record")
	return cmd
}

func taskReadCommand() *cobra.Command {
	var unread bool
	cmd := taskCommand(&cobra.Command{
		Use:     "read ID",
		Short:   "Show a task, and mark it as read",
		Example: `  trellis tasks read "$TASK"`,
		Args:    cli.Args("ID"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) (client.Task, error) {
		return server.MarkTaskRead(cmd.Context(), args[0], !unread)
	})
	cmd.Flags().BoolVar(&unread, "unread", false, "mark it as unread instead")
	return cmd
}
