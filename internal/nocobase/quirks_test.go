package nocobase_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/enginetest"
)

// The recordings with these quirks show bugs, so what is expected comes from the rules instead.
func TestBugsAreNotReproduced(t *testing.T) {
	t.Parallel()
	right := map[string]struct{ trace, results, output string }{
		"template-placeholder-inside-braces": {trace: "v1 v2 v3", results: `["{1}", "{\"n\": 1}", "{ \"n\": 1 }"]`},
		"template-dollar-signs-in-values":    {trace: "v1 v2 v3 v4", results: `["cost $$5", "say cost $$5", "say x$&y", "say $9"]`},
		"loop-array-with-nulls": {trace: "l see[0] see[1] see[2]", results: `[
			{"item": "a", "index": 0, "sequence": 1, "length": 3},
			{"item": null, "index": 1, "sequence": 2, "length": 3},
			{"item": "b", "index": 2, "sequence": 3, "length": 3}]`},

		// A failure climbs through multi-conditions as through any other opener.
		"multi-conditions-branch-fails-in-continuing-loop": {trace: "l m[0] d[0] m[1] g[1]:failed m[2] d[2] z"},
		"random-046": {output: `{"v7": 0, "c9": 9, "v4": 3}`},
		"random-124": {trace: "v1 c2 l3 s4[0] s4[1] s4[2] i5 s6 c20 p21 m22 g23:failed"},
		"random-238": {output: `{"c5": 3, "c24": -3}`},
		"random-263": {trace: "l1 v2[0] c3[0] v2[1] c3[1] p4 c5 g6 g7 m8-try:failed m8 g9:failed m8-otherwise v13"},
		"random-432": {trace: "p1:error m2 l3 c4[0] c4[1] x5:error"},

		// A join sees a branch inside a condition as it is: failed, or waiting.
		"parallel-no-branches":                 {trace: "a p z"},
		"parallel-any-failure-under-condition": {trace: "p i g:failed b1 b2 z"},
		"random-020":                           {output: `{"c12": 13}`},
		"random-083":                           {output: `{"v13": 5}`},
		"delay-under-condition-in-race":        {trace: "p i d:cancelled b1 b2 z"},
		"nesting-failed-all-then-delay":        {trace: "l p[0]:failed i[0] g[0]:failed d z"},
		"delay-race-in-loop-stale-branch":      {trace: "l p[0] d[0]:cancelled i[0] joined[0] p[1] d[1]:cancelled i[1] other[1] joined[1] z"},
	}
	h := enginetest.New(t)
	replays := replayAll(t, h, recordings(t, func(quirk string) bool { return !isSound(quirk) }))
	require.Len(t, replays, len(right))
	for _, r := range replays {
		execution, want := h.Finish(r.execution), right[r.Name]
		if want.output != "" {
			h.RequireOutput(execution, want.output)
			continue
		}
		assert.Equal(t, want.trace, h.Trace(r.execution), r.Name)
		if want.results != "" {
			var results []any
			for _, job := range h.AllJobs(r.execution) {
				if job.Node != "l" {
					results = append(results, asJSON(t, job.Result))
				}
			}
			assert.JSONEq(t, want.results, marshal(results), r.Name)
		}
	}
}
