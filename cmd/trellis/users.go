package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func usersCommand() *cobra.Command {
	cmd := usersListCommand("users", "List, add, change and delete the people who can sign in")
	cmd.AddCommand(usersListCommand("list", "List the users"), usersAddCommand(), usersSetCommand(), usersDeleteCommand())
	return cmd
}

func usersListCommand(use, short string) *cobra.Command {
	return cli.Listing(&cobra.Command{Use: use, Short: short, Example: `  trellis users list`}, (*client.Client).Users, display.Users)
}

func usersAddCommand() *cobra.Command {
	var request client.CreateUserRequest
	var password bool
	cmd := cli.Remote(&cobra.Command{
		Use:     "add EMAIL --role ROLE",
		Short:   "Add a user",
		Example: `  trellis users add ada@example.com --role admin --name Ada --password`,
		Args:    cli.Args("EMAIL"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) (err error) {
		if request.Email = args[0]; password {
			if request.Password, err = cli.ReadSecret(cmd, "the password"); err != nil {
				return err
			}
		}
		user, err := server.CreateUser(cmd.Context(), request)
		if err != nil {
			return err
		}
		return cli.Say(cmd, user, "added %s as %s", user.Email, user.Role)
	})
	userFlags(cmd, &request.Name, &request.Role, &request.Groups, &password)
	return cmd
}

func usersSetCommand() *cobra.Command {
	var name, email, role string
	var groups []string
	var password, noPassword, disabled bool
	cmd := cli.Remote(&cobra.Command{
		Use:   "set USER",
		Short: "Change a user, named by email address or id",
		Example: `  trellis users set ada@example.com --password
  trellis users set ada@example.com --role editor --groups finance,leads
  trellis users set ada@example.com --disabled`,
		Args: cli.Args("USER"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		request := client.UpdateUserRequest{
			Name: cli.IfGiven(cmd, "name", name), Email: cli.IfGiven(cmd, "email", email), Role: cli.IfGiven(cmd, "role", role),
			Groups: cli.IfGiven(cmd, "groups", groups), Disabled: cli.IfGiven(cmd, "disabled", disabled),
		}
		if noPassword {
			request.Password = new("")
		} else if password {
			secret, err := cli.ReadSecret(cmd, "the password")
			if err != nil {
				return err
			}
			request.Password = &secret
		}
		if request == (client.UpdateUserRequest{}) {
			return errors.New("name what to change; --help lists the flags")
		}
		user, err := server.UpdateUser(cmd.Context(), args[0], request)
		if err != nil {
			return err
		}
		return cli.Say(cmd, user, "changed %s", user.Email)
	})
	userFlags(cmd, &name, &role, &groups, &password)
	cmd.Flags().StringVar(&email, "email", "", "a new email `address`")
	cmd.Flags().BoolVar(&disabled, "disabled", false, "shut the user and their tokens out; --disabled=false lets them in again")
	cmd.Flags().BoolVar(&noPassword, "no-password", false, "remove the password")
	cmd.MarkFlagsMutuallyExclusive("password", "no-password")
	return cmd
}

func userFlags(cmd *cobra.Command, name, role *string, groups *[]string, password *bool) {
	flags := cmd.Flags()
	flags.StringVar(name, "name", "", "the `name` to show")
	flags.StringVar(role, "role", "", "the `role`: "+access.RoleNames)
	flags.StringSliceVar(groups, "groups", nil, "the `groups` that the user is in, separated by commas")
	flags.BoolVar(password, "password", false, "read a password from standard input")
}

func usersDeleteCommand() *cobra.Command {
	return cli.Deleting(&cobra.Command{
		Use:     "delete USER",
		Short:   "Delete a user, with their sessions and tokens",
		Example: `  trellis users delete ada@example.com`,
		Args:    cli.Args("USER"),
	}, (*client.Client).DeleteUser)
}
