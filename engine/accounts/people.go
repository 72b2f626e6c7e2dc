package accounts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/instructions/people"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
)

// People finds the users that a node names: by id, email address, group or role.
// It stops once it has more than people.MaxPeople.
func (a *Accounts) People(ctx context.Context, names []string) (found []jobs.Person, _ error) {
	byName, err := a.named(ctx, names)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, name := range names {
		users, err := a.standingFor(ctx, name, byName)
		if err != nil {
			return nil, err
		}
		for _, user := range users {
			if !seen[user.ID] {
				seen[user.ID], found = true, append(found, PersonOf(user))
			}
		}
		if len(found) > people.MaxPeople {
			break
		}
	}
	return found, nil
}

// named reads in one query the users that are named one by one, and gives them by id and by address.
func (a *Accounts) named(ctx context.Context, names []string) (map[string]User, error) {
	var single []string
	for _, name := range names {
		if _, _, many := cutSet(name); !many && checkUserName(name) == nil {
			single = append(single, foldUserName(name))
		}
	}
	if len(single) == 0 {
		return nil, nil
	}
	users, err := a.store.UsersNamed(ctx, single)
	byName := make(map[string]User, 2*len(users))
	for _, user := range users {
		byName[user.ID], byName[user.Email] = user, user
	}
	return byName, err
}

func (a *Accounts) standingFor(ctx context.Context, name string, byName map[string]User) (users []User, err error) {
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
		users, err = a.store.UsersInRole(ctx, Role(set), people.MaxPeople+1)
	case groupName.MatchString(set):
		users, err = a.store.UsersInGroup(ctx, set, people.MaxPeople+1)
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

// PersonOf gives a user as tasks name them.
func PersonOf(user User) jobs.Person {
	return jobs.Person{ID: user.ID, Name: user.Name, Email: user.Email}
}
