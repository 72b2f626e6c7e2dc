package api

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// parameter declares a query parameter.
type parameter struct {
	name, doc string
	// like is a value of its type. A slice may be given several times.
	like any
}

var waitParameter = parameter{"wait", "Answer when the execution has finished, or as it stands after this long, such as 30s. At most 10m.", ""}

// query reads a request's parameters. An empty one counts as not given.
type query struct {
	checks
	values url.Values
}

// parse refuses unknown parameters, since a misspelt filter would otherwise choose everything.
func (q *query) parse(raw string, known []parameter) (err error) {
	if raw == "" {
		return nil
	}
	if q.values, err = url.ParseQuery(raw); err != nil {
		return refuse(http.StatusBadRequest, "the query is not URL-encoded; write % as %25 and ; as %3B")
	}
	given := 0
	for _, p := range known {
		if q.values.Has(p.name) {
			given++
		}
	}
	if given < len(q.values) {
		q.refuseUnknown(known)
	}
	return q.err()
}

func (q *query) refuseUnknown(known []parameter) {
	names, choices := make([]string, len(known)), "this call takes none"
	for i, p := range known {
		names[i] = p.name
	}
	if len(names) > 0 {
		choices = "this call takes " + strings.Join(names, ", ")
	}
	for _, name := range slices.Sorted(maps.Keys(q.values)) {
		if !slices.Contains(names, name) {
			q.fail(pathOf("", name), "unknown query parameter", cmp.Or(nodes.Suggest(name, names), choices))
		}
	}
}

func (q *query) text(name string) string {
	if len(q.values[name]) > 1 {
		q.fail(nodes.Path(name), "is given more than once", "")
	}
	return q.values.Get(name)
}

// count reads a whole number from 1, and gives 0 if there is none.
func (q *query) count(name string) int {
	text := q.text(name)
	if text == "" {
		return 0
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		q.fail(nodes.Path(name), fmt.Sprintf("must be a whole number from 1 to %d", math.MaxInt32), "")
		return 0
	}
	return int(n)
}

func (q *query) time(name string) time.Time {
	text := q.text(name)
	if text == "" {
		return time.Time{}
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		q.fail(nodes.Path(name), "is not a time", "write one such as 2026-01-31T09:00:00Z, and a + in it as %2B")
	}
	return at
}

func (q *query) wait() time.Duration {
	text := q.text("wait")
	if text == "" || text == "0" {
		return 0
	}
	wait, err := nodes.ParseDuration(text)
	switch {
	case err != nil:
		q.fail("wait", "is not a duration", "write one with its unit, such as 500ms, 30s or 5m")
	case wait > client.MaxWait:
		q.fail("wait", "is longer than the limit of "+nodes.Duration(client.MaxWait).String(), "wait for less, then ask again")
	}
	return wait
}

// switchedOn reads true or false. A bare name is true: ?dryRun must not act for real.
func (q *query) switchedOn(name string) bool {
	text := q.text(name)
	if text == "" {
		return q.values.Has(name)
	}
	on, err := strconv.ParseBool(text)
	if err != nil {
		q.fail(nodes.Path(name), "must be true or false", "")
	}
	return on
}

// oneOf gives a query parameter that, if it is given, must be one of the choices.
func oneOf[T ~string](q *query, name string, choices []T) T {
	value := T(q.text(name))
	if value != "" && !slices.Contains(choices, value) {
		q.fail(nodes.Path(name), fmt.Sprintf("want one of %v", choices), "")
	}
	return value
}
