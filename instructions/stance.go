package instructions

// Stance says what a waiting job is doing, for a type whose waits are not all
// alike. An outcome that has one also replaces the job's timer with its Until,
// even if that is zero.
type Stance string

// The stances of a waiting job.
const (
	// Unbegun is a job that nobody has taken on. If it is its execution's first,
	// the execution is still pending.
	Unbegun Stance = "unbegun"
	// Underway is a job that somebody is working on, so the execution is in progress.
	Underway Stance = "underway"
	// Awaiting is a job that waits for what its description says.
	Awaiting Stance = "awaiting"
	// Resting is a job that waits only for its timer or its branches.
	Resting Stance = "resting"
)
