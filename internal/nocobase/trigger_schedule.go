package nocobase

import (
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/triggers/schedule"
	"github.com/trellis-workflow/trellis/variables"
)

func convertSchedule(c *converter, config object, workflow *nodes.Workflow) {
	if config.number("mode") != 0 {
		c.refuse("a schedule by a record's date field cannot be imported; use a table trigger, and a delay until that date")
		return
	}
	start, err := time.Parse(time.RFC3339, config.text("startsOn"))
	if err != nil {
		c.refuse("its schedule has no start such as 2027-01-31T09:00:00Z, so NocoBase never ran it")
		return
	}
	start = start.UTC().Truncate(time.Second)
	add := func(start time.Time, settings ...member) {
		all := slices.Concat(settings, object{{"start", start.Format(time.RFC3339)}, {"missed", "skip"}})
		workflow.Triggers = append(workflow.Triggers, nodes.Trigger{Type: schedule.Type, Config: object(all).json()})
	}

	var bounds object
	if config.is("endsOn") {
		bounds.set("end", config.text("endsOn"))
	}
	if limit := config.number("limit"); limit > 0 {
		left := int(min(limit, 1e9) - c.settings.object("stats").number("executed"))
		if left < 1 {
			c.warn("its schedule has reached its limit, and is left out")
			return
		}
		c.warn("the schedule's limit now counts only its repeats from here on, and starts again when the schedule is changed")
		bounds.set("count", left)
	}

	switch every, cron := config.number("repeat"), config.text("repeat"); {
	case !config.is("repeat"):
		add(start)
	case every != 0:
		add(start, slices.Insert(bounds, 0, member{"every", milliseconds(every)})...)
	default:
		c.warn("its cron expression is read in UTC; if NocoBase's server had another time zone, set the trigger's timezone")
		// The start is a run too, whether or not the expression names it.
		if times, err := schedule.ParseCron(cron, time.UTC); err == nil && !times.Next(start.Add(-time.Second)).Equal(start) {
			add(start)
			start = start.Add(time.Second) // In another zone they could coincide.
		}
		add(start, slices.Insert(bounds, 0, member{"cron", cron})...)
	}
}

func readSchedule(_ *converter, steps []string) terms.Term {
	context := terms.Name(terms.Record, string(variables.Context))
	switch {
	case len(steps) == 0:
		return terms.Map(terms.Member{Name: terms.Literal("date"), Value: context.Path(terms.Instant, "date")})
	case steps[0] == "date":
		return follow(context, terms.Instant, steps[:1], steps[1:])
	}
	return terms.Undefined
}
