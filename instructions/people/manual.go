package people

import (
	"cmp"
	"context"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Manual is the node type that has people fill in a form.
func Manual(directory Directory) instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "manual",
		Title:   "Manual task",
		Summary: "Gives people a form and buttons, and waits for them. A no rejects the job.",
		Group:   instructions.GroupPeople,
		Pure:    true,
		Waits:   true,
		Awaits:  jobs.WaitPerson,
		Result:  resultVariables,
	}, manual{question: question{Mail: true, directory: directory}, Mode: modeOne})
}

type manual struct {
	question
	Mode    string         `json:"mode" title:"Mode" enum:"one,all,any" doc:"With one, the first to act decides. With all, everyone must say yes. With any, one yes is enough, and it is rejected once all have said no."`
	Actions []manualAction `json:"actions,omitzero" title:"Actions" doc:"The task's buttons. By default there is one, submit."`
}

type manualAction struct {
	Key     instructions.Literal `json:"key" title:"Key" doc:"Its name in the result."`
	Title   string               `json:"title,omitzero" title:"Title" doc:"The button's text. By default it is the key."`
	Rejects bool                 `json:"rejects,omitzero" title:"Rejects" doc:"Whether it says no."`
	Values  map[string]any       `json:"values,omitzero" title:"Values" doc:"Values that it sets, over those that were filled in."`
}

func (m *manual) Prepare(site instructions.Site) error {
	if _, err := m.choices(); err != nil {
		return err
	}
	return m.prepare(site)
}

func (m *manual) choices() (choices []choice, _ error) {
	if len(m.Actions) == 0 {
		return []choice{{TaskAction: jobs.TaskAction{Key: "submit", Title: "Submit", Accepts: true}}}, nil
	}
	for _, action := range m.Actions {
		key := string(action.Key)
		if key == "" || key == jobs.ActionDelegate || slices.ContainsFunc(choices, func(c choice) bool { return c.Key == key }) {
			return nil, instructions.Invalid("actions", "each action needs a key of its own, other than %s; %.60q is not one", jobs.ActionDelegate, key)
		}
		choices = append(choices, choice{jobs.TaskAction{Key: key, Title: cmp.Or(action.Title, key), Accepts: !action.Rejects}, action.Values})
	}
	return choices, nil
}

func (m manual) asking(call *instructions.Call) (*asking, error) {
	choices, err := m.choices()
	if err != nil {
		return nil, err
	}
	return m.step(call, jobs.TaskManual, choices)
}

func (m manual) Run(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	a, err := m.asking(call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	return a.begin(ctx)
}

func (m manual) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	a, err := m.asking(call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	if call.Event.Kind == instructions.TimerDue {
		return a.conclude(expired), nil
	}
	if _, err := a.hear(); err != nil {
		return instructions.Outcome{}, err
	}
	switch decided, yes := a.poll.count(m.Mode, 0); {
	case !decided:
		return a.goOn(), nil
	case yes:
		return a.conclude(accepted), nil
	}
	return a.conclude(rejected), nil
}
