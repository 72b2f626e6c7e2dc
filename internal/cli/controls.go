package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trellis-workflow/trellis/internal/cli/display"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

const (
	filterAnnotation = "filter"
	// batchSize keeps one call by filter within what a proxy lets a call take.
	batchSize = 100
)

// FilterFlags adds the flags that choose executions. An empty value, as from a
// shell variable that is not set, is refused: it would widen the choice.
func FilterFlags(flags *pflag.FlagSet, filter *client.ExecutionFilter) {
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	textFlag(own, "workflow", "only those of the workflow with this `key`", func(key string) { filter.Workflow = key })
	textFlag(own, "parent", "only the children of the execution with this `id`", func(id string) { filter.Parent = id })
	textFlag(own, "status", "only those with one of these `statuses`", func(list string) {
		for status := range strings.SplitSeq(list, ",") {
			filter.Statuses = append(filter.Statuses, jobs.ExecutionStatus(status))
		}
	})
	PairsFlag(own, &filter.Tags, "tag", "only those with the tag `NAME=VALUE`")
	TimeFlag(own, &filter.Since, "since", "only those started from this `time` on: 2h, 2030-01-31 or 2030-01-31T09:00:00Z")
	TimeFlag(own, &filter.Until, "until", "only those started before this `time`")
	own.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{filterAnnotation: nil} })
	flags.AddFlagSet(own)
}

func textFlag(flags *pflag.FlagSet, name, usage string, set func(string)) {
	flags.Func(name, usage, func(text string) error {
		if strings.Trim(text, ", ") == "" {
			return errors.New("it is empty")
		}
		set(text)
		return nil
	})
}

// IDOrFilter wants either one id or some of the flags of [FilterFlags].
func IDOrFilter(cmd *cobra.Command, args []string) error {
	filtered := false
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		_, isFilter := flag.Annotations[filterAnnotation]
		filtered = filtered || isFilter
	})
	switch {
	case filtered && len(args) > 0:
		return errors.New("give an ID or a filter, not both")
	case filtered:
		return nil
	case len(args) == 0:
		return errors.New("ID is missing; or choose executions with --workflow, --status, --tag, --parent, --since or --until")
	}
	return Args("ID")(cmd, args)
}

// DeadlineFlag adds --timeout, which takes a moment, or how long from now it is.
func DeadlineFlag(flags *pflag.FlagSet, deadline *time.Time) {
	flags.Func("timeout", "the `time` at which it times out: 2h from now, 2030-01-31 or 2030-01-31T09:00:00Z", func(text string) (err error) {
		if ahead, err := nodes.ParseDuration(text); err == nil {
			*deadline = time.Now().Add(ahead)
			return nil
		}
		if *deadline, err = parseMoment(text, time.Now()); err != nil {
			return errors.New("write how long from now (2h, 7d), a date (2030-01-31) or a time (2030-01-31T09:00:00Z)")
		}
		return nil
	})
}

// Batches applies a control to every page of a filter. It prints what was done
// even if a later page fails.
func Batches(cmd *cobra.Command, filter client.ExecutionFilter, apply func(client.ExecutionFilter) (client.List[client.BatchResult], error)) error {
	list, err := Collect(client.Page{}, func(page client.Page) (client.List[client.BatchResult], error) {
		filter.Page = client.Page{Limit: batchSize, Cursor: page.Cursor}
		return apply(filter)
	})
	if err != nil && len(list.Items) == 0 {
		return err
	}
	if slices.ContainsFunc(list.Items, func(result client.BatchResult) bool { return result.Outcome == client.OutcomeFailed }) {
		err = cmp.Or(err, fmt.Errorf("could not %s them all", cmd.Name()))
	}
	return errors.Join(PrintList(cmd, list, display.Batch), err)
}
