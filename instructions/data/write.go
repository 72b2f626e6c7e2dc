package data

import (
	"context"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/sources"
)

func defineCreate(t target) instructions.Instruction {
	return instructions.Define(describe(instructions.Description{
		Type:    "create",
		Title:   "Create a row",
		Summary: "Inserts a row exactly once, and gives it as it is stored.",
	}), create{target: t})
}

type create struct {
	target
	Values map[string]any `json:"values" title:"Values" widget:"values" doc:"Values by column. The other columns get their defaults."`
}

func (c create) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	return resolve(c.write(ctx, call, func(ctx context.Context, session *sources.Session) (any, error) {
		return session.Insert(ctx, string(c.Table), c.Values)
	}))
}

func defineUpdate(t target) instructions.Instruction {
	return instructions.Define(describe(instructions.Description{
		Type:    "update",
		Title:   "Update rows",
		Summary: "Sets columns in the rows that match, exactly once, and gives their number. It needs a filter.",
	}), update{selection: selection{target: t}})
}

type update struct {
	selection
	Values map[string]any `json:"values" title:"Values" widget:"values" doc:"New values by column."`
}

func (u *update) Prepare(site instructions.Site) error { return u.prepareNarrow(site) }

func (u update) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	filter, err := u.parse(u.Filter)
	if err != nil {
		return instructions.Outcome{}, err
	}
	return resolve(u.write(ctx, call, func(ctx context.Context, session *sources.Session) (any, error) {
		return session.Update(ctx, string(u.Table), filter, u.Values)
	}))
}

func defineDestroy(t target) instructions.Instruction {
	return instructions.Define(describe(instructions.Description{
		Type:    "destroy",
		Title:   "Delete rows",
		Summary: "Deletes the rows that match, exactly once, and gives their number. It needs a filter.",
	}), destroy{selection{target: t}})
}

type destroy struct{ selection }

func (d *destroy) Prepare(site instructions.Site) error { return d.prepareNarrow(site) }

func (d destroy) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	filter, err := d.parse(d.Filter)
	if err != nil {
		return instructions.Outcome{}, err
	}
	return resolve(d.write(ctx, call, func(ctx context.Context, session *sources.Session) (any, error) {
		return session.Delete(ctx, string(d.Table), filter)
	}))
}
