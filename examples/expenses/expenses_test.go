package expenses

import (
	"net/http"
	"net/url"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/mail/mailtest"
	"github.com/trellis-workflow/trellis/internal/servertest"
	"github.com/trellis-workflow/trellis/sdk/client"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

func TestANewRowIsDecidedFromMailedLinks(t *testing.T) {
	office, smtp := dbtest.NewSource(t, "sqlite"), mailtest.Start(t)
	office.Do(`CREATE TABLE expenses (id INTEGER PRIMARY KEY, employee TEXT, manager TEXT, purpose TEXT, amount INTEGER, status TEXT, decided_by TEXT)`)
	server := servertest.Start(t, servertest.Options{Args: []string{"--smtp", smtp.URL, "--mail-from", mailtest.From}})
	_, err := server.Client.SetSource(t.Context(), "office", office.URL)
	require.NoError(t, err)
	for id, groups := range map[string][]string{"employee": nil, "manager": nil, "accountant": {"finance"}} {
		_, err := server.Client.CreateUser(t.Context(), client.CreateUserRequest{ID: id, Email: id + "@example.com", Role: "task-only", Groups: groups})
		require.NoError(t, err)
	}
	server.PublishFile("workflow.yaml")

	decide := func(user, action string) {
		mail := smtp.Next()
		require.Equal(t, []string{user + "@example.com"}, mail.Recipients)
		reply, err := http.PostForm(regexp.MustCompile(`http://\S+`).FindString(mail.Text), url.Values{"action": {action}})
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		require.Equal(t, http.StatusOK, reply.StatusCode)
	}
	// told waits for the latest execution, and gives the title of its last task.
	told := func() string {
		executions, err := server.Client.Executions(t.Context(), client.ExecutionFilter{})
		require.NoError(t, err)
		tasks, err := server.Client.ExecutionTasks(t.Context(), server.Finished(executions.Items[0].ID).ID, client.Page{})
		require.NoError(t, err)
		require.Equal(t, "employee", tasks.Items[0].Assignee.ID)
		return tasks.Items[0].Title
	}

	office.Do(`INSERT INTO expenses (id, employee, manager, purpose, amount) VALUES (1, 'employee', 'manager', 'Train ticket', 80)`)
	decide("manager", "approve")
	require.Equal(t, "Train ticket: approved", told())
	require.Equal(t, "approved by manager@example.com", office.Texts(`SELECT status || ' by ' || decided_by FROM expenses WHERE id = 1`))

	office.Do(`INSERT INTO expenses (id, employee, manager, purpose, amount) VALUES (2, 'employee', 'manager', 'Laptop', 2400)`)
	decide("manager", "approve")
	decide("accountant", "reject")
	require.Equal(t, "Laptop: rejected", told())
	require.Equal(t, "rejected by accountant@example.com", office.Texts(`SELECT status || ' by ' || decided_by FROM expenses WHERE id = 2`))
}
