package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/plugins/scaffold"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func pluginCommand() *cobra.Command {
	cmd := pluginListCommand("plugin", "List a server's plugins, or begin a new one")
	cmd.AddCommand(pluginListCommand("list", "Show the health of a server's plugins"), pluginNewCommand())
	return cmd
}

func pluginListCommand(use, short string) *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     use,
		Short:   short,
		Example: `  trellis plugin list`,
		Args:    cli.Args(),
	}, func(cmd *cobra.Command, server *client.Client, _ []string) error {
		list, err := server.Plugins(cmd.Context())
		if err != nil {
			return err
		}
		return cli.PrintList(cmd, list, display.Plugins)
	})
}

func pluginNewCommand() *cobra.Command {
	var checkout string
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a Go module for a new plugin",
		Long: `Write a Go module for a new plugin in the folder NAME, with a test and a workflow.

It takes the SDK from this program's version if that is published, and otherwise
from the checkout in which this program was built.`,
		Example: `  trellis plugin new send-invoice
  trellis plugin new send-invoice --trellis ~/src/trellis`,
		Args: cli.Args("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := scaffold.FindSource(checkout)
			if err != nil {
				return err
			}
			plugin, err := scaffold.Write(args[0], source)
			if err == nil {
				err = plugin.Resolve(cmd.Context())
			}
			if err != nil {
				return err
			}
			return cli.Print(cmd, plugin, func(w io.Writer, plugin scaffold.Plugin) error {
				_, err := io.WriteString(w, "wrote "+display.Text(plugin.Dir)+", with the node type "+plugin.Type+`; in that folder, try:
  go test
  go build -o plugins/ .
  trellis run workflow.yaml --plugins plugins
`)
				return err
			})
		},
	}
	cmd.Flags().StringVar(&checkout, "trellis", "", "take the SDK from the checkout of Trellis in this `folder`")
	return cmd
}

// pluginsFlag adds --plugins to a command that opens an engine.
func pluginsFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "plugins", "", "a `folder` of plugins, whose node types workflows may use")
	cli.FromEnvironment(cmd.Flags().Lookup("plugins"))
}
