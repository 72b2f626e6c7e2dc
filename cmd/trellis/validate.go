package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func validateCommand() *cobra.Command {
	var plugins string
	cmd := &cobra.Command{
		Use:     "validate FILE...",
		Short:   "Report every problem in workflow files or folders",
		Example: `  trellis validate refund.yaml workflows/`,
		Args:    cli.Args("FILE..."),
		RunE:    func(cmd *cobra.Command, paths []string) error { return cli.Validate(cmd, paths, plugins) },
	}
	pluginsFlag(cmd, &plugins)
	return cmd
}
