package nodes

// The limits of a workflow file.
const (
	// MaxFileSize is the size of the largest file, in bytes. It also bounds what
	// YAML aliases may expand to, and the stored form of a workflow.
	MaxFileSize = 8 << 20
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
