package api

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func (s *server) userRoutes() []route {
	return []route{{
		id: "listUsers", summary: "List users by email address",
		method: http.MethodGet, path: "/v1/users", query: paged(), replies: ok(client.List[client.User]{}),
		handle: func(c *call) error { return sendStored(c, s.accounts.Users, emailOf, userOf) },
	}, {
		id: "listPeople", summary: "List users by email address, to choose assignees from",
		method: http.MethodGet, path: "/v1/people", role: access.Editor, query: paged(), replies: ok(client.List[client.Person]{}),
		handle: func(c *call) error {
			return sendStored(c, s.accounts.Users, emailOf, func(u accounts.User) client.Person { return client.Person(accounts.PersonOf(u)) })
		},
	}, {
		id: "createUser", summary: "Add a user",
		method: http.MethodPost, path: "/v1/users", handle: s.createUser,
		body:    &payload{like: client.CreateUserRequest{}, required: true},
		replies: []reply{{http.StatusCreated, "The user is stored.", client.User{}}},
	}, {
		id: "getUser", summary: "Read a user, by id or email address",
		method: http.MethodGet, path: "/v1/users/{id}", handle: s.getUser, replies: ok(client.User{}),
	}, {
		id: "updateUser", summary: "Change a user; 409 if no admin would be left",
		method: http.MethodPatch, path: "/v1/users/{id}", handle: s.updateUser,
		body: &payload{like: client.UpdateUserRequest{}, required: true}, replies: ok(client.User{}),
	}, {
		id: "deleteUser", summary: "Remove a user, with their sessions and tokens; 409 if no admin would be left",
		method: http.MethodDelete, path: "/v1/users/{id}", handle: s.deleteUser,
		replies: []reply{{http.StatusNoContent, "The user is removed.", nil}},
	}}
}

func (s *server) createUser(c *call) error {
	body, change, err := c.readUserChange("id")
	if err != nil {
		return err
	}
	id := field[string](body, "id", "text")
	if err := body.err(); err != nil {
		return err
	}
	user, err := s.accounts.CreateUser(c.r.Context(), id, change)
	if err != nil {
		return err
	}
	c.noteUser(user, change)
	return c.sendJSON(http.StatusCreated, new(userOf(user)))
}

func (s *server) getUser(c *call) error {
	user, err := s.accounts.User(c.r.Context(), c.param("id"))
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, new(userOf(user)))
}

func (s *server) updateUser(c *call) error {
	body, change, err := c.readUserChange()
	if err != nil {
		return err
	}
	if err := body.err(); err != nil {
		return err
	}
	user, err := s.accounts.UpdateUser(c.r.Context(), c.param("id"), change)
	if err != nil {
		return err
	}
	c.noteUser(user, change)
	return c.sendJSON(http.StatusOK, new(userOf(user)))
}

func (s *server) deleteUser(c *call) error {
	user, err := s.accounts.User(c.r.Context(), c.param("id"))
	if err == nil {
		err = s.accounts.DeleteUser(c.r.Context(), user.ID)
	}
	if err != nil {
		return err
	}
	c.noteUser(user, accounts.UserChange{})
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

func (c *call) readUserChange(more ...string) (*fields, accounts.UserChange, error) {
	known := slices.Concat([]string{"name", "email", "role", "groups", "disabled", "password"}, more)
	body, err := c.readFields("the fields are "+strings.Join(known, ", "), known...)
	change := accounts.UserChange{
		Name: given[string](&body, "name", "text"), Email: given[string](&body, "email", "text"),
		Role: (*accounts.Role)(given[string](&body, "role", "text")), Disabled: given[bool](&body, "disabled", "true or false"),
		Password: given[string](&body, "password", "text"),
	}
	if groups := body.textList("groups"); groups != nil {
		change.Groups = &groups
	}
	return &body, change, err
}

func (c *call) noteUser(user accounts.User, change accounts.UserChange) {
	c.note("email", user.Email)
	c.note("role", string(user.Role))
	c.note("groups", strings.Join(user.Groups, " "))
	if change.Disabled != nil {
		c.note("disabled", strconv.FormatBool(user.Disabled))
	}
	if change.Password != nil {
		c.note("password", "changed")
	}
}

func emailOf(u accounts.User) string { return u.Email }

func userOf(u accounts.User) client.User {
	return client.User{
		ID: u.ID, Name: u.Name, Email: u.Email, Role: string(u.Role), Groups: u.Groups,
		Disabled: u.Disabled, HasPassword: u.PasswordHash != "", CreatedAt: u.CreatedAt,
	}
}
