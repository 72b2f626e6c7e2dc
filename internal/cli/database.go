package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/cli/server"
)

// Local completes a command that works on a server's database: it adds the flags
// by which serve finds that, and runs the action with what they say.
func Local(cmd *cobra.Command, action func(cmd *cobra.Command, config engine.Config, args []string) error) *cobra.Command {
	var config engine.Config
	flags := cmd.Flags()
	flags.StringVar(&config.Database, "db", "", "the server's postgres:// `URL`, if it has one")
	flags.StringVar(&config.DataDir, "data", server.DefaultDataDir, "the server's data `folder`")
	flags.VisitAll(FromEnvironment)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config.Key = os.Getenv("TRELLIS_KEY")
		return action(cmd, config, args)
	}
	return cmd
}
