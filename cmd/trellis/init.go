package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a starter workflow, and a schema for your editor",
		Example: `  trellis init
  trellis init flows/discount.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return cli.Init(cmd, append(args, "starter.yaml")[0]) },
	}
}
