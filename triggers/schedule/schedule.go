// Package schedule is the trigger that starts a workflow at set times.
//
// A slot is a planned time. Every server runs a scheduler, and they agree through
// each schedule's cursor: a slot is written there as taken, then started under
// an id made from its time, then crossed off. Whoever finds a slot taken starts
// it too, so a crash at any point neither loses a slot nor runs one twice.
package schedule

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/triggers"
)

// Type is the trigger's name.
const Type = "schedule"

// The values of Config.Missed.
const (
	runOnce = "once"
	runNone = "skip"
	runAll  = "all"
)

// New gives the trigger.
func New(pool *sources.Pool) triggers.Watcher {
	return trigger{pool, triggers.DefineWatcher(triggers.Description{
		Type:    Type,
		Title:   "Schedule",
		Summary: "Starts the workflow with empty input by a cron expression, at an interval, or once at its start; or with each row of a table, at the time in its date column. Each time runs once, however many servers there are.",
		Context: []instructions.Variable{{Value: "date", Label: "The planned time"}},
	}, Config{Timezone: "UTC", Missed: runOnce, CatchUpLimit: 100}, func(ctx context.Context, host triggers.Host) {
		var rows sync.WaitGroup
		defer rows.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		rows.Go(func() { watchRows(ctx, host, pool) })
		watch(ctx, host)
	})}
}

type trigger struct {
	pool *sources.Pool
	triggers.Watcher
}

// Verify implements triggers.Verifier.
func (t trigger) Verify(ctx context.Context, config any) error {
	c := config.(*Config)
	if !c.byColumn() {
		return nil
	}
	if err := t.pool.CheckTable(ctx, c.Source, c.Table, c.checkTable); err != nil {
		return instructions.Invalid("", "%v", err)
	}
	return nil
}

// Unsettled implements triggers.Repeater.
func (trigger) Unsettled(ctx context.Context, host triggers.Host) (triggers.Unsettled, error) {
	now, unsettled := host.Clock().Now(), triggers.Unsettled{}
	cursors, err := host.Cursors(ctx)
	if err != nil {
		return nil, err
	}
	for _, subscription := range host.Subscriptions().Subscriptions {
		if !subscription.Active() {
			continue
		}
		switch p, err := resume(subscription, cursors[subscription.Key]); {
		case err != nil: // it starts nothing, and the scheduler says why
		case p.config.byColumn():
			// A server may be up to lookBack behind the cursor, and looks back from there.
			unsettled.Add(subscription.Workflow, latest(p.Through, p.Since).Add(-2*lookBack))
		case len(p.Taken) > 0:
			unsettled.Add(subscription.Workflow, p.Taken[0])
		default:
			unsettled.Add(subscription.Workflow, now)
		}
	}
	return unsettled, nil
}

// Config is a schedule's settings.
type Config struct {
	Cron         string         `json:"cron,omitzero" title:"Cron expression" widget:"cron" doc:"Five fields, from minute to day of the week, or six with seconds first, or a name such as @daily."`
	Every        nodes.Duration `json:"every,omitzero" title:"Interval" doc:"A fixed length of time, from 1s, counted from start or else from when the schedule was saved or enabled."`
	Timezone     string         `json:"timezone" title:"Time zone" widget:"timezone" doc:"A name such as Europe/Berlin, for cron and for a start or end without an offset."`
	Start        string         `json:"start,omitzero" title:"Start" widget:"datetime" doc:"No run is earlier. With neither cron nor every, the one time to run."`
	End          string         `json:"end,omitzero" title:"End" widget:"datetime" doc:"No run is later. A date alone includes that day."`
	Count        int            `json:"count,omitzero" title:"Count" minimum:"1" doc:"The most runs. Changing the schedule starts the count again."`
	Missed       string         `json:"missed" title:"Missed times" enum:"once,skip,all" doc:"What to do about times that passed while no server could act: run the latest, run none, or run them all."`
	CatchUpLimit int            `json:"catchUpLimit" title:"Catch-up limit" minimum:"1" maximum:"1000" doc:"With missed: all, how many of the latest to run."`

	Source string         `json:"source,omitzero" title:"Data source" widget:"source" doc:"With table and column, run once for each row, at its time and with the row as input."`
	Table  string         `json:"table,omitzero" title:"Table" widget:"table" doc:"A table with a primary key."`
	Column string         `json:"column,omitzero" title:"Date column" widget:"column" doc:"A date or a time. One without a zone is in timezone."`
	Offset string         `json:"offset,omitzero" title:"Offset" doc:"How long after the column's time to run, such as 2h, or before it, such as -3d."`
	Filter map[string]any `json:"filter,omitempty" title:"Filter" widget:"filter" doc:"Conditions that a row must meet at its time, as in a query node."`

	cron       *Cron
	zone       *time.Location
	offset     time.Duration
	start, end time.Time
}

// Prepare implements triggers.Preparer.
func (c *Config) Prepare() error {
	var problems nodes.Problems
	check := func(field string, err error) {
		problems = append(problems, instructions.ProblemsOf(err).Under(instructions.ConfigPath.Field(field))...)
	}
	zone, err := time.LoadLocation(c.Timezone)
	if err != nil || zone == time.Local { // which servers need not share
		zone = time.UTC
		check("timezone", fmt.Errorf("unknown time zone %.60q; write one such as Europe/Berlin", c.Timezone))
	}
	if c.zone = zone; c.Cron != "" {
		c.cron, err = ParseCron(c.Cron, zone)
		check("cron", err)
	}
	c.start, err = parseTime(c.Start, zone, false)
	check("start", err)
	c.end, err = parseTime(c.End, zone, true)
	check("end", err)

	refuse := func(field, message string) {
		problems = append(problems, instructions.ProblemsOf(instructions.Invalid(field, "%s", message))...)
	}
	switch {
	case c.byColumn():
		c.prepareColumn(refuse, check)
	case c.Cron != "" && c.Every != 0:
		refuse("every", "a schedule has either cron or every, not both")
	case c.Cron == "" && c.Every == 0 && c.Start == "":
		refuse("", "a schedule needs cron, every or start")
	case c.Every != 0 && time.Duration(c.Every) < time.Second:
		refuse("every", "the shortest interval is 1s")
	}
	if !c.end.IsZero() && c.end.Before(c.start) {
		refuse("end", "is before the start")
	}
	return problems.Err()
}

func parseTime(text string, zone *time.Location, endOfDay bool) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			if endOfDay && layout == time.DateOnly {
				at = at.AddDate(0, 0, 1).Add(-time.Nanosecond)
			}
			return at.Truncate(time.Microsecond).UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%.60q is not a time; write one such as 2027-01-31 09:00 or 2027-01-31T09:00:00Z", text)
}

// Check implements triggers.Checker.
func (c *Config) Check(workflow *nodes.Workflow) error {
	var input instructions.Schema
	if c.byColumn() || len(workflow.Input) == 0 || input.UnmarshalJSON(workflow.Input) != nil {
		return nil // a schema that is not valid is reported in its own place
	}
	if problems := input.Check(map[string]any{}).Under("input"); len(problems) > 0 {
		return nodes.Problems{{
			Message:    fmt.Sprintf("a schedule starts the workflow with empty input, which its schema refuses (%s)", problems[0]),
			Suggestion: "require no field, or put the schedule on a workflow that calls this one",
		}}
	}
	return nil
}
