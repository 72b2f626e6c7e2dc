package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/cli"
)

func keyCommand() *cobra.Command {
	rotate := cli.Local(&cobra.Command{
		Use:   "rotate",
		Short: "Replace the key, also while servers run",
		Long: `Replace the key that protects stored secrets. Running servers go on working,
and secrets and callback URLs stay valid.

The key in the data folder is replaced by a random one. For a key that is in
TRELLIS_KEY, set TRELLIS_NEW_KEY to the new one.`,
		Example: `  trellis key rotate
  TRELLIS_KEY=... TRELLIS_NEW_KEY=... trellis key rotate --db postgres://localhost/trellis`,
		Args: cli.Args(),
	}, func(cmd *cobra.Command, config engine.Config, _ []string) error {
		if err := engine.RotateKey(cmd.Context(), config, os.Getenv("TRELLIS_NEW_KEY")); err != nil {
			return err
		}
		next := "the new one is in the data folder"
		if config.Key != "" {
			next = "give every server the new one as TRELLIS_KEY before it next starts"
		}
		return cli.Say(cmd, map[string]bool{"rotated": true}, "rotated the key; %s", next)
	})
	cmd := &cobra.Command{
		Use:     "key",
		Short:   "Rotate the key that protects stored secrets",
		Example: `  trellis key rotate`,
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(rotate)
	return cmd
}
