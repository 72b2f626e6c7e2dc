package display

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/sdk/client"
)

// RetryPlan writes what a retry would do.
func RetryPlan(w io.Writer, plan client.RetryPlan) error {
	return table{
		{"New execution:", plan.ID}, {"Version:", strconv.Itoa(plan.Version)},
		{"Keeps:", counts(plan.Kept)}, {"Runs again:", counts(plan.Again)},
	}.write(w)
}

// Batch writes a table of what a control by filter did.
func Batch(w io.Writer, results []client.BatchResult) error {
	t := table{{"ID", "WORKFLOW", "OUTCOME", "DETAIL"}}
	for _, result := range results {
		detail := result.Reason
		if plan := result.Retry; plan != nil {
			detail = fmt.Sprintf("as %s; again: %s", plan.ID, shorten(counts(plan.Again), cellLimit))
		}
		t.add(result.ID, result.Workflow, result.Outcome, detail)
	}
	return t.write(w)
}

func counts(list []client.NodeCount) string {
	names := make([]string, len(list))
	for i, count := range list {
		if names[i] = count.Node; count.Jobs > 1 {
			names[i] += fmt.Sprintf(" (%d jobs)", count.Jobs)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "nothing")
}

// origin says how an execution came about, unless it was simply started.
func origin(e client.Execution) string {
	switch {
	case e.RetryOf != "":
		return "retry of " + e.RetryOf
	case e.Parent != "":
		return "child of " + e.Parent
	}
	return e.Trigger
}
