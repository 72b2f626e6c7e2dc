package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli/server"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// Remote completes a command that talks to a server: it adds the flags that
// find one, and runs the action with a client for it.
func Remote(cmd *cobra.Command, action func(cmd *cobra.Command, server *client.Client, args []string) error) *cobra.Command {
	flags := cmd.Flags()
	address := flags.String("server", "http://"+server.DefaultAddress, "the server's `URL`")
	dataDir := flags.String("data", server.DefaultDataDir, "a local server's data `folder`, for its token if TRELLIS_TOKEN is not set")
	FromEnvironment(flags.Lookup("server"))
	FromEnvironment(flags.Lookup("data"))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		base, err := url.Parse(*address)
		if err != nil || !server.IsBaseURL(*address) {
			return fmt.Errorf("--server must be an http or https URL with no user, query or fragment, such as http://%s", server.DefaultAddress)
		}
		token, source, err := findToken(base.Hostname(), *dataDir)
		if err != nil {
			return err
		}
		err = action(cmd, client.New(*address, token), args)
		if refusal, ok := errors.AsType[*client.Problem](err); ok && refusal.Status == http.StatusUnauthorized {
			return fmt.Errorf("%s does not accept the token in %s", *address, source)
		}
		return explainUnanswered(*address, err)
	}
	return cmd
}

// findToken falls back on a local server's file, whose token must not leave the machine.
func findToken(host, dataDir string) (token, source string, err error) {
	if token = os.Getenv("TRELLIS_TOKEN"); token != "" {
		return token, "TRELLIS_TOKEN", nil
	}
	if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
		return "", "", fmt.Errorf("set TRELLIS_TOKEN to the token of the server at %s", host)
	}
	path := filepath.Join(dataDir, server.TokenFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return "", "", fmt.Errorf("no token (%w); start trellis serve, name its folder with --data, or set TRELLIS_TOKEN", err)
	}
	return strings.TrimSpace(string(content)), path, nil
}

// explainUnanswered rewords the error of a call that got no reply.
func explainUnanswered(address string, err error) error {
	failed, ok := errors.AsType[*url.Error](err)
	if !ok {
		return err
	}
	cause := fmt.Sprintf("no answer from the server at %s: %v", address, failed.Err)
	if errors.Is(err, context.Canceled) {
		cause = errInterrupted.Error()
	}
	return errors.New(strings.Replace(err.Error(), failed.Error(), cause, 1))
}
