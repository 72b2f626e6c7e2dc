package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/variables"
)

func envCommand() *cobra.Command {
	cmd := envListCommand("env", "List, set and delete the variables that workflows read as env.NAME")
	cmd.AddCommand(envListCommand("list", "List the variables"), envSetCommand(), envDeleteCommand())
	return cmd
}

func envListCommand(use, short string) *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     use,
		Short:   short,
		Example: `  trellis env list`,
		Args:    cli.Args(),
	}, func(cmd *cobra.Command, server *client.Client, _ []string) error {
		list, err := server.Env(cmd.Context())
		if err != nil {
			return err
		}
		return cli.PrintList(cmd, list, display.Variables)
	})
}

func envSetCommand() *cobra.Command {
	var secret, parse bool
	cmd := cli.Remote(&cobra.Command{
		Use:   "set NAME {VALUE | --secret}",
		Short: "Store a variable or a secret",
		Example: `  trellis env set PAYMENTS https://payments.example.com
  trellis env set LIMIT 100 --parse
  trellis env set PAYMENTS_TOKEN --secret < token.txt`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case !secret:
				return cli.Args("NAME", "VALUE")(cmd, args)
			case parse || len(args) > 1:
				return errors.New("a secret is text, read from standard input so that it stays out of the shell's history")
			}
			return cli.Args("NAME")(cmd, args)
		},
	}, func(cmd *cobra.Command, server *client.Client, args []string) (err error) {
		var value any
		switch {
		case secret:
			value, err = cli.ReadSecret(cmd, args[0])
		case parse:
			value, err = variables.Decode([]byte(args[1]))
		default:
			value = args[1]
		}
		if err != nil {
			return err
		}
		variable, err := server.SetEnv(cmd.Context(), args[0], value, secret)
		if err != nil {
			return err
		}
		return cli.Say(cmd, variable, "set %s", variable.Name)
	})
	cmd.Flags().BoolVar(&secret, "secret", false, "read the value from standard input; it is encrypted, masked and never given back")
	cmd.Flags().BoolVar(&parse, "parse", false, "read VALUE as JSON, not as text")
	return cmd
}

func envDeleteCommand() *cobra.Command {
	return cli.Deleting(&cobra.Command{
		Use:     "delete NAME",
		Short:   "Delete a variable",
		Example: `  trellis env delete PAYMENTS`,
		Args:    cli.Args("NAME"),
	}, (*client.Client).DeleteEnv)
}
