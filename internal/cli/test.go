package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/drafts"
	"github.com/trellis-workflow/trellis/instructions/people"
	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/internal/cli/server"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// TestOptions are the flags of the test command.
type TestOptions struct{ Engine engine.Config }

// suite is a file of test cases.
type suite struct {
	// Workflow is a path, absolute or from the file's folder. By default it is the file's own name, less ".test".
	Workflow string           `json:"workflow"`
	Env      jsontext.Value   `json:"env"`
	Cases    []jsontext.Value `json:"cases"`
}

type testCase struct {
	Name string `json:"name"`
	drafts.Trial
	// Expect holds any of status, output, error (part of its message), node (where
	// it failed) and results (by node key; the last job's).
	Expect map[string]any `json:"expect"`
}

type verdict struct {
	File     string   `json:"file"`
	Name     string   `json:"name"`
	Failures []string `json:"failures"`
}

func isTestFile(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), ".test")
}

// Test runs the cases in the given files and folders, and fails if any does.
func Test(cmd *cobra.Command, paths []string, options TestOptions) (err error) {
	var verdicts []verdict
	for _, path := range paths {
		files := []string{path}
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			if files, err = filesUnder(path, true); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		for _, file := range files {
			// An engine for each file, so that none sees another's env.
			err := server.WithEngine(cmd.Context(), options.Engine, func(eng *engine.Engine) error {
				more, err := runSuite(cmd.Context(), eng, file)
				verdicts = append(verdicts, more...)
				return err
			})
			if err != nil {
				verdicts = append(verdicts, verdict{File: file, Name: "reading the file", Failures: strings.Split(err.Error(), "\n")})
			}
		}
	}
	err = Print(cmd, verdicts, writeVerdicts)
	if failed := len(slices.DeleteFunc(verdicts, func(v verdict) bool { return len(v.Failures) == 0 })); failed > 0 {
		return errors.Join(err, fmt.Errorf("%d of the cases failed", failed))
	}
	return err
}

func writeVerdicts(w io.Writer, verdicts []verdict) (err error) {
	for _, v := range verdicts {
		word := "ok  "
		if len(v.Failures) > 0 {
			word = "FAIL"
		}
		err = errors.Join(err, display.Line(w, "%s  %s: %s", word, v.File, v.Name))
		for _, failure := range v.Failures {
			err = errors.Join(err, display.Line(w, "        %s", failure))
		}
	}
	return err
}

func runSuite(ctx context.Context, eng *engine.Engine, path string) (verdicts []verdict, _ error) {
	var s suite
	file := readFile(path)
	if file.Problems == nil {
		file.Problems = nodes.ParseInto(file.data, &s)
	}
	if file.Problems != nil {
		return nil, file.Problems
	}
	if len(s.Cases) == 0 {
		return nil, errors.New("the file has no cases")
	}
	if s.Workflow == "" {
		s.Workflow = strings.Replace(filepath.Base(path), ".test.", ".", 1)
	}
	if !filepath.IsAbs(s.Workflow) {
		s.Workflow = filepath.Join(filepath.Dir(path), s.Workflow)
	}
	workflow := readFile(s.Workflow)
	definition := workflow.validate(eng)
	if definition == nil {
		return nil, fmt.Errorf("%s: %w", workflow.Path, workflow.Problems)
	}
	var env map[string]any
	if err := convertJSON(s.Env, &env); err != nil {
		return nil, fmt.Errorf("env: %w", err)
	}
	for name, value := range env {
		if _, err := eng.SetEnv(ctx, name, value, false); err != nil {
			return nil, fmt.Errorf("env.%s: %w", name, err)
		}
	}
	for i, raw := range s.Cases {
		c := testCase{Name: fmt.Sprint("case ", i+1)}
		var failures []string
		err := convertJSON(raw, &c)
		if err == nil {
			failures, err = c.run(ctx, eng, definition)
		}
		if err != nil {
			failures = strings.Split(err.Error(), "\n")
		}
		verdicts = append(verdicts, verdict{path, c.Name, failures})
	}
	return verdicts, nil
}

func convertJSON(raw jsontext.Value, into any) error {
	if len(raw) == 0 {
		return nil
	}
	value, err := variables.Decode(raw)
	if err != nil {
		return err
	}
	return variables.Convert(value, into)
}

func (c *testCase) run(ctx context.Context, eng *engine.Engine, definition *nodes.Workflow) (failures []string, _ error) {
	tried, err := eng.Drafts().Try(people.WithStandIns(ctx), definition, c.Trial)
	if err != nil {
		return nil, err
	}
	execution, failure := tried.Execution, tried.Execution.Error
	expect := map[string]any{"status": string(jobs.ExecutionCompleted)}
	if c.Expect["error"] != nil || c.Expect["node"] != nil {
		expect["status"] = string(jobs.ExecutionFailed)
	}
	if maps.Copy(expect, c.Expect); failure == nil {
		failure = &jobs.Failure{}
	}
	compare := func(what string, want, got any) {
		wanted, _ := variables.Encode(want)
		if gotten, _ := variables.Encode(got); string(wanted) != string(gotten) {
			failures = append(failures, fmt.Sprintf("%s: want %s, got %s", what, wanted, gotten))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(expect)) {
		switch want := expect[name]; name {
		case "status":
			if compare(name, want, string(execution.Status)); want != string(execution.Status) && failure.Message != "" {
				failures = append(failures, failure.Node+": "+failure.Message)
			}
		case "output":
			compare(name, want, execution.Output)
		case "node":
			compare(name, want, failure.Node)
		case "error":
			if !strings.Contains(failure.Message, variables.Text(want)) {
				compare(name, want, failure.Message)
			}
		case "results":
			results, isObject := want.(map[string]any)
			if !isObject {
				return nil, errors.New("expect.results: want an object of results by node key")
			}
			last := map[string]any{}
			for _, job := range tried.Jobs {
				last[job.Node] = job.Result
			}
			for _, key := range slices.Sorted(maps.Keys(results)) {
				if _, err := definition.Node(key); err != nil {
					return nil, fmt.Errorf("expect.results: %w", err)
				}
				compare("results."+key, results[key], last[key])
			}
		default:
			return nil, fmt.Errorf("expect.%s is unknown; there are status, output, error, node and results", name)
		}
	}
	return failures, nil
}
