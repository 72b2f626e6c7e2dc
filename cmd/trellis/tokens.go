package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func tokensCommand() *cobra.Command {
	cmd := tokensListCommand("tokens", "List, create and revoke API tokens")
	cmd.AddCommand(tokensListCommand("list", "List the tokens"), tokensCreateCommand(), tokensRevokeCommand())
	return cmd
}

func tokensListCommand(use, short string) *cobra.Command {
	return cli.Listing(&cobra.Command{Use: use, Short: short, Example: `  trellis tokens list`}, (*client.Client).Tokens, display.Tokens)
}

func tokensCreateCommand() *cobra.Command {
	var request client.CreateTokenRequest
	cmd := cli.Remote(&cobra.Command{
		Use:     "create NAME --role ROLE",
		Short:   "Make a token and print it; it is never shown again",
		Example: `  trellis tokens create shop --role operator --workflows refund --expires-in 90d`,
		Args:    cli.Args("NAME"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		request.Name = args[0]
		token, err := server.CreateToken(cmd.Context(), request)
		if err != nil {
			return err
		}
		return cli.Say(cmd, token, "%s", token.Token)
	})
	flags := cmd.Flags()
	flags.StringVar(&request.Role, "role", "", "the `role`: "+access.RoleNames)
	flags.StringSliceVar(&request.Workflows, "workflows", nil, "the `keys` of the only workflows that it may touch, separated by commas")
	flags.StringVar(&request.User, "user", "", "the `user` whose tasks it may see and decide")
	flags.StringVar(&request.ExpiresIn, "expires-in", "", "how `long` it lasts, as 12h or 90d; by default until it is revoked")
	return cmd
}

func tokensRevokeCommand() *cobra.Command {
	return cli.Deleting(&cobra.Command{
		Use:     "revoke ID",
		Short:   "Revoke a token, by the id that the list shows",
		Example: `  trellis tokens revoke 0194d3a2-7c1e-7b55-9d0a-3f6c2e8b1a47`,
		Args:    cli.Args("ID"),
	}, (*client.Client).RevokeToken)
}
