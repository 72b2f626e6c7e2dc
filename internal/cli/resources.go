package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/sdk/client"
)

// Listing completes a command that prints the whole of one of a server's lists.
func Listing[T any](cmd *cobra.Command, read func(*client.Client, context.Context, client.Page) (client.List[T], error), table func(io.Writer, []T) error) *cobra.Command {
	cmd.Args = Args()
	return Remote(cmd, func(cmd *cobra.Command, server *client.Client, _ []string) error {
		list, err := Collect(client.Page{}, func(page client.Page) (client.List[T], error) { return read(server, cmd.Context(), page) })
		if err != nil {
			return err
		}
		return PrintList(cmd, list, table)
	})
}

// Deleting completes a command that removes what its one argument names.
func Deleting(cmd *cobra.Command, remove func(*client.Client, context.Context, string) error) *cobra.Command {
	return Remote(cmd, func(cmd *cobra.Command, server *client.Client, args []string) error {
		if err := remove(server, cmd.Context(), args[0]); err != nil {
			return err
		}
		return Say(cmd, map[string]string{"deleted": args[0]}, "deleted %s", args[0])
	})
}

// IfGiven gives a flag's value, or nil if the command line leaves the flag out.
func IfGiven[T any](cmd *cobra.Command, flag string, value T) *T {
	if cmd.Flags().Changed(flag) {
		return &value
	}
	return nil
}
