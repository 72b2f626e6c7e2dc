package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const misspelt = `key: misspelt
nodes:
  - key: a
    type: outptu
  - key: b
    type: delya
`

const misspeltProblems = `FILE:4:5: nodes[0].type: unknown type outptu; did you mean output?
FILE:6:5: nodes[1].type: unknown type delya; did you mean delay?
trellis: found 2 problems
`

func TestEveryCommandReportsAFilesProblemsAlike(t *testing.T) {
	t.Parallel()
	server := servertest.Start(t, servertest.Options{})
	path := write(t, t.TempDir(), "w.yaml", misspelt)
	for _, command := range []string{"validate", "run", "apply"} {
		result := servertest.Run(t, server.Command(command, path))
		require.Equal(t, servertest.Result{Status: 1, Stderr: strings.ReplaceAll(misspeltProblems, "FILE", path)}, result, command)
	}
}

func TestValidateGoesOnPastBadFiles(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	huge := write(t, folder, "huge.yaml", echo+strings.Repeat("\n", nodes.MaxFileSize))
	result := servertest.Run(t, servertest.Command(t, "validate", "--json", "absent.yaml", huge, write(t, folder, "good.yaml", echo)))
	require.Equal(t, 1, result.Status)

	files := decode[[]struct {
		Key      string         `json:"key"`
		Problems nodes.Problems `json:"problems"`
	}](t, result.Stdout)
	require.Len(t, files, 3)
	require.Len(t, files[0].Problems, 1)
	require.ErrorContains(t, files[1].Problems, "larger than the limit")
	require.Equal(t, "echo", files[2].Key)
	require.Empty(t, files[2].Problems)
}

func TestApplySavesTheWorkflowFilesUnderAFolder(t *testing.T) {
	t.Parallel()
	server, folder := servertest.Start(t, servertest.Options{}), t.TempDir()
	require.Contains(t, refuse(t, server.Command("apply", folder)), "the folder has no .yaml")

	first, second := write(t, folder, "a.yml", echo), write(t, folder, filepath.Join("more", "b.YAML"), fails)
	for _, ignored := range []string{"notes.txt", "._a.yml", filepath.Join(".github", "ci.yml")} {
		write(t, folder, ignored, "not a workflow")
	}
	require.Equal(t, first+": saved echo as version 1\n"+second+": saved fails as version 1\n", succeed(t, server.Command("apply", folder, first)))

	write(t, folder, "a.yml", "{title: Echo, "+echo[1:])
	write(t, folder, "bad.json", `{"nodes": []}`)
	result := servertest.Run(t, server.Command("apply", folder))
	require.Equal(t, 1, result.Status)
	require.Equal(t, first+": saved echo as version 2\n"+second+": fails is unchanged, at version 1\n", result.Stdout)
	require.Contains(t, result.Stderr, "bad.json:1:1: key: ")

	require.Equal(t, "disabled fails\n", succeed(t, server.Command("workflows", "disable", "fails")))
	require.Regexp(t, `^KEY +VERSION +STATE +SAVED +TITLE\necho +2 +enabled .* Echo\nfails +1 +disabled .*\n$`, succeed(t, server.Command("workflows")))
	require.True(t, decode[client.Workflow](t, succeed(t, server.Command("workflows", "enable", "fails", "--json"))).Enabled)
}

func TestApplyRefusesTwoFilesWithOneKey(t *testing.T) {
	t.Parallel()
	server, folder := servertest.Start(t, servertest.Options{}), t.TempDir()
	write(t, folder, "a.yaml", echo)
	write(t, folder, "a copy.yaml", echo)
	require.Contains(t, refuse(t, server.Command("apply", folder)), "both have the key echo")
	require.Empty(t, decode[client.List[client.Workflow]](t, succeed(t, server.Command("workflows", "--json"))).Items)
}
