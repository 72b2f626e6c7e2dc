package people

import (
	"context"
	"slices"

	"github.com/trellis-workflow/trellis/jobs"
)

type standInsKey struct{}

// WithStandIns is for a trial where there are no users. The nodes that it runs
// take each name, also a group's or a role's, for one person called that.
func WithStandIns(ctx context.Context) context.Context {
	return context.WithValue(ctx, standInsKey{}, true)
}

func standIns(names []string) (people []jobs.Person) {
	for _, name := range names {
		if person := (jobs.Person{ID: name, Name: name, Email: name}); !slices.Contains(people, person) {
			people = append(people, person)
		}
	}
	return people
}
