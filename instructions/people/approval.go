package people

import (
	"context"
	"slices"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

// Approval is the node type that has people approve or reject.
func Approval(directory Directory) instructions.Instruction {
	return instructions.Define(instructions.Description{
		Type:    "approval",
		Title:   "Approval",
		Summary: "Asks people to approve, and runs the branch named after the outcome. Only an approval lets the nodes after it run.",
		Group:   instructions.GroupPeople,
		Pure:    true,
		Waits:   true,
		Awaits:  jobs.WaitPerson,
		Result:  resultVariables,
		Branches: []instructions.BranchDescription{
			{Name: approved, Summary: "Runs when enough have approved."},
			{Name: rejected, Summary: "Runs when too few are left who could approve."},
			{Name: returned, Summary: "Runs when anyone sends the request back. Having it gives the tasks that button."},
			{Name: expired, Summary: "Runs when the deadline passes."},
		},
	}, approval{question: question{Mail: true, directory: directory}, Mode: modeAll, Share: 0.5})
}

type approval struct {
	question
	Mode       string   `json:"mode" title:"Mode" enum:"all,any,share,one" doc:"Who must approve: all, any one of them, or more than a share. With one, the first to act decides either way."`
	Share      float64  `json:"share" title:"Share" minimum:"0" maximum:"1" doc:"For the mode share: more than this part of the assignees must approve. 0.5 is a majority."`
	Returnable bool     `json:"returnable,omitzero" title:"May be returned" doc:"Let an assignee send the request back, even without a returned branch."`
	ContinueOn []string `json:"continueOn,omitzero" title:"Continue on" doc:"The outcomes besides approved after which the next node runs: any of rejected, returned and expired."`
}

const actionReturn = "return"

var approvalChoices = []choice{
	{TaskAction: jobs.TaskAction{Key: "approve", Title: "Approve", Accepts: true}},
	{TaskAction: jobs.TaskAction{Key: "reject", Title: "Reject"}},
	{TaskAction: jobs.TaskAction{Key: actionReturn, Title: "Return"}},
}

func (p *approval) Prepare(site instructions.Site) error {
	// A share that is set to no effect would leave its author with a rule that they did not mean.
	if written, _ := variables.Decode(site.Node.Config); p.Mode != modeShare && written.(map[string]any)["share"] != nil {
		return instructions.Invalid("share", "goes with mode: share")
	}
	for _, verdict := range p.ContinueOn {
		if verdict != rejected && verdict != returned && verdict != expired {
			return instructions.Invalid("continueOn", "want rejected, returned or expired, got %.60q", verdict)
		}
	}
	return p.prepare(site)
}

func (p approval) asking(call *instructions.Call) (*asking, error) {
	if p.Returnable || hasBranch(call.Node, returned) {
		return p.step(call, jobs.TaskApproval, approvalChoices)
	}
	return p.step(call, jobs.TaskApproval, approvalChoices[:2])
}

func hasBranch(node *nodes.Node, name string) bool {
	return slices.ContainsFunc(node.Branches, func(b nodes.Branch) bool { return b.Name == name })
}

func (p approval) Run(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	a, err := p.asking(call)
	if err != nil {
		return instructions.Outcome{}, err
	}
	return a.begin(ctx)
}

func (p approval) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	a, err := p.asking(call)
	switch event := call.Event; {
	case err != nil:
		return instructions.Outcome{}, err
	case event.Failure != nil:
		return instructions.PassOn(event.Failure), nil
	case event.Kind == instructions.BranchEnded:
		return a.conclude(a.poll.Verdict), nil
	case event.Kind == instructions.TimerDue:
		return p.decide(a, expired), nil
	}
	vote, err := a.hear()
	switch decided, yes := a.poll.count(p.Mode, p.Share); {
	case err != nil:
		return instructions.Outcome{}, err
	case vote == actionReturn:
		return p.decide(a, returned), nil
	case !decided:
		return a.goOn(), nil
	case yes:
		return p.decide(a, approved), nil
	}
	return p.decide(a, rejected), nil
}

// decide ends the asking. Where the path is to stop, the job settles only after
// the verdict's branch has run.
func (p *approval) decide(a *asking, verdict string) instructions.Outcome {
	left := jobs.TaskWithdrawn
	if verdict == expired {
		left = jobs.TaskExpired
	}
	for _, entry := range a.poll.open() {
		a.attach = append(a.attach, &jobs.TaskClosing{Task: member(entry, "task").(string), Status: left, At: a.call.Now})
	}
	a.poll.Verdict = verdict

	outcome := a.conclude(verdict)
	if slices.Contains(p.ContinueOn, verdict) {
		outcome.Status = jobs.Resolved
	}
	if hasBranch(a.call.Node, verdict) {
		if outcome.Branches = []instructions.Branch{{Name: verdict}}; outcome.Status != jobs.Resolved {
			outcome.Status, outcome.Decided = jobs.Pending, true
		}
	}
	return outcome
}
