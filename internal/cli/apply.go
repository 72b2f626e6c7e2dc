package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// Apply saves workflow files and folders on a server, each file on its own. The
// server judges them, since it may have node types that this program lacks.
func Apply(cmd *cobra.Command, server *client.Client, paths []string) error {
	files, err := readFiles(paths)
	if err != nil {
		return err
	}
	byKey := map[string]*file{}
	for _, f := range files {
		if f.readKey(); f.Key == "" {
			continue
		}
		if other := byKey[f.Key]; other != nil {
			return fmt.Errorf("%s and %s both have the key %s; nothing was saved", other.Path, f.Path, f.Key)
		}
		byKey[f.Key] = f
	}
	for i, f := range files {
		if err := f.save(cmd.Context(), server); err != nil {
			if i == 0 {
				return err
			}
			return errors.Join(err, report(cmd, files[:i], (*file).saved))
		}
	}
	return report(cmd, files, (*file).saved)
}

func (f *file) saved() string {
	outcome := fmt.Sprintf("%s is unchanged, at version %d", f.Key, f.Version)
	if *f.Changed {
		outcome = fmt.Sprintf("saved %s as version %d", f.Key, f.Version)
	}
	return strings.Join(append([]string{outcome}, f.Troubles...), "; ")
}

// readKey sets the key, or else the problems that hide it.
func (f *file) readKey() {
	if len(f.Problems) > 0 {
		return
	}
	parsed, problems := nodes.Parse(f.data)
	if parsed == nil || parsed.Workflow.Key == "" || slices.ContainsFunc(problems, func(p nodes.Problem) bool { return p.Path == "key" }) {
		f.Problems = problems
		return
	}
	f.Key = parsed.Workflow.Key
}

// save fails only for what is not the file's own fault.
func (f *file) save(ctx context.Context, server *client.Client) error {
	if len(f.Problems) > 0 {
		return nil
	}
	saved, err := server.PutWorkflow(ctx, f.Key, f.data)
	refusal, ok := errors.AsType[*client.Problem](err)
	switch {
	case err == nil:
		f.Version, f.Changed = saved.Version, &saved.Changed
		for _, trigger := range saved.Triggers {
			if trigger.Trouble != "" {
				f.Troubles = append(f.Troubles, "its "+trigger.Type+" trigger cannot fire: "+trigger.Trouble)
			}
		}
	case ok && len(refusal.Errors) > 0:
		for _, e := range refusal.Errors {
			f.Problems = append(f.Problems, nodes.Problem{
				Path: nodes.Path(e.Path), Line: e.Line, Column: e.Column, Message: e.Message, Suggestion: e.Suggestion,
			})
		}
	case ok && refusal.Status == http.StatusRequestEntityTooLarge:
		f.note(refusal)
	default:
		return err
	}
	return nil
}
