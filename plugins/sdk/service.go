package sdk

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/plugins/internal/wire"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

// maxPrepared is how many nodes are kept prepared. The host is asked again for the rest.
const maxPrepared = 4096

// service is the plugin's side of the protocol.
type service struct {
	pluginv1.UnimplementedPluginServer
	registry *instructions.Registry
	prepared *lru.Cache[uint64, *prepared]
	// stepping is held for reading by each step.
	stepping sync.RWMutex

	mu sync.Mutex
	// cancelled holds the moments at which the calls that are still running were cancelled.
	cancelled map[*time.Time]struct{}
}

type prepared struct {
	node   *nodes.Node
	action instructions.Action
}

func newService(types []Instruction) (*service, error) {
	registry, err := instructions.NewRegistry(types...)
	cache, _ := lru.New[uint64, *prepared](maxPrepared) // fails only for a size below 1
	return &service{registry: registry, prepared: cache, cancelled: map[*time.Time]struct{}{}}, err
}

func (s *service) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.DescribeReply, error) {
	reply := new(pluginv1.DescribeReply)
	for _, description := range s.registry.Descriptions() {
		data, err := json.Marshal(description)
		if err != nil {
			return nil, fmt.Errorf("describing %s: %w", description.Type, err)
		}
		reply.Descriptions = append(reply.Descriptions, data)
	}
	return reply, nil
}

func (s *service) Prepare(ctx context.Context, node *pluginv1.Node) (*pluginv1.PrepareReply, error) {
	defer s.watch(ctx)()
	result, err := s.describeResult(node)
	return &pluginv1.PrepareReply{Result: result, Problems: wire.EncodeProblems(instructions.ProblemsOf(err))}, nil
}

func (s *service) describeResult(node *pluginv1.Node) (_ []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "checking a node panicked: %v\n%s", cause, debug.Stack())
			err = fmt.Errorf("the plugin panicked while checking this node: %v", cause)
		}
	}()
	ready, err := s.prepare(node)
	if err != nil {
		return nil, err
	}
	if describer, ok := ready.action.(instructions.ResultDescriber); ok {
		return json.Marshal(describer.DescribeResult())
	}
	return nil, nil
}

func (s *service) prepare(node *pluginv1.Node) (*prepared, error) {
	site, constants, err := wire.DecodeNode(node)
	if err != nil {
		return nil, fmt.Errorf("reading the node: %w", err)
	}
	instruction, known := s.registry.Lookup(site.Node.Type)
	if !known {
		return nil, fmt.Errorf("the plugin has no type %s", site.Node.Type)
	}
	// The binary may have been replaced since the host checked the config.
	if _, problems := instruction.CompileConfig(site.Node.Config); len(problems) > 0 {
		return nil, problems
	}
	action, err := instruction.Prepare(site, constants)
	return &prepared{site.Node, action}, err
}

// watch notes when a call is cancelled, until the function that it gives is called.
func (s *service) watch(ctx context.Context) (returned func()) {
	var since time.Time
	var done bool
	stop := context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !done {
			since, s.cancelled[&since] = time.Now(), struct{}{}
		}
	})
	return func() {
		stop()
		s.mu.Lock()
		defer s.mu.Unlock()
		done = true
		delete(s.cancelled, &since)
	}
}

func (s *service) Health(context.Context, *pluginv1.HealthRequest) (*pluginv1.HealthReply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var overdue time.Duration
	for since := range s.cancelled {
		overdue = max(overdue, time.Since(*since))
	}
	return &pluginv1.HealthReply{Overdue: durationpb.New(overdue)}, nil
}
