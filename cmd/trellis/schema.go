package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func schemaCommand() *cobra.Command {
	var plugins string
	cmd := &cobra.Command{
		Use:     "schema",
		Short:   "Print the workflow file's JSON Schema, for completion in editors",
		Example: `  trellis schema --plugins plugins/ > ` + cli.SchemaFile,
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return cli.PrintSchema(cmd, plugins) },
	}
	pluginsFlag(cmd, &plugins)
	return cmd
}
