package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/cli"
)

func backupCommand() *cobra.Command {
	var keyFile string
	cmd := cli.Local(&cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the SQLite database, also while the server runs, and save its key",
		Long: `Copy the SQLite database as it stands at one moment, also while the server runs.

The key in the data folder is saved as FILE.key. One that is in TRELLIS_KEY is
saved only if --key-file is given. No file is ever overwritten.`,
		Example: `  trellis backup /backups/monday.db --key-file /keys/monday.key`,
		Args:    cli.Args("FILE"),
	}, func(cmd *cobra.Command, config engine.Config, args []string) error {
		if keyFile == "" && config.Key == "" {
			keyFile = args[0] + ".key"
		}
		if err := engine.Backup(cmd.Context(), config, args[0], keyFile); err != nil {
			return err
		}
		saved := map[string]string{"file": args[0], "keyFile": keyFile}
		if keyFile == "" {
			return cli.Say(cmd, saved, "saved %s; restoring it takes the key that is now in TRELLIS_KEY", args[0])
		}
		return cli.Say(cmd, saved, "saved %s, and its key as %s; keep the two apart", args[0], keyFile)
	})
	cmd.Flags().StringVar(&keyFile, "key-file", "", "the `file` to save the key in")
	return cmd
}
