// Trellis is a self-hosted workflow engine. This is its server and its command
// line; docs/cli.md is the manual.
package main

import (
	"os"
	_ "time/tzdata" // time zones must work on a machine that has none installed

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
)

func main() {
	os.Exit(cli.Execute(cli.UntilSignal(), rootCommand()))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "trellis",
		Short:   "Trellis is a self-hosted workflow engine",
		Version: version(),
		Example: `  trellis run examples/hello.yaml
  trellis serve &
  trellis apply examples/hello.yaml
  trellis start hello --input '{"name": "Ada"}' --wait`,
	}
	root.AddCommand(
		initCommand(), schemaCommand(), graphCommand(),
		runCommand(), validateCommand(), testCommand(), serveCommand(), applyCommand(), startCommand(),
		importCommand(), backupCommand(), keyCommand(),
		usersCommand(), tokensCommand(),
		executionsCommand(), workflowsCommand(), tasksCommand(), envCommand(), sourcesCommand(), pluginCommand(), versionCommand(),
	)
	return root
}
