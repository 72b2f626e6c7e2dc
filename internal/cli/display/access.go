package display

import (
	"cmp"
	"io"
	"strings"

	"github.com/trellis-workflow/trellis/sdk/client"
)

// Users writes a table of users.
func Users(w io.Writer, users []client.User) error {
	t := table{{"EMAIL", "ROLE", "STATE", "GROUPS", "NAME"}}
	for _, user := range users {
		state := "active"
		if user.Disabled {
			state = "disabled"
		} else if !user.HasPassword {
			state = "no password"
		}
		t.add(user.Email, user.Role, state, cmp.Or(shorten(strings.Join(user.Groups, ","), cellLimit), "-"), shorten(user.Name, cellLimit))
	}
	return t.write(w)
}

// Tokens writes a table of API tokens.
func Tokens(w io.Writer, tokens []client.Token) error {
	t := table{{"ID", "ROLE", "EXPIRES", "WORKFLOWS", "NAME"}}
	for _, token := range tokens {
		expires := "never"
		if token.ExpiresAt != nil {
			expires = moment(*token.ExpiresAt)
		}
		t.add(token.ID, token.Role, expires, cmp.Or(shorten(strings.Join(token.Workflows, ","), cellLimit), "(all)"), shorten(token.Name, cellLimit))
	}
	return t.write(w)
}
