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

// poll is the progress of a job that asks people.
type poll struct {
	// Waiting holds the people who have not decided, and Voters the ids of those who have.
	Waiting []seat
	Voters  []string
	Yes     int
	DueAt   time.Time
	// Values are those of the latest yes.
	Values map[string]any
	// Records lists all that was done with the job's tasks, in order.
	Records instructions.List
	// Verdict is set once an approval is decided, for when its branch has ended.
	Verdict string
}

// seat is one vote, and the person who holds it for now.
type seat struct {
	Person jobs.Person
	// Task is empty until it is their turn.
	Task string `json:",omitzero"`
}

func (p *poll) seats() int { return len(p.Waiting) + len(p.Voters) }

func (p *poll) seatOf(task string) int {
	return slices.IndexFunc(p.Waiting, func(s seat) bool { return s.Task == task && task != "" })
}

func (p *poll) includes(user string) bool {
	return slices.Contains(p.Voters, user) || slices.ContainsFunc(p.Waiting, func(s seat) bool { return s.Person.ID == user })
}

// count says whether the votes so far decide, and if so whether they say yes.
func (p *poll) count(mode string, share float64) (decided, yes bool) {
	needed := 1
	switch mode {
	case modeOne:
		return len(p.Voters) > 0, p.Yes > 0
	case modeAll:
		needed = p.seats()
	case modeShare:
		needed = moreThan(share, p.seats())
	}
	return p.Yes >= needed || p.Yes+len(p.Waiting) < needed, p.Yes >= needed
}

// moreThan gives the least number that is more than a share of the seats, or all
// of them. The share counts as it was written: as floats, 0.29 × 100 is under 29.
func moreThan(share float64, seats int) int {
	part, _ := new(big.Rat).SetString(strconv.FormatFloat(share, 'g', -1, 64))
	part.Mul(part, big.NewRat(int64(seats), 1))
	return min(int(new(big.Int).Quo(part.Num(), part.Denom()).Int64())+1, seats)
}

// record adds what a person did to the records.
func (p *poll) record(by jobs.Person, d *jobs.Decision, at time.Time) {
	record := map[string]any{
		"task": d.Task, "user": personValue(by), "action": d.Action, "comment": d.Comment, "at": at.UTC().Format(time.RFC3339Nano),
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
