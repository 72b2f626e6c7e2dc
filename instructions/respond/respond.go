// Package respond holds the node types with which a sync workflow answers its
// caller. They only leave jobs behind: [Read] makes the answer from those, so a
// repeated call gets the same one from any server.
package respond

import (
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

const (
	responseType = "response"
	messageType  = "response-message"
)

// All gives the package's node types.
func All() []instructions.Instruction { return []instructions.Instruction{Response(), Message()} }

// Answer is what an execution has to say to its caller.
type Answer struct {
	// Reply is set if it completed with a response node.
	Reply *Reply
	// Messages holds those of its response-message nodes, and of an end node that failed it.
	Messages []string
	// Refused is set if it failed because the workflow said no, and not because
	// something went wrong.
	Refused bool
}

// Read gives an execution's answer. It asks for the jobs only if it needs them.
func Read(workflow *nodes.Workflow, execution *jobs.Execution, readJobs func() ([]jobs.Job, error)) (Answer, error) {
	var answer Answer
	var speakers map[string]string
	failedAt := &nodes.Node{}
	for _, node := range workflow.All() {
		if node.Type == responseType || node.Type == messageType {
			if speakers == nil {
				speakers = map[string]string{}
			}
			speakers[node.Key] = node.Type
		}
		if failure := execution.Error; failure != nil && failure.Node == node.Key && failure.Status == jobs.Failed {
			failedAt = node
		}
	}
	if speakers != nil {
		list, err := readJobs()
		if err != nil {
			return answer, err
		}
		for _, job := range list {
			switch text, isText := job.Result.(string); {
			case job.Status != jobs.Resolved:
			case speakers[job.Node] == messageType && isText:
				answer.Messages = append(answer.Messages, text)
			case speakers[job.Node] == responseType && execution.Status == jobs.ExecutionCompleted:
				answer.Reply = replyOf(job.Result)
			}
		}
	}
	// Any other node's message is the engine's, and may tell of things inside.
	if failedAt.Type == "end" && setsMessage(failedAt) {
		answer.Messages = append(answer.Messages, execution.Error.Message)
	}
	answer.Refused = failedAt.Type == "end" || failedAt.Type == "condition" || failedAt.Type == "multi-conditions" || failedAt.Type == "query"
	return answer, nil
}

func setsMessage(node *nodes.Node) bool {
	config, _ := variables.Decode(node.Config) // no config has no message
	fields, _ := config.(map[string]any)
	return fields["message"] != nil
}
