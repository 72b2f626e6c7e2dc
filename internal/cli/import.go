package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/internal/nocobase"
	"github.com/trellis-workflow/trellis/nodes"
)

// ImportNocoBase prints the workflow file for an export, and its warnings on standard error.
func ImportNocoBase(cmd *cobra.Command, path string) error {
	export := readFile(path)
	var imported *nocobase.Result
	if len(export.Problems) == 0 {
		export.note(withQuietEngine(cmd, "", func(eng *engine.Engine) (err error) {
			imported, err = nocobase.Import(export.data, eng)
			return err
		}))
	}
	if len(export.Problems) > 0 {
		export.writeProblems(cmd.ErrOrStderr())
		return problemsFound(len(export.Problems))
	}

	if imported.Disabled {
		const message = "it was disabled, which a file cannot say: its triggers fire once it is applied, until trellis workflows disable"
		imported.Warnings = append(imported.Warnings, nocobase.Warning{Message: message})
	}
	for _, warning := range imported.Warnings {
		_ = display.Line(cmd.ErrOrStderr(), "warning: %s: %s", cmp.Or(warning.Node, "the workflow"), warning.Message) // there is nowhere left to tell of it
	}
	return Print(cmd, imported.Workflow, func(w io.Writer, workflow *nodes.Workflow) error {
		file, err := workflow.YAML()
		if err == nil {
			_, err = w.Write(file)
		}
		return err
	})
}
