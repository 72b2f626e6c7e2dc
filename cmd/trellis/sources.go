package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func sourcesCommand() *cobra.Command {
	cmd := sourcesListCommand("sources", "List, set and delete the databases that workflows read and write")
	cmd.AddCommand(sourcesListCommand("list", "List the sources"), sourcesSetCommand(), sourcesDeleteCommand(), sourcesTablesCommand(), sourcesColumnsCommand())
	return cmd
}

func sourcesListCommand(use, short string) *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     use,
		Short:   short,
		Example: `  trellis sources list`,
		Args:    cli.Args(),
	}, func(cmd *cobra.Command, server *client.Client, _ []string) error {
		list, err := server.Sources(cmd.Context())
		if err != nil {
			return err
		}
		return cli.PrintList(cmd, list, display.Sources)
	})
}

func sourcesSetCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:   "set NAME [URL]",
		Short: "Connect to a database, and store its address",
		Long: `Connect to a database, and store its address. Without URL it is read from standard
input, which keeps a password out of the shell's history. A SQLite path is the server's.`,
		Example: `  trellis sources set shop < address.txt
  trellis sources set shop sqlite:///var/lib/shop/shop.db`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return cli.Args("NAME", "URL")(cmd, args)
			}
			return cli.Args("NAME")(cmd, args)
		},
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		if len(args) == 1 {
			url, err := cli.ReadSecret(cmd, args[0])
			if err != nil {
				return err
			}
			args = append(args, url)
		}
		source, err := server.SetSource(cmd.Context(), args[0], args[1])
		if err != nil {
			return err
		}
		if source.Warning != "" {
			cmd.PrintErrln("Warning:", display.Text(source.Warning))
		}
		return cli.Say(cmd, source, "set %s", source.Name)
	})
}

func sourcesDeleteCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     "delete NAME",
		Short:   "Delete a source, and leave its data as it is",
		Example: `  trellis sources delete shop`,
		Args:    cli.Args("NAME"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		if err := server.DeleteSource(cmd.Context(), args[0]); err != nil {
			return err
		}
		return cli.Say(cmd, map[string]string{"deleted": args[0]}, "deleted %s", args[0])
	})
}

func sourcesTablesCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     "tables NAME",
		Short:   "List a source's tables and views",
		Example: `  trellis sources tables shop`,
		Args:    cli.Args("NAME"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		list, err := server.Tables(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return cli.PrintList(cmd, list, display.Tables)
	})
}

func sourcesColumnsCommand() *cobra.Command {
	return cli.Remote(&cobra.Command{
		Use:     "columns NAME TABLE",
		Short:   "List a table's columns",
		Example: `  trellis sources columns shop orders`,
		Args:    cli.Args("NAME", "TABLE"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) error {
		table, err := server.Table(cmd.Context(), args[0], args[1])
		if err != nil {
			return err
		}
		return cli.Print(cmd, table, display.Columns)
	})
}
