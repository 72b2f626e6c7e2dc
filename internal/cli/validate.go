package cli

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/cli/server"
	"github.com/trellis-workflow/trellis/nodes"
)

// Validate reports every problem in the given workflow files and folders.
func Validate(cmd *cobra.Command, paths []string, plugins string) error {
	files, err := readFiles(paths)
	if err != nil {
		return err
	}
	err = withQuietEngine(cmd, plugins, func(eng *engine.Engine) error {
		for _, f := range files {
			f.validate(eng)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return report(cmd, files, func(*file) string { return "ok" })
}

// withQuietEngine lends an engine in memory, which logs only warnings.
func withQuietEngine(cmd *cobra.Command, plugins string, use func(*engine.Engine) error) error {
	logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	return server.WithEngine(cmd.Context(), engine.Config{Plugins: plugins, Logger: logger}, use)
}

// validate gives the file's workflow, or nil if it has problems.
func (f *file) validate(eng *engine.Engine) *nodes.Workflow {
	if len(f.Problems) > 0 {
		return nil
	}
	workflow, err := eng.Validate(f.data)
	if f.note(err); err != nil {
		return nil
	}
	f.Key = workflow.Key
	return workflow
}
