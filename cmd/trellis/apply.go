package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func applyCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:   "apply FILE...",
		Short: "Save and publish workflow files or folders on a server",
		Long: `Save and publish workflow files on a server. A folder stands for every .yaml,
.yml and .json file under it. A file makes a new version only if it changed, and
one with problems does not stop the others.`,
		Example: `  trellis apply refund.yaml workflows/`,
		Args:    cli.Args("FILE..."),
	}, cli.Apply)
}
