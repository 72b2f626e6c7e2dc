package sdk

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/trellis-workflow/trellis/plugins/internal/wire"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
	"github.com/trellis-workflow/trellis/variables"
)

// host answers one step's questions, which the author's goroutines may ask at once.
type host struct {
	stream pluginv1.Plugin_StepsServer
	// cancel stops the step when a question goes unanswered, since a Scope has no way to say so.
	cancel context.CancelFunc

	mu     sync.Mutex
	known  map[reading]found
	err    error
	closed bool
}

type reading struct {
	root            variables.Root
	key             string
	whole, inBranch bool
}

type found struct {
	value any
	ok    bool
}

// ask gives nil if there is no answer. Only one caller may be asking.
func (h *host) ask(question *pluginv1.Question) *pluginv1.Answer {
	if h.closed || h.err != nil {
		return nil
	}
	var message *pluginv1.HostMessage
	err := h.stream.Send(&pluginv1.PluginMessage{Message: &pluginv1.PluginMessage_Question{Question: question}})
	if err == nil {
		message, err = h.stream.Recv()
	}
	if reason := message.GetAnswer().GetError(); reason != "" {
		err = errors.New(reason)
	}
	h.note(err)
	return message.GetAnswer()
}

func (h *host) note(err error) {
	if err != nil {
		h.err = fmt.Errorf("asking the server: %w", err)
		h.cancel()
	}
}

func (h *host) read(r reading) (any, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if known, ok := h.known[r]; ok {
		return known.value, known.ok
	}
	read := &pluginv1.Read{Root: string(r.root)}
	if !r.whole {
		read.Key = new(wire.Text(r.key))
	}
	answer := h.ask(&pluginv1.Question{Question: &pluginv1.Question_Read{Read: read}, InBranch: r.inBranch})
	var codec wire.Codec
	known := found{codec.Decode("the answer", answer.GetValue()), answer != nil && !answer.GetMissing()}
	h.note(codec.Err)
	if h.known == nil {
		h.known = map[reading]found{}
	}
	h.known[r] = known
	return known.value, known.ok
}

// close frees the stream for the next step, and tells if a question went unanswered.
func (h *host) close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	return h.err
}

// scope is a variables.Scope that fetches what is read, when it is first read.
type scope struct {
	host     *host
	inBranch bool
}

func (s *scope) Root(root variables.Root) any {
	value, _ := s.host.read(reading{root: root, whole: true, inBranch: s.inBranch})
	return value
}

func (s *scope) Member(root variables.Root, key string) (any, bool) {
	return s.host.read(reading{root: root, key: key, inBranch: s.inBranch})
}
