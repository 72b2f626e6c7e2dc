package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "validate FILE...",
		Short:   "Report every problem in workflow files or folders",
		Example: `  trellis validate refund.yaml workflows/`,
		Args:    cli.Args("FILE..."),
		RunE:    cli.Validate,
	}
}
