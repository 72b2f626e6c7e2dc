package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/instructions/people"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
)

// directory finds users for the nodes that name them. It only reads, so it can
// serve a pass, and tasks are stored by the very commit that reaches their node.
type directory struct{ engine *Engine }

func (d directory) CanMail() bool { return d.engine.mail.HasServer() }

func (d directory) People(ctx context.Context, names []string) ([]jobs.Person, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	found, err := d.people(ctx, names)
	if errors.Is(err, ErrUnavailable) {
		// An outage is not the job's failure.
		return nil, &processor.PostponedError{Cause: err}
	}
	return found, err
}

func (d directory) people(ctx context.Context, names []string) (found []jobs.Person, _ error) {
	byName, err := d.named(ctx, names)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, name := range names {
		users, err := d.standingFor(ctx, name, byName)
		if err != nil {
			return nil, err
		}
		for _, user := range users {
			if !seen[user.ID] {
				seen[user.ID], found = true, append(found, personOf(user))
			}
		}
		if len(found) > people.MaxPeople {
			break
		}
	}
	return found, nil
}

// named reads in one query the users that are named one by one, and gives them by id and by address.
func (d directory) named(ctx context.Context, names []string) (map[string]User, error) {
	var single []string
	for _, name := range names {
		if _, _, many := cutSet(name); !many && checkUserName(name) == nil {
			single = append(single, foldUserName(name))
		}
	}
	if len(single) == 0 {
		return nil, nil
	}
	users, err := d.engine.store.UsersNamed(ctx, single)
	byName := make(map[string]User, 2*len(users))
	for _, user := range users {
		byName[user.ID], byName[user.Email] = user, user
	}
	return byName, err
}

func (d directory) standingFor(ctx context.Context, name string, byName map[string]User) (users []User, err error) {
	kind, set, many := cutSet(name)
	switch user, known := byName[foldUserName(name)]; {
	case !many && !known:
		return nil, nobody("there is no user %.200q", name)
	case !many && user.Disabled:
		return nil, nobody("the user %q is disabled", name)
	case !many:
		return []User{user}, nil
	case kind == "role" && !Role(set).Valid():
		return nil, nobody("there is no role %.200q; want %s", set, access.RoleNames)
	case kind == "role":
		users, err = d.engine.store.UsersInRole(ctx, Role(set), people.MaxPeople+1)
	case groupName.MatchString(set):
		users, err = d.engine.store.UsersInGroup(ctx, set, people.MaxPeople+1)
	}
	if err == nil && len(users) == 0 {
		return nil, nobody("nobody is in the %s %.200q", kind, set)
	}
	return users, err
}

// cutSet splits a name that stands for a group or a role.
func cutSet(name string) (kind, set string, ok bool) {
	kind, set, ok = strings.Cut(name, ":")
	return kind, set, ok && slices.Contains([]string{"group", "role"}, kind)
}

func foldUserName(name string) string {
	if strings.Contains(name, "@") {
		return access.FoldEmail(name)
	}
	return name
}

func nobody(format string, args ...any) error {
	return &people.NobodyError{Reason: fmt.Sprintf(format, args...)}
}

func personOf(user User) jobs.Person {
	return jobs.Person{ID: user.ID, Name: user.Name, Email: user.Email}
}
