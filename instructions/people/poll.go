package people

import (
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
)

// The modes: how many must say yes.
const (
	modeOne   = "one"
	modeAny   = "any"
	modeAll   = "all"
	modeShare = "share"
)

// poll is the progress of a job that asks people. Its lists only grow, so a vote
// does not store again all that went before it.
type poll struct {
	// People holds the assignees, of whom the first Asked have been given a task.
	People instructions.List
	Asked  int
	// Tasks holds a {task, user} for each task that was given, and Records what was
	// done with those that their assignee has closed.
	Tasks, Records instructions.List
	Votes, Yes     int
	// Values are those of the latest yes.
	Values map[string]any
	DueAt  time.Time
	// Verdict is set once an approval is decided, for when its branch has ended.
	Verdict string
}

func member(object any, name string) any { return object.(map[string]any)[name] }

func about(task string) func(any) bool {
	return func(entry any) bool { return member(entry, "task") == task }
}

// holder gives the assignee of a task that is open, and otherwise nil.
func (p *poll) holder(task string) any {
	i := slices.IndexFunc(p.Tasks, about(task))
	if i < 0 || slices.ContainsFunc(p.Records, about(task)) {
		return nil
	}
	return member(p.Tasks[i], "user")
}

// open gives the tasks that nobody has acted on.
func (p *poll) open() []any {
	closed := make(map[any]bool, len(p.Records))
	for _, record := range p.Records {
		closed[member(record, "task")] = true
	}
	return slices.DeleteFunc(slices.Clone(p.Tasks), func(entry any) bool { return closed[member(entry, "task")] })
}

// includes reports whether a user has voted, or is yet to.
func (p *poll) includes(user string) bool {
	isUser := func(person any) bool { return member(person, "id") == user }
	holds := func(entry any) bool { return isUser(member(entry, "user")) && member(entry, "delegatedTo") == nil }
	return slices.ContainsFunc(p.People[p.Asked:], isUser) || slices.ContainsFunc(p.open(), holds) || slices.ContainsFunc(p.Records, holds)
}

// count says whether the votes so far decide, and if so whether they say yes.
func (p *poll) count(mode string, share float64) (decided, yes bool) {
	needed := 1
	switch mode {
	case modeOne:
		return p.Votes > 0, p.Yes > 0
	case modeAll:
		needed = len(p.People)
	case modeShare:
		needed = moreThan(share, len(p.People))
	}
	return p.Yes >= needed || p.Yes+len(p.People)-p.Votes < needed, p.Yes >= needed
}

// moreThan gives the least number that is more than a share of the seats, or all
// of them. The share counts as it was written: as floats, 0.29 × 100 is under 29.
func moreThan(share float64, seats int) int {
	part, _ := new(big.Rat).SetString(strconv.FormatFloat(share, 'g', -1, 64))
	part.Mul(part, big.NewRat(int64(seats), 1))
	return min(int(new(big.Int).Quo(part.Num(), part.Denom()).Int64())+1, seats)
}

// record adds what a person did to the records.
func (p *poll) record(by any, d *jobs.Decision, at time.Time) {
	record := map[string]any{
		"task": d.Task, "user": by, "action": d.Action, "comment": d.Comment, "at": at.UTC().Format(time.RFC3339Nano),
	}
	if d.Values != nil {
		record["values"] = d.Values
	}
	if d.DelegatedTo != nil {
		record["delegatedTo"] = personValue(*d.DelegatedTo)
	}
	if d.ReassignedBy != "" {
		record["reassignedBy"] = d.ReassignedBy
	}
	p.Records = append(p.Records, record)
}

func personValue(p jobs.Person) map[string]any {
	return map[string]any{"id": p.ID, "name": p.Name, "email": p.Email}
}

func personOf(value any) jobs.Person {
	return jobs.Person{ID: member(value, "id").(string), Name: member(value, "name").(string), Email: member(value, "email").(string)}
}

// result is the job's result. If a vote decided, it is the last record.
func (p *poll) result(verdict string) map[string]any {
	result := map[string]any{"outcome": verdict, "records": append([]any{}, p.Records...), "action": nil, "user": nil, "comment": "", "values": map[string]any{}}
	if p.Values != nil {
		result["values"] = p.Values
	}
	if verdict != expired {
		last := p.Records[len(p.Records)-1].(map[string]any)
		result["action"], result["user"], result["comment"] = last["action"], last["user"], last["comment"]
	}
	return result
}

var resultVariables = []instructions.Variable{
	{Value: "outcome", Label: "Outcome"},
	{Value: "action", Label: "The deciding action"},
	{Value: "user", Label: "Who took it", Children: []instructions.Variable{{Value: "id", Label: "Id"}, {Value: "name", Label: "Name"}, {Value: "email", Label: "Email address"}}},
	{Value: "comment", Label: "Their comment"},
	{Value: "values", Label: "The values last accepted"},
	{Value: "records", Label: "Who did what, and when"},
}
