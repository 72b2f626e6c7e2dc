package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/server"
)

func serveCommand() *cobra.Command {
	var config server.Config
	var jsonLogs bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server, until SIGINT or SIGTERM.

Two settings come from the environment alone:
  TRELLIS_TOKEN  the admin token; without it, one is made in the data folder
  TRELLIS_KEY    long random text that protects stored secrets; PostgreSQL needs
                 it, and with SQLite one is made in the data folder`,
		Example: `  trellis serve
  TRELLIS_KEY=... trellis serve --db postgres://localhost/trellis --listen :7420 --url https://trellis.example.com`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			config.Token, config.Engine.Key = os.Getenv("TRELLIS_TOKEN"), os.Getenv("TRELLIS_KEY")
			config.Engine.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			if jsonLogs {
				config.Engine.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
			}
			config.Version = version()
			server.KeepHeapFloor()
			return server.Run(cmd.Context(), config)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Engine.Database, "db", "", "a postgres:// `URL`; without it, SQLite in the data folder")
	flags.StringVar(&config.Engine.DataDir, "data", server.DefaultDataDir, "the data `folder`")
	flags.StringVar(&config.Listen, "listen", server.DefaultAddress, "the `address` to listen on")
	flags.StringVar(&config.Engine.PublicURL, "url", "", "the public `URL` in callback URLs; by default the address listened on")
	flags.Func("retain", "how `long` to keep finished executions, as 30d or completed=7d,failed=90d; by default for ever", config.Engine.Retention.Set)
	flags.BoolVar(&jsonLogs, "json", false, "write the log as JSON")
	flags.StringVar(&config.OIDC.Issuer, "oidc-issuer", "", "the `URL` of an OpenID Connect provider to sign in through")
	flags.StringVar(&config.OIDC.ClientID, "oidc-client-id", "", "this server's client `id` there")
	flags.StringVar(&config.OIDC.ClientSecret, "oidc-client-secret", "", "the client's `secret`, if it has one; best given as the variable")
	flags.StringVar((*string)(&config.OIDC.DefaultRole), "oidc-default-role", "", "the `role` of people who are not users yet; by default they are refused")
	flags.BoolVar(&config.OIDC.TrustEmail, "oidc-trust-email", false, "accept an address of which the provider does not say whether it is verified")
	cli.MailFlags(flags, &config.Engine.SMTP, &config.Engine.MailFrom)
	cli.AllowHostsFlag(flags, &config.Engine.AllowHosts)
	flags.VisitAll(cli.FromEnvironment)
	pluginsFlag(cmd, &config.Engine.Plugins)
	return cmd
}
