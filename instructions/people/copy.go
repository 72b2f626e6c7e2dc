package people

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// Copy is the node type cc, which shows people something and goes on.
func Copy(directory Directory) instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "cc",
		Title:   "Send a copy",
		Summary: "Puts data into people's inboxes for them to read, and goes on without waiting.",
		Group:   instructions.GroupPeople,
		Pure:    true,
		Tells:   true,
		Result:  informedVariables,
	}, carbonCopy{directory: directory})
}

type carbonCopy struct {
	To          instructions.Template `json:"to" title:"To" widget:"people" doc:"Who is told: a user's id or email address, group:NAME or role:NAME, or a list of these."`
	Title       string                `json:"title,omitzero" title:"Title" doc:"By default it is the node's."`
	Description string                `json:"description,omitzero" title:"Description" widget:"textarea" doc:"Plain text."`
	Data        any                   `json:"data,omitzero" title:"Data" doc:"What they are to look at. They see nothing else of the execution."`
	Mail        bool                  `json:"mail,omitzero" title:"Send mail" doc:"Also mail each a link to it, if the server sends mail."`

	directory Directory
}

func (c *carbonCopy) Prepare(instructions.Site) error { return checkNames("to", c.To) }

func (c carbonCopy) Run(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	return inform(ctx, call, c.directory, c.To, jobs.Task{
		Kind: jobs.TaskCopy, Title: c.Title, Mail: c.Mail && c.directory.CanMail(),
		Form: &jobs.TaskForm{Description: c.Description, Data: c.Data},
	})
}

var informedVariables = []instructions.Variable{{Value: "users", Label: "The ids of those who were told"}}

// inform gives people a task that asks for nothing, and resolves.
func inform(ctx context.Context, call *instructions.Call, directory Directory, to instructions.Template, model jobs.Task) (instructions.Outcome, error) {
	people, err := find(ctx, directory, to, call.Scope)
	if err != nil {
		return notFound("to", err)
	}
	model.Status = jobs.TaskInformed
	users, attach := make([]any, len(people)), make([]jobs.Attachment, len(people))
	for i, person := range people {
		users[i], attach[i] = person.ID, taskFor(call, model, person)
	}
	return instructions.Outcome{Status: jobs.Resolved, Result: map[string]any{"users": users}, Attach: attach}, nil
}
