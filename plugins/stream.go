package plugins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

const (
	// maxIdleStreams is how many streams are kept for later steps. Opening one costs about as much as a step.
	maxIdleStreams = 128
	// lastReply is how long a step that is out of time has left to hand over its log.
	lastReply = 250 * time.Millisecond
)

// errUnsent marks the error of a step that the plugin certainly did not get.
var errUnsent = errors.New("the step was not sent")

// stream carries one step at a time. Closing it cancels that step.
type stream struct {
	pluginv1.Plugin_StepsClient
	open  func() (pluginv1.Plugin_StepsClient, error)
	close context.CancelFunc
}

// exchange sends a step, answers the plugin's questions, and gives its reply.
func (p *process) exchange(ctx context.Context, step *pluginv1.Step, answer func(*pluginv1.Question) *pluginv1.Answer) (*pluginv1.Reply, error) {
	message := &pluginv1.HostMessage{Message: &pluginv1.HostMessage_Step{Step: step}}
	for ctx.Err() == nil {
		s, reused := p.takeStream()
		spare := context.AfterFunc(ctx, func() {
			if ctx.Err() == context.DeadlineExceeded {
				time.AfterFunc(lastReply, s.close)
			} else {
				s.close()
			}
		})
		reply, sent, err := s.converse(message, answer)
		if spare() && err == nil {
			p.keepStream(s)
		} else {
			s.close()
		}
		switch {
		case err == nil:
			return reply, nil
		case ctx.Err() != nil:
		case sent || status.Code(err) == codes.ResourceExhausted:
			return nil, p.explain(err)
		case !reused:
			return nil, fmt.Errorf("%w: %w", errUnsent, p.explain(err))
		}
	}
	return nil, ctx.Err()
}

func (s *stream) converse(message *pluginv1.HostMessage, answer func(*pluginv1.Question) *pluginv1.Answer) (_ *pluginv1.Reply, sent bool, err error) {
	if s.Plugin_StepsClient == nil {
		if s.Plugin_StepsClient, err = s.open(); err != nil {
			return nil, false, err
		}
	}
	for {
		// EOF means that the stream has ended, and that Recv will say why.
		if err := s.Send(message); err == nil {
			sent = true
		} else if !errors.Is(err, io.EOF) {
			return nil, sent, err
		}
		received, err := s.Recv()
		switch {
		case err != nil:
			return nil, sent, err
		case received.GetReply() != nil:
			return received.GetReply(), true, nil
		}
		message = &pluginv1.HostMessage{Message: &pluginv1.HostMessage_Answer{Answer: answer(received.GetQuestion())}}
	}
}

// takeStream gives an idle stream, or one that is opened when it is first used.
func (p *process) takeStream() (_ *stream, reused bool) {
	select {
	case s := <-p.idle:
		return s, true
	default:
		ctx, cancel := context.WithCancel(p.alive)
		return &stream{close: cancel, open: func() (pluginv1.Plugin_StepsClient, error) { return p.rpc.Steps(ctx) }}, false
	}
}

func (p *process) keepStream(s *stream) {
	select {
	case p.idle <- s:
	default:
		s.close()
	}
}
