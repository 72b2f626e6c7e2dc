package main

import (
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func startCommand() *cobra.Command {
	var request client.StartRequest
	var webhook client.Webhook
	var input string
	var wait bool
	cmd := cli.Remote(&cobra.Command{
		Use:     "start KEY",
		Short:   "Start a workflow on a server",
		Example: `  trellis start refund --input '{"price": 60, "qty": 2}' --id order-17 --tag shop=north --wait`,
		Args:    cli.Args("KEY"),
	}, func(cmd *cobra.Command, server *client.Client, args []string) (err error) {
		if request.Input, err = cli.ReadInput(cmd, input); err != nil {
			return err
		}
		if cmd.Flags().Changed("webhook") {
			request.Webhook = &webhook
		}
		return cli.Start(cmd, server, args[0], request, wait)
	})
	flags := cmd.Flags()
	cli.InputFlag(flags, &input)
	cli.IDFlag(flags, &request.ID)
	cli.PairsFlag(flags, &request.Tags, "tag", "a tag to find it by, as `NAME=VALUE`")
	cli.DeadlineFlag(flags, &request.TimeoutAt)
	flags.StringVar(&request.Conversation, "conversation", "", "any `id` of yours, under which its notices can be read")
	flags.StringVar(&webhook.URL, "webhook", "", "the `URL` to send its requests, notifications and final callback to")
	flags.StringVar(&webhook.Secret, "webhook-secret", "", "the `secret` to sign them with, instead of the workflow's")
	cli.FromEnvironment(flags.Lookup("webhook-secret"))
	flags.BoolVar(&wait, "wait", false, "wait until it has finished, and exit with 0 only if it completed")
	return cmd
}
