package engine_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/engine"
	"github.com/trellis-workflow/trellis/instructions"
)

// Shout is a node type of the program's own. Its fields are the node's config.
type Shout struct {
	Text  string `json:"text" doc:"What to shout."`
	Marks int    `json:"marks" minimum:"1" maximum:"5" doc:"How many exclamation marks."`
}

func (s Shout) Run(context.Context, *instructions.Call) (instructions.Outcome, error) {
	return instructions.Resolve(strings.ToUpper(s.Text) + strings.Repeat("!", s.Marks)), nil
}

const greeting = `
key: greet
nodes:
  - {key: loud, type: shout, config: {text: hello <<input.name>>}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.loud>>}}
`

func Example() {
	ctx := context.Background()
	// Add DataDir or Database, and executions outlast the program.
	trellis, err := engine.Open(ctx, engine.Config{Instructions: []instructions.Instruction{
		instructions.Define(instructions.Description{Type: "shout"}, Shout{Marks: 1}),
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer trellis.Close(ctx)

	if _, _, err := trellis.Publish(ctx, []byte(greeting)); err != nil {
		log.Fatal(err)
	}
	execution, err := trellis.Start(ctx, engine.StartRequest{
		Workflow: "greet", Input: map[string]any{"name": "world"}, Wait: time.Minute,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(execution.Status, execution.Output)
	// Output: completed HELLO WORLD!
}
