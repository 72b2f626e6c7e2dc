package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/api"
	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/internal/cli/server"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// RunOptions say how to run a workflow file.
type RunOptions struct {
	Input          any
	Env            map[string]string
	Sources        map[string]string
	AllowHosts     []string
	SMTP, MailFrom string
	Plugins        string
	// With holds the files and folders of the workflows that it may call.
	With []string
	// Jobs prints the jobs too.
	Jobs bool
}

// run is one execution of a file, on an engine in memory.
type run struct {
	RunOptions
	cmd *cobra.Command
	// workflows holds the one to run, and after it those that it may call.
	workflows []*nodes.Workflow
	progress  *display.Progress
	// announced holds the callback URLs that have been printed. It is nil for a
	// workflow that takes none.
	announced map[string]bool
}

// Run runs a workflow file with no server, and prints the execution as JSON. The
// end of the command's context cancels it. It fails unless the execution completed.
func Run(cmd *cobra.Command, path string, options RunOptions) error {
	ctx := context.WithoutCancel(cmd.Context())
	others, err := readFiles(options.With)
	if err != nil {
		return fmt.Errorf("--with: %w", err)
	}
	files := append([]*file{readFile(path)}, others...)
	r := &run{RunOptions: options, cmd: cmd, progress: display.StartProgress(cmd.ErrOrStderr())}
	defer r.progress.Stop()
	config := engine.Config{
		AllowHosts: options.AllowHosts,
		SMTP:       options.SMTP,
		MailFrom:   options.MailFrom,
		Plugins:    options.Plugins,
		Logger:     slog.New(slog.NewTextHandler(r.progress, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	return server.WithEngine(ctx, config, func(eng *engine.Engine) error {
		if err := r.load(eng, files); err != nil {
			return err
		}
		if !slices.ContainsFunc(r.workflows, func(w *nodes.Workflow) bool { return takesCallbacks(w, eng.Instructions()) }) {
			return r.execute(ctx, eng)
		}
		// An engine is told its URL as it opens, so this takes another.
		r.announced = map[string]bool{}
		return server.WithCallbacks(ctx, config, func(eng *engine.Engine) error { return r.execute(ctx, eng) })
	})
}

// load validates the files. A folder may well hold the first one again.
func (r *run) load(eng *engine.Engine, files []*file) error {
	byKey := map[string]*file{}
	for _, f := range files {
		if f.validate(eng) == nil {
			f.writeProblems(r.progress)
			return problemsFound(len(f.Problems))
		}
		if first := byKey[f.Key]; first == nil {
			parsed, _ := nodes.Parse(f.data) // it has been validated
			byKey[f.Key], r.workflows = f, append(r.workflows, parsed.Workflow)
		} else if !bytes.Equal(first.data, f.data) {
			return fmt.Errorf("%s and %s both have the key %s", first.Path, f.Path, f.Key)
		}
	}
	return nil
}

func takesCallbacks(workflow *nodes.Workflow, types []instructions.Description) bool {
	for _, node := range workflow.All() {
		if slices.ContainsFunc(types, func(d instructions.Description) bool { return d.Callback && d.Type == node.Type }) {
			return true
		}
	}
	return false
}

func (r *run) execute(ctx context.Context, eng *engine.Engine) error {
	for name, value := range r.Env {
		if _, err := eng.SetEnv(ctx, name, value, false); err != nil {
			return fmt.Errorf("--env %s: %w", name, err)
		}
	}
	for _, workflow := range r.workflows {
		workflow.Triggers = nil // they would start more executions, and leave things in a source
		definition, err := workflow.JSON()
		if err == nil {
			_, _, err = eng.Publish(ctx, definition)
		}
		if err != nil {
			return err
		}
	}
	for name, url := range r.Sources {
		if _, err := eng.SetSource(ctx, name, url); err != nil {
			return fmt.Errorf("--source %s: %w", name, err)
		}
	}
	started, err := eng.Start(r.cmd.Context(), engine.StartRequest{Workflow: r.workflows[0].Key, Input: r.Input})
	if err != nil {
		return err
	}
	finished, err := r.follow(ctx, eng, started.Execution)
	if err != nil {
		return err
	}
	execution := api.ExecutionOf(eng, finished)
	var printed any = execution
	if r.Jobs {
		list, err := allJobs(ctx, eng, execution.ID)
		if err != nil {
			return err
		}
		printed = history{execution, list}
	}
	r.progress.Stop()
	return errors.Join(display.JSON(r.cmd.OutOrStdout(), printed), outcome(execution))
}

// follow gives the execution once it has finished.
func (r *run) follow(ctx context.Context, eng *engine.Engine, execution jobs.Execution) (_ jobs.Execution, err error) {
	interval := unwatchedWait
	if r.progress.Live() || r.announced != nil {
		interval = watchedWait
	}
	for id := execution.ID; !execution.Status.Final(); {
		if err := r.show(ctx, eng, execution); err != nil {
			return execution, err
		}
		execution, err = eng.Wait(r.cmd.Context(), id, interval)
		if r.cmd.Context().Err() != nil {
			if execution, err = eng.Cancel(ctx, id); errors.Is(err, engine.ErrConflict) {
				return eng.Execution(ctx, id) // it finished first
			}
		}
		if err != nil {
			return execution, err
		}
	}
	return execution, nil
}

// show updates the progress line, and prints the callback URLs that are new.
func (r *run) show(ctx context.Context, eng *engine.Engine, execution jobs.Execution) error {
	execution.Input, execution.Output = nil, nil // not worth encoding
	shown := api.ExecutionOf(eng, execution)
	r.progress.Update(shown)
	if r.announced == nil {
		return nil
	}
	for _, wait := range shown.WaitingFor {
		r.announce(wait.Node, wait.CallbackURL)
	}
	if len(shown.WaitingFor) < jobs.MaxWaitsListed {
		return nil
	}
	list, err := allJobs(ctx, eng, execution.ID)
	for _, job := range list {
		r.announce(job.Node, job.CallbackURL)
	}
	return err
}

func (r *run) announce(node, url string) {
	if url != "" && !r.announced[url] {
		r.announced[url] = true
		_ = display.Line(r.progress, "%s is waiting for a POST to %s", node, url)
	}
}

func allJobs(ctx context.Context, eng *engine.Engine, id string) (list []client.Job, err error) {
	for {
		page, err := eng.Jobs(ctx, id, len(list), client.MaxLimit)
		if err != nil || len(page.Jobs) == 0 {
			return list, err
		}
		list = append(list, api.JobsOf(eng, page)...)
	}
}
