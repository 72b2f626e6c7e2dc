package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func testCommand() *cobra.Command {
	var options cli.TestOptions
	cmd := &cobra.Command{
		Use:     "test FILE...",
		Short:   "Run the cases in .test.yaml files or folders, with no server",
		Example: `  trellis test examples/refund.test.yaml`,
		Args:    cli.Args("FILE..."),
		RunE:    func(cmd *cobra.Command, paths []string) error { return cli.Test(cmd, paths, options) },
	}
	cli.AllowHostsFlag(cmd.Flags(), &options.Engine.AllowHosts)
	pluginsFlag(cmd, &options.Engine.Plugins)
	return cmd
}
