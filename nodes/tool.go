package nodes

import "github.com/go-json-experiment/json"

// The tools that agents are offered beside the workflows.
const (
	CheckTool  = "check_execution"
	AnswerTool = "answer_request"
)

func (c *checker) tool(w *Workflow) {
	if !w.Tool {
		return
	}
	if w.Key == CheckTool || w.Key == AnswerTool {
		c.report("", "tool", "the server has a tool of its own named "+w.Key, "give the workflow another key")
	}
	var schema struct {
		Type any `json:"type"`
	}
	if len(w.Input) > 0 && (json.Unmarshal(w.Input, &schema) != nil || schema.Type != "object") {
		c.report("", "input", "a tool's arguments are an object", "give the schema type: object")
	}
}
