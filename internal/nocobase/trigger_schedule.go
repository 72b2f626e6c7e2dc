package nocobase

import (
	"cmp"
	"slices"
	"time"

	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/triggers/schedule"
	"github.com/trellis-workflow/trellis/variables"
)

func convertSchedule(c *converter, config object, workflow *nodes.Workflow) {
	if config.number("mode") != 0 {
		workflow.Triggers = []nodes.Trigger{{Type: schedule.Type, Config: c.scheduleByField(config).json()}}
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
		workflow.Triggers = append(workflow.Triggers, nodes.Trigger{Type: schedule.Type, Config: all.json()})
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

func (c *converter) scheduleByField(config object) object {
	start := config.object("startsOn")
	if config.is("repeat") || config.is("limit") || config.object("endsOn").is("field") {
		c.refuse("a schedule by a date field runs once for each row, with no repeat, limit or end by another field; repeat with a loop and a delay")
	}
	settings := append(c.table(config), member{"column", start.text("field")})
	const day = 86_400_000
	switch offset := start.number("offset") * cmp.Or(start.number("unit"), day); {
	case offset > 0:
		settings.set("offset", milliseconds(offset).String())
	case offset < 0:
		settings.set("offset", "-"+milliseconds(-offset).String())
	}
	if end := config.text("endsOn"); end != "" {
		settings.set("end", end)
	}
	return append(settings, member{"missed", "skip"})
}

func readSchedule(c *converter, steps []string) terms.Term {
	switch {
	case len(steps) == 0:
		return recordOf([]string{"data", "date"}, func(part string) terms.Term { return readSchedule(c, []string{part}) })
	case steps[0] == "date":
		return follow(terms.Name(terms.Record, string(variables.Context)), terms.Instant, steps[:1], steps[1:])
	case c.settings.object("config").number("mode") != 0:
		return readCollection(c, steps)
	}
	return terms.Undefined
}
