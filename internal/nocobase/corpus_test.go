package nocobase_test

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/internal/nocobase"
	"github.com/trellis-workflow/trellis/jobs"
)

// A recording is a workflow, and what NocoBase did with it. testdata/README.md has the format.
type recording struct {
	Name     string         `json:"name"`
	Quirk    string         `json:"quirk"`
	Workflow jsontext.Value `json:"workflow"`
	Input    jsontext.Value `json:"input"`
	Expect   struct {
		Status string        `json:"status"`
		Output any           `json:"output"`
		Jobs   []recordedJob `json:"jobs"`
	} `json:"expect"`
}

type recordedJob struct {
	Node   string `json:"node"`
	Status string `json:"status"`
	Result any    `json:"result"`
}

type recordedNode struct {
	Key    string         `json:"key"`
	Type   string         `json:"type"`
	Config map[string]any `json:"config"`
}

var corpus = sync.OnceValues(func() (all []recording, _ error) {
	for _, file := range []string{"testdata/written.jsonl", "testdata/generated.jsonl"} {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(data)) {
			var r recording
			if err := json.Unmarshal([]byte(line), &r); err != nil {
				return nil, err
			}
			all = append(all, r)
		}
	}
	return all, nil
})

func recordings(tb testing.TB, keep func(quirk string) bool) []recording {
	all, err := corpus()
	require.NoError(tb, err)
	return slices.DeleteFunc(slices.Clone(all), func(r recording) bool {
		kind, _, _ := strings.Cut(r.Quirk, ":")
		return !keep(kind)
	})
}

func isSound(quirk string) bool {
	return quirk == "" || quirk == "pending-after-end" || quirk == "pending-delay"
}

// A replay is a recording that has been imported and started.
type replay struct {
	recording
	warnings  []nocobase.Warning
	execution string
}

// replayAll starts all before it waits for any, so that their delays overlap.
func replayAll(t *testing.T, h *enginetest.Harness, all []recording) (replays []replay) {
	for _, r := range all {
		key, warnings := publish(t, h, string(r.Workflow))
		replays = append(replays, replay{r, warnings, h.Begin(key, string(r.Input)).ID})
	}
	return replays
}

func TestRecordedWorkflowsGiveTheSameResults(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	replays := replayAll(t, h, recordings(t, isSound))
	require.Len(t, replays, 317)

	var misses []string
	for _, r := range replays {
		difference := r.difference(t, h)
		if difference != "" {
			misses = append(misses, r.Name)
			assert.NotEmpty(t, r.warnings, "%s differs without a warning: %s", r.Name, difference)
			continue
		}
		for _, warning := range r.warnings {
			assert.Contains(t, warning.Message, "fails when it is reached", "%s behaves the same", r.Name)
		}
	}
	t.Logf("%d of %d are the same; the others: %v", len(replays)-len(misses), len(replays), misses)
	require.LessOrEqual(t, 100*len(misses), len(replays))
}

// difference says how the execution differs from the recorded one, if it does.
func (r replay) difference(t *testing.T, h *enginetest.Harness) string {
	execution := h.Finish(r.execution)
	if status := statusOf(execution); status != r.Expect.Status {
		return fmt.Sprintf("the status is %s, not %s: %+v", status, r.Expect.Status, execution.Error)
	}
	if output := asJSON(t, execution.Output); !reflect.DeepEqual(output, r.Expect.Output) {
		return fmt.Sprintf("the output is %v, not %v", output, r.Expect.Output)
	}

	var workflow struct {
		Nodes []recordedNode `json:"nodes"`
	}
	require.NoError(t, json.Unmarshal(r.Workflow, &workflow))
	nodes := map[string]recordedNode{}
	for _, node := range workflow.Nodes {
		nodes[node.Key] = node
	}
	var got []recordedJob
	for _, job := range h.AllJobs(r.execution) {
		if node, original := nodes[job.Node]; original {
			done := recordedJob{job.Node, string(job.Status), asJSON(t, job.Result)}
			if target, _ := node.Config["target"].(string); node.Type == "variable" && nodes[target].Key != "" {
				got = append(got, recordedJob{target, done.Status, done.Result}) // NocoBase records an assignment twice.
			}
			got = append(got, done)
		}
	}
	want := r.Expect.Jobs
	if strings.Contains(r.Quirk, "second, errored job") {
		want = want[:len(want)-1]
	}
	if got, want := forComparison(got, nodes), forComparison(want, nodes); !reflect.DeepEqual(got, want) {
		return fmt.Sprintf("the jobs are\n%v, not\n%v", got, want)
	}
	return ""
}

// forComparison clears what is particular to an engine.
func forComparison(all []recordedJob, nodes map[string]recordedNode) (cleared []recordedJob) {
	for _, job := range all {
		node := nodes[job.Node]
		if job.Status == "pending" { // A finished execution of Trellis's has no pending job.
			job.Status = string(jobs.Cancelled)
		}
		if slices.Contains([]string{"loop", "parallel", "multi-conditions", "delay"}, node.Type) || job.Status == "error" ||
			node.Type == "json-variable-mapping" && job.Status == "failed" || node.Config["continue"] == true {
			job.Result = nil
		}
		cleared = append(cleared, job)
	}
	return cleared
}

// statusOf gives an execution's status in NocoBase's words.
func statusOf(execution jobs.Execution) string {
	if execution.Error != nil {
		return string(execution.Error.Status)
	}
	return cmp.Or(map[jobs.ExecutionStatus]string{jobs.ExecutionCompleted: "resolved"}[execution.Status], string(execution.Status))
}
