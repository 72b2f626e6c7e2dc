package nodes

import (
	"bytes"
	"fmt"
)

// The limits of a workflow file.
const (
	// MaxFileSize is the size of the largest file, in bytes. It also bounds what
	// YAML aliases may expand to, and the stored form of a workflow.
	MaxFileSize = 8 << 20
	// MaxMarks is the most punctuation marks in a file and in its stored form. A
	// file's cost in memory follows their number, at up to a kilobyte for each.
	MaxMarks = 500_000
	// MaxNodes is the most nodes in a workflow, those in branches included.
	MaxNodes = 10_000
	// MaxBranchDepth is how deep branches may nest.
	MaxBranchDepth = 64
	// MaxValueDepth is how deep objects and lists may nest in a config or a
	// schema, itself included.
	MaxValueDepth = 200
	// MaxKeyLength is the most characters in a key or a branch's name.
	MaxKeyLength = 128
	// MaxAttempts is the most attempts that a [Retry] may ask for.
	MaxAttempts = 1000
	// MaxProblems is the most problems reported for one file.
	MaxProblems = 100
)

// Each value but the first needs one of the marks of its format. YAML's include
// those of every other token, since the library queues tokens before it parses them.
const (
	jsonMarks = ",[{"
	yamlMarks = `,[]{}:-?#&*!'"`
)

// crowded reports whether text has more than MaxMarks of the marks.
func crowded(text []byte, marks string) bool {
	count := 0
	for _, mark := range []byte(marks) {
		count += bytes.Count(text, []byte{mark})
	}
	return count > MaxMarks
}

// maxNesting stops the readers early. It is above the deepest file that the
// limits allow, so that a near miss is told which limit it broke.
const maxNesting = 2 * (4*MaxBranchDepth + MaxValueDepth)

// maxPathLength keeps a huge field name from being copied into every problem below
// it. Such a problem has the path of an enclosing value, and its own line.
const maxPathLength = 4096

// What is said of a workflow that breaks a limit.
var (
	tooLarge = Problem{
		Message:    fmt.Sprintf("the workflow is larger than the limit of %d MiB", MaxFileSize>>20),
		Suggestion: "pass large data as input, or move nodes into a subflow",
	}
	tooCrowded = Problem{
		Message:    fmt.Sprintf("the workflow has more than the limit of %d commas, brackets and other marks", MaxMarks),
		Suggestion: tooLarge.Suggestion,
	}
	tooManyNodes = Problem{
		Path:       "nodes",
		Message:    fmt.Sprintf("the workflow has more than the limit of %d nodes", MaxNodes),
		Suggestion: "move some into a subflow",
	}
	tooDeep = Problem{
		Message:    "the file is nested too deep",
		Suggestion: fmt.Sprintf("branches may nest %d deep, and values %d deep", MaxBranchDepth, MaxValueDepth),
	}
	tooManyProblems = Problem{
		Message:    "there are more problems than are listed here",
		Suggestion: "mend these and check again",
	}
)
