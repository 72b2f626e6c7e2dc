package people_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/engine/accounts"
	"github.com/trellis-workflow/trellis/jobs"
)

const shipping = `config: {assignees: [a, b], title: Ship <<input.order>>, data: <<input>>,
      schema: {type: object, required: [parcel, express], properties: {parcel: {type: string}}},
      actions: [{key: ship, values: {express: false}}, {key: rush, values: {express: <<input.vip>>}}, {key: refuse, rejects: true}]}`

func TestAFormIsCheckedOnlyForAYes(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		id := o.ask("manual", shipping, `{"order": 17, "vip": true}`)
		task := o.task(id, "a")
		require.Equal(t, "Ship 17", task.Title)
		require.Equal(t, o.Value(`{"order": 17, "vip": true}`), task.Form.Data)
		require.ErrorContains(t, o.try(task, "ship", `{"parcel": 1}`), "values.parcel")
		require.ErrorContains(t, o.try(task, "shp", `{}`), "must be one of ship, rush, refuse")
		require.ErrorContains(t, o.try(task, "ship", `{"parcel": "`+strings.Repeat("x", engine.MaxTaskValues)+`"}`), "at most 256 KiB")
		require.Equal(t, "a:open b:open", o.standing(id))

		require.NoError(t, o.try(task, "rush", `{"parcel": "A1", "express": false}`))
		result := o.result(id)
		require.Equal(t, "rush", result["action"])
		require.Equal(t, o.Value(`{"parcel": "A1", "express": true}`), result["values"])
		require.Equal(t, "a:decided b:withdrawn", o.standing(id))

		id = o.ask("manual", shipping, `{"order": 18}`)
		o.vote(id, "b:refuse")
		require.Equal(t, jobs.Rejected, o.failure(id).Status)
	})
}

func TestATaskWithoutAFormTakesNoValues(t *testing.T) {
	o := open(t)
	id := o.ask("manual", `config: {assignees: [a, b], mode: all}`, "")
	require.ErrorContains(t, o.try(o.task(id, "a"), "submit", `{"amount": 1}`), "this task has no form")
	o.vote(id, "a:submit b:submit")
	require.Equal(t, "accepted", o.result(id)["outcome"])
}

func TestADraftIsKeptAndDecidesNothing(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		id := o.ask("manual", shipping, `{"order": 17}`)
		draft := engine.TaskDraft{Values: o.Value(`{"parcel": 9007199254740993}`).(map[string]any), Comment: "half\x00done"}
		_, err := o.SaveTaskDraft(t.Context(), o.task(id, "a"), draft)
		require.NoError(t, err)
		o.Restart(time.Hour)
		task := o.task(id, "a")
		require.Equal(t, &draft, task.Draft)
		require.Equal(t, "a:open b:open", o.standing(id))

		o.vote(id, "b:refuse")
		_, err = o.SaveTaskDraft(t.Context(), task, draft)
		require.ErrorIs(t, err, engine.ErrWithdrawn)
		require.Nil(t, o.task(id, "a").Draft)
	})
}

func TestNobodyToAskFailsTheJob(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		_, err := o.Accounts().UpdateUser(t.Context(), "d", accounts.UserChange{Disabled: new(true)})
		require.NoError(t, err)
		for who, message := range map[string]string{
			`[]`:                   "the list is empty",
			`[[], []]`:             "the list is empty",
			`null`:                 "a name is missing",
			`["a", null]`:          "a name is missing",
			`["a", "z"]`:           `there is no user "z"`,
			`"a\u0000"`:            `there is no user "a\x00"`,
			`"d"`:                  `the user "d" is disabled`,
			`["a", "group:other"]`: `nobody is in the group "other"`,
			`"group:%"`:            `nobody is in the group "%"`,
			`"role:admin"`:         `nobody is in the role "admin"`,
			`"role:boss"`:          `there is no role "boss"`,
		} {
			for kind, field := range map[string]string{"approval": "assignees", "manual": "assignees", "cc": "to", "notification": "to"} {
				id := o.ask(kind, `config: {`+field+`: <<input.who>>}`, `{"who": `+who+`}`)
				failure := o.failure(id)
				require.Equal(t, jobs.Failed, failure.Status)
				require.Contains(t, failure.Message, field+": "+message)
				require.Empty(t, o.standing(id))
			}
		}
		id := o.ask("cc", `config: {to: <<input>>}`, `[`+strings.Repeat(`"a",`, 1000)+`"a"]`)
		require.Contains(t, o.failure(id).Message, "at most 1000 people")
	})
}

func TestATaskShowsSecretsMaskedAndLargeDataWhole(t *testing.T) {
	onEach(t, func(t *testing.T, o *office) {
		_, err := o.SetEnv(t.Context(), "PIN", "open-sesame", true)
		require.NoError(t, err)
		long := strings.Repeat("x", 100_000)
		id := o.ask("manual", `config: {assignees: [a, b], title: "<<input.lead>><<env.PIN>>", data: {pin: <<env.PIN>>, long: <<input.long>>}}`,
			`{"lead": "\u0000`+strings.Repeat("-", 294)+`", "long": "`+long+`"}`)
		task := o.task(id, "b")
		require.NotContains(t, task.Title, "open")
		require.NotContains(t, task.Form.Data.(map[string]any)["pin"], "sesame")
		require.Equal(t, long, task.Form.Data.(map[string]any)["long"])
	})
}
