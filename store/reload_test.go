package store_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trellis-workflow/trellis/branches"
	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/instructions/calculate"
	"github.com/trellis-workflow/trellis/instructions/control"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store"
)

// One run never reads from the store. The other commits after every single step,
// throws its process away, and restores it from what was stored.
func TestReloadingAtEveryCommitChangesNothing(t *testing.T) {
	onEach(t, func(t *testing.T, s *store.Store) {
		registry, err := instructions.NewRegistry(append(slices.Concat(branches.All(), control.All(), calculate.All()),
			instructions.Define(instructions.Description{Type: "outside", AnyBranches: true}, outside{}))...)
		require.NoError(t, err)
		seen := map[jobs.Status]int{}
		for seed := range uint64(120) {
			g := graph{Rand: rand.New(rand.NewPCG(seed, 1))}
			text := "key: random\nnodes: " + g.chain(0, nil)
			file, problems := nodes.Parse([]byte(text))
			require.Empty(t, problems, text)
			program, problems := processor.Compile(file.Workflow, registry)
			require.Empty(t, problems, text)

			straight, straightJobs := simulate(t, s, program, seed, false)
			reloaded, reloadedJobs := simulate(t, s, program, seed, true)
			require.Equal(t, straightJobs, reloadedJobs, "seed %d: %s", seed, text)
			require.Equal(t, straight, reloaded, "seed %d: %s", seed, text)
			require.Len(t, reloadedJobs, reloaded.Jobs)
			for _, job := range reloadedJobs {
				seen[job.Status]++
			}
		}
		require.Zero(t, seen[jobs.Pending], "a finished execution has no pending job")
		for _, status := range []jobs.Status{jobs.Resolved, jobs.Failed, jobs.Error, jobs.Aborted, jobs.Cancelled} {
			require.Greater(t, seen[status], 5, "the graphs must reach the status %s", status)
		}
	})
}

// simulate runs a program to its end in a world that the seed decides.
func simulate(t *testing.T, s *store.Store, program *processor.Program, seed uint64, reload bool) (jobs.Execution, []jobs.Job) {
	ctx, random, world := t.Context(), rand.New(rand.NewPCG(seed, 2)), &world{now: epoch}
	id := fmt.Sprint(seed, reload)
	p := processor.Start(program, jobs.Execution{ID: id, Workflow: "random", Status: jobs.ExecutionPending, CreatedAt: epoch}, world)
	record, steps := &store.Record{}, 1<<30
	if reload {
		steps = 1
	}
	for !p.Execution().Status.Final() || p.Changed() {
		p.Run(ctx, steps)
		p.Claim(func() bool { return true })
		exit, err := p.Exit()
		require.NoError(t, err)
		require.NoError(t, s.Commit(record, store.Pass{Exit: exit, Catalog: 1}))
		if reload {
			loaded, err := s.Load(ctx, id)
			require.NoError(t, err)
			p, err = processor.Restore(program, loaded.Execution, loaded.Snapshot, world)
			require.NoError(t, err)
			record = loaded.Record
		}
		if !p.Runnable() && exit.Snapshot != nil && (exit.WakeAt.IsZero() || exit.WakeAt.After(world.now)) {
			world.act(t, random, p, exit)
		}
	}
	execution, err := s.Execution(ctx, id)
	require.NoError(t, err)
	page, err := s.Jobs(ctx, id, 0, 1<<20)
	require.NoError(t, err)
	execution.ID = ""
	return execution, page.Jobs
}

type world struct{ now time.Time }

func (w *world) Now() time.Time                      { return w.now }
func (w *world) Env() map[string]any                 { return nil }
func (w *world) CallbackURL(processor.Ticket) string { return "url" }

// act makes one of the things happen that an execution is waiting for.
func (w *world) act(t *testing.T, random *rand.Rand, p *processor.Process, exit *processor.Exit) {
	var choices []func()
	_, works := p.Running(func(processor.WorkID) bool { return false })
	for _, work := range works {
		choices = append(choices, func() { p.Finish(work.Do(t.Context())) })
	}
	for _, wait := range exit.Execution.WaitingFor {
		if wait.Ticket != 0 {
			ticket := processor.Ticket{CreatedAt: epoch, Job: wait.Job, Number: wait.Ticket}
			choices = append(choices, func() { require.NoError(t, p.Answer(t.Context(), ticket, random.IntN(9))) })
		}
	}
	if !exit.WakeAt.IsZero() {
		choices = append(choices, func() { w.now = exit.WakeAt })
	}
	require.NotEmpty(t, choices, "an unfinished execution must be waiting for something")
	choices[random.IntN(len(choices))]()
}

