package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/internal/cli/server"
)

func runCommand() *cobra.Command {
	var options cli.RunOptions
	var input string
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a workflow file, with no server",
		Long: `Run a workflow file in memory, and print the execution as JSON. The exit status
is 0 only if it completed. Ctrl-C cancels it.`,
		Example: `  trellis run examples/hello.yaml --input '{"name": "Ada"}'
  trellis run examples/refund.yaml --input @order.json --env PAYMENTS=http://127.0.0.1:8080 --jobs`,
		Args: cli.Args("FILE"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			server.KeepHeapFloor()
			if options.Input, err = cli.ReadInput(cmd, input); err != nil {
				return err
			}
			return cli.Run(cmd, args[0], options)
		},
	}
	flags := cmd.Flags()
	cli.InputFlag(flags, &input)
	cli.PairsFlag(flags, &options.Env, "env", "set env.NAME to a text, as `NAME=VALUE`")
	cli.PairsFlag(flags, &options.Sources, "source", "add a data source, as `NAME=URL`")
	flags.StringArrayVar(&options.With, "with", nil, "a workflow `file`, or a folder of them, that subflow nodes may call; may be repeated")
	cli.MailFlags(flags, &options.SMTP, &options.MailFrom)
	cli.AllowHostsFlag(flags, &options.AllowHosts)
	pluginsFlag(cmd, &options.Plugins)
	flags.BoolVar(&options.Jobs, "jobs", false, "print the jobs too")
	return cmd
}
