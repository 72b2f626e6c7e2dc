package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

func filterParameters() []parameter {
	return paged(
		parameter{"workflow", "Only those of this workflow.", ""},
		parameter{"status", "Only those with one of these statuses.", []jobs.ExecutionStatus{}},
		parameter{"tag", "Only those with all of these tags, each written name=value.", []string{}},
		parameter{"since", "Only those created at or after this time.", time.Time{}},
		parameter{"until", "Only those created before this time.", time.Time{}},
		parameter{"parent", "Only the children of this execution.", ""},
	)
}

// filter reads what filterParameters declares.
func (q *query) filter() engine.ExecutionFilter {
	limit, after := q.page(defaultLimit)
	return engine.ExecutionFilter{
		Workflow: q.text("workflow"), Statuses: q.statuses(), Tags: q.tags(), Since: q.time("since"), Until: q.time("until"),
		Parent: q.text("parent"), After: q.position(after), Limit: limit,
	}
}

func placeOf(row engine.Listed) string {
	return placeAt(engine.Position{CreatedAt: row.CreatedAt, ID: row.ID})
}

func placeAt(position engine.Position) string {
	return strconv.FormatInt(position.CreatedAt.UnixMicro(), 10) + " " + position.ID
}

// position reads what placeAt wrote.
func (q *query) position(place string) engine.Position {
	if place == "" {
		return engine.Position{}
	}
	created, id, found := strings.Cut(place, " ")
	micros, err := strconv.ParseInt(created, 10, 64)
	if err != nil || !found {
		q.refuseCursor()
	}
	return engine.Position{CreatedAt: time.UnixMicro(micros), ID: id}
}

func (q *query) statuses() (statuses []jobs.ExecutionStatus) {
	known := names(jobs.ExecutionStatuses())
	for _, list := range q.values["status"] {
		for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
			if !slices.Contains(known, name) {
				q.fail("status", "unknown status", cmp.Or(nodes.Suggest(name, known), "use "+strings.Join(known, ", ")))
				return nil
			}
			if status := jobs.ExecutionStatus(name); !slices.Contains(statuses, status) {
				statuses = append(statuses, status)
			}
		}
	}
	return statuses
}

func (q *query) tags() map[string]string {
	tags := map[string]string{}
	for _, tag := range q.values["tag"] {
		name, value, found := strings.Cut(tag, "=")
		switch earlier, repeated := tags[name]; {
		case tag == "":
		case !found:
			q.fail("tag", "has no value", "write tag=name=value")
		case repeated && earlier != value:
			q.fail("tag", "gives one name two values, which no execution can have", "ask for each by itself")
		default:
			tags[name] = value
		}
	}
	return tags
}

func names[T ~string](values []T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}