// outside does outside work, opens a branch, and fails its first attempt on odd values.
type outside struct {
	Value int `json:"value"`
}

func (o outside) Run(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	if o.Value%2 == 1 && call.Attempt == 1 {
		return instructions.Wait(), fmt.Errorf("%d is odd", o.Value)
	}
	call.State = o.Value
	return instructions.Delegate(instructions.Branch{Name: "a"}, instructions.Branch{Name: "b"}), nil
}

func (o outside) Resume(_ context.Context, call *instructions.Call) (instructions.Outcome, error) {
	call.State = call.State.(int) + 1
	if call.State == o.Value+1 {
		return instructions.Wait(), nil
	}
	return instructions.Resolve(len(call.Event.Scope.Root("jobsMapByNodeKey").(map[string]any))), nil
}

// graph writes random workflows.
type graph struct {
	*rand.Rand
	keys   int
	values []string
}

func (g *graph) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *graph) chain(depth int, loops []string) string {
	list := make([]string, g.IntN(3)+max(0, 2-depth))
	for i := range list {
		list[i] = g.node(depth, loops)
	}
	return "[" + strings.Join(list, ", ") + "]"
}

// number is an expression that depends on earlier results and on the round.
func (g *graph) number(loops []string) string {
	terms := []string{"system.version", fmt.Sprint(g.IntN(5))}
	if len(g.values) > 0 {
		terms = append(terms, "(jobsMapByNodeKey."+g.pick(g.values...)+" ?? 1) % 7")
	}
	if len(loops) > 0 {
		terms = append(terms, "scopes."+g.pick(loops...)+".index")
	}
	return "(" + strings.Join(terms, " + ") + ")"
}

func (g *graph) node(depth int, loops []string) string {
	g.keys++
	key, number := fmt.Sprint("n", g.keys), g.number(loops)
	head := "{key: " + key + g.pick("", "", "", "", ", timeout: 3h", ", retry: {attempts: 2, delay: 0s}") + ", type: "
	branches := func(loops []string, names ...string) string {
		for i, name := range names {
			names[i] = "{name: " + name + ", nodes: " + g.chain(depth+1, loops) + "}"
		}
		return ", branches: [" + strings.Join(names, ", ") + "]}"
	}
	kind := g.IntN(14)
	if depth >= 3 || g.keys > 30 {
		kind = g.IntN(7)
	}
	switch kind {
	case 0, 1, 2:
		g.values = append(g.values, key)
		return head + `calculation, config: {expression: "` + g.pick(number, number, number, "6 % ("+number+" % 3)") + `"}}`
	case 3:
		return head + fmt.Sprintf("delay, config: {duration: %dh}}", 1+g.IntN(4))
	case 4:
		return head + `condition, config: {expression: "` + number + ` % 3 > 0", rejectOnFalse: true}}`
	case 5:
		return head + g.pick(`output, config: {value: "<<jobsMapByNodeKey>>"}}`, `output, config: {value: "<<`+number+`>>"}}`, "callback}", "callback}", "callback}", "end}")
	case 6:
		return head + `outside, config: {value: "<<` + number + `>>"}}`
	case 7:
		return head + `condition, config: {expression: "` + number + ` % 2 == 0"}` + branches(loops, "then", "else")
	case 8, 9:
		return head + "parallel, config: {mode: " + g.pick("all", "any", "race", "allSettled") + "}" + branches(loops, "a", "b", "c")
	case 10:
		return head + "try" + branches(loops, [][]string{{"body", "catch"}, {"body", "finally"}, {"body", "catch", "finally"}}[g.IntN(3)]...)
	case 11:
		if g.IntN(2) == 0 {
			return head + "callback" + branches(loops, "register")
		}
		return head + "outside, config: {value: 2}" + branches(loops, "a", "b")
	}
	inner := append(slices.Clip(loops), key)
	body := branches(inner, "body")
	return head + fmt.Sprintf(`loop, config: {target: %d, concurrency: %d, onError: %s, collect: "<<%s>>", skip: "%s %% 5 == 0"}`,
		1+g.IntN(3), 1+g.IntN(3), g.pick("fail", "break", "continue"), g.number(inner), g.number(inner)) + body
}
