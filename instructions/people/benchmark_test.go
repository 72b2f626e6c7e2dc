package people_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/internal/enginetest"
	"github.com/trellis-workflow/trellis/jobs"
)

// crowd gives an office on a SQLite file, whose group crowd has so many members.
func crowd(b *testing.B, size int) *office {
	o := &office{enginetest.On(b, ""), b}
	for i := range size {
		o.hire(fmt.Sprint("u", i), "crowd")
	}
	return o
}

// BenchmarkNodes times an execution from its start to its end, with every assignee deciding.
func BenchmarkNodes(b *testing.B) {
	for _, node := range []struct{ kind, config, action string }{
		{"manual", `assignees: group:crowd, mode: all, data: <<input>>, schema: {type: object}`, "submit"},
		{"approval", `assignees: group:crowd, data: <<input>>`, "approve"},
		{"cc", `to: group:crowd, data: <<input>>`, ""},
		{"notification", `to: group:crowd, text: <<input.note>>`, ""},
	} {
		for _, size := range []int{3, 30, 300} {
			b.Run(fmt.Sprintf("%s/people=%d", node.kind, size), func(b *testing.B) {
				o := crowd(b, size)
				key, input := o.Apply(`nodes: [{key: ask, type: `+node.kind+`, config: {`+node.config+`}}]`), note(200)
				for b.Loop() {
					id := o.Begin(key, input).ID
					if node.action != "" {
						for _, task := range o.tasks(id) {
							require.NoError(b, o.try(task, node.action, ""))
						}
					}
					require.Equal(b, jobs.ExecutionCompleted, o.Finish(id).Status)
				}
			})
		}
	}
}

func note(size int) string { return `{"note": "` + strings.Repeat("x", size) + `"}` }

func BenchmarkChat(b *testing.B) {
	chat := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer chat.Close()
	for _, size := range []int{200, 2000} {
		b.Run(fmt.Sprint("bytes=", size), func(b *testing.B) {
			o := crowd(b, 0)
			key, input := o.Apply(`nodes: [{key: tell, type: notification, config: {channel: slack, url: "`+chat.URL+`", text: <<input.note>>}}]`), note(size)
			for b.Loop() {
				require.Equal(b, jobs.ExecutionCompleted, o.Finish(o.Begin(key, input).ID).Status)
			}
		})
	}
}

// BenchmarkInbox times the counts and the open tasks of someone with a long history.
func BenchmarkInbox(b *testing.B) {
	for _, history := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("closed=", history), func(b *testing.B) {
			o := crowd(b, 1)
			key := o.Apply(`nodes: [{key: each, type: loop, config: {target: <<input>>, concurrency: 100},
  branches: [{name: body, nodes: [{key: ask, type: manual, config: {assignees: u0}}]}]}]`)
			o.Begin(key, "10")
			for range history / 100 {
				id := o.Begin(key, "100").ID
				o.Until(id, func(execution jobs.Execution) bool { return execution.Status == jobs.ExecutionListening })
				_, err := o.Cancel(b.Context(), id)
				require.NoError(b, err)
			}
			for b.Loop() {
				counts, err := o.CountTasks(b.Context(), "u0")
				require.NoError(b, err)
				tasks, err := o.Tasks(b.Context(), engine.TaskFilter{Assignee: "u0", Status: jobs.TaskOpen, Limit: 100})
				require.NoError(b, err)
				require.Len(b, tasks, counts.Open)
			}
		})
	}
}
