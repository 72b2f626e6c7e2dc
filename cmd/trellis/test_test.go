package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/servertest"
)

func TestCasesFromFiles(t *testing.T) {
	t.Parallel()
	examples, err := filepath.Abs("../../examples")
	require.NoError(t, err)
	require.Contains(t, succeed(t, servertest.Command(t, "test", examples)), "ok    ")

	folder := t.TempDir()
	workflow := write(t, folder, "w.yaml", "key: w\nnodes: [{key: out, type: output, config: {value: <<env.N + input.n>>}}]")
	elsewhere := write(t, t.TempDir(), "a.test.yaml", "{workflow: '"+workflow+"', env: {N: 1}, cases: [{input: {n: 4}, expect: {output: 5}}]}")
	require.Contains(t, succeed(t, servertest.Command(t, "test", elsewhere)), "ok    ")
	write(t, folder, "w.test.yaml", `
env: {N: 1}
cases:
  - {name: right, input: {n: 1}, expect: {output: 2}}
  - {name: wrong, input: {n: 2}, expect: {output: 2}}
  - {name: misspelt, mocks: {otu: {}}}`)
	result := servertest.Run(t, servertest.Command(t, "test", folder))
	require.Contains(t, result.Stdout, "output: want 2, got 3")
	require.Contains(t, result.Stdout, "did you mean out?")
	require.Contains(t, result.Stderr, "2 of the cases failed")
	require.NotContains(t, succeed(t, servertest.Command(t, "validate", folder)), "w.test.yaml")
}

func TestACaseAnswersPeopleWhoAreNotUsers(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	write(t, folder, "w.yaml", `
key: w
nodes:
  - key: review
    type: approval
    config: {assignees: [group:finance, lead@example.com]}
    branches: [{name: approved, nodes: [{key: out, type: output, config: {value: <<jobsMapByNodeKey.review.user.email>>}}]}]`)
	write(t, folder, "w.test.yaml", `
cases:
  - {answers: {review: {action: approve}}, expect: {output: lead@example.com}}
  - {answers: {review: {action: reject}}, expect: {node: review, error: rejected by group:finance}}
  - {expect: {status: listening}}`)
	require.Contains(t, succeed(t, servertest.Command(t, "test", folder)), "case 3")
}
