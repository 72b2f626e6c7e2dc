package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/sdk/client"
)

const waitsFile = `
key: waits
nodes:
  - key: review
    type: approval
    config: {assignees: [lead, author], inOrder: true, deadline: 3d}
    branches:
      - {name: approved, nodes: [{key: agreed, type: output, config: {value: <<len(jobsMapByNodeKey.review.records)>>}}]}
      - {name: rejected, nodes: [{key: refused, type: output}]}
      - {name: returned, nodes: [{key: back, type: output}]}
      - {name: expired, nodes: [{key: late, type: output}]}
  - {key: fill, type: manual, config: {assignees: lead, schema: {properties: {n: {type: number}}}}}
  - key: paid
    type: callback
    timeout: 1h
    config: {schema: {type: number}}
    branches: [{name: register, nodes: [{key: pause, type: delay, config: {duration: 1m}}, {key: told, type: output}]}]
  - {key: each, type: loop, config: {target: 2}, branches: [{name: body, nodes: [{key: go, type: signal, config: {name: go}}]}]}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.agreed + jobsMapByNodeKey.fill.values.n + jobsMapByNodeKey.paid + jobsMapByNodeKey.go>>}}`

func TestATrialAnswersNodesThatWait(t *testing.T) {
	f, _, _ := setupReview(t)
	f.publish(t, "waits", waitsFile)
	type answer = client.TrialAnswer
	try := func(key string, given answer) (client.Trial, error) {
		answers := map[string]answer{
			"review": {Action: "approve"}, "fill": {Action: "submit", Values: map[string]any{"n": 10}}, "paid": {Body: 100}, "go": {Body: 1000},
		}
		answers[key] = given
		return f.TryDraft(t.Context(), "waits", client.TrialRequest{Answers: answers})
	}
	for _, c := range []struct {
		node        string
		answer      answer
		ran, output string
	}{
		{"review", answer{Action: "approve"}, "review agreed fill paid pause told each go go done ", "1112"},
		{"review", answer{Action: "reject"}, "review refused ", ""},
		{"review", answer{Action: "return"}, "review back ", ""},
		{"review", answer{Expire: true}, "review late ", ""},
		{"paid", answer{Expire: true}, "review agreed fill paid pause told ", ""},
	} {
		trial, err := try(c.node, c.answer)
		require.NoError(t, err)
		ran := ""
		for _, job := range trial.Jobs {
			ran += job.Node + " "
		}
		require.Equal(t, c.ran, ran)
		if c.output == "" {
			require.EqualValues(t, "failed", trial.Execution.Status)
		} else {
			require.JSONEq(t, c.output, string(trial.Execution.Output))
		}
	}
	for _, c := range []struct {
		node          string
		answer        answer
		path, message string
	}{
		{"review", answer{Action: "aprove"}, "answers.review.action", "must be one of approve"},
		{"review", answer{}, "answers.review", "with an action"},
		{"review", answer{Action: "approve", Expire: true}, "answers.review", "stands alone"},
		{"fill", answer{Action: "submit", Values: map[string]any{"n": "x"}}, "answers.fill.values.n", "must be a number, not text"},
		{"fill", answer{Expire: true}, "answers.fill.expire", "no deadline"},
		{"paid", answer{Body: "x"}, "answers.paid.body", "must be a number, not text"},
		{"go", answer{Action: "approve"}, "answers.go", "a body alone"},
		{"done", answer{}, "answers.done", "mock it instead"},
		{"absent", answer{}, "answers", "no node has the key"},
	} {
		_, err := try(c.node, c.answer)
		problem := requireRefused(t, 422, err).Errors[0]
		require.Equal(t, c.path, problem.Path)
		require.Contains(t, problem.Message, c.message)
	}
	_, err := f.TryDraft(t.Context(), "waits", client.TrialRequest{Mocks: map[string]client.Mock{"go": {}}, Answers: map[string]answer{"go": {}}})
	require.Contains(t, requireRefused(t, 422, err).Errors[0].Message, "mocked too")
}
