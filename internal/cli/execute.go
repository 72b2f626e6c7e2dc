// Package cli holds what the commands of cmd/trellis do, apart from serving:
// reading flags and files, running a workflow, calling a server, and telling of failure.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/internal/cli/display"
)

// The exit statuses, besides 0.
const (
	exitFailure = 1
	exitUsage   = 2
)

// UntilSignal gives a context that SIGINT or SIGTERM ends. A second signal ends the process.
func UntilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(exitFailure)
	}()
	return ctx
}

// Execute runs the command line, and gives the exit status.
func Execute(ctx context.Context, root *cobra.Command) int {
	understood := false
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().Bool(jsonFlag, false, "print JSON")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		understood = true
		return readEnvironment(cmd.Flags())
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	root.PrintErrln("trellis:", oneLine(err.Error()))
	if understood {
		return exitFailure
	}
	root.PrintErrf("Usage: %s\nSee '%s --help'.\n", cmd.UseLine(), cmd.CommandPath())
	return exitUsage
}

func oneLine(message string) string {
	var joined strings.Builder
	separator := ""
	for line := range strings.Lines(message) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		joined.WriteString(separator + line)
		if separator = "; "; strings.HasSuffix(line, ":") || strings.HasSuffix(line, "?") {
			separator = " "
		}
	}
	return display.Text(joined.String())
}

// Args wants one argument for each name, and any more if the last ends in "...".
// Only a VALUE may be empty.
func Args(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		for i, name := range names {
			if i == len(args) || args[i] == "" && name != "VALUE" {
				return fmt.Errorf("%s is missing", strings.TrimSuffix(name, "..."))
			}
		}
		switch {
		case len(args) == len(names), len(names) > 0 && strings.HasSuffix(names[len(names)-1], "..."):
			return nil
		case cmd.HasSubCommands():
			return cobra.NoArgs(cmd, args)
		}
		// They are not quoted, because a stray one may be a secret.
		return errors.New("too many arguments")
	}
}

const jsonFlag = "json"

func wantsJSON(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool(jsonFlag) // Execute gave it to every command
	return wanted
}

// Print writes a command's result: as JSON under --json, and else through view.
func Print[T any](cmd *cobra.Command, result T, view func(io.Writer, T) error) error {
	if wantsJSON(cmd) {
		return display.JSON(cmd.OutOrStdout(), result)
	}
	return view(cmd.OutOrStdout(), result)
}

// Say writes a command's result: as JSON under --json, and else as the given line.
func Say(cmd *cobra.Command, result any, format string, args ...any) error {
	return Print(cmd, result, func(w io.Writer, _ any) error { return display.Line(w, format, args...) })
}
