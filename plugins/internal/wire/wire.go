// Package wire is what the host and the SDK agree on: how they meet, and how the
// Instruction contract is put into the protocol's messages and taken out again.
package wire

import (
	"fmt"
	"strings"

	goplugin "github.com/hashicorp/go-plugin"

	"github.com/trellis-workflow/trellis/nodes"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
	"github.com/trellis-workflow/trellis/variables"
)

const (
	// Version is the version of the protocol.
	Version = 1
	// MaxMessage is the size of the largest message: room for three of the largest values.
	MaxMessage = 3*variables.MaxSize + 4<<20
	// Window is gRPC's flow-control window. Fixing it spares the pings that
	// measure a network, of which there is none.
	Window = 4 << 20
)

// Handshake tells a plugin that Trellis started it, and with which protocol.
func Handshake() goplugin.HandshakeConfig {
	return goplugin.HandshakeConfig{ProtocolVersion: Version, MagicCookieKey: "TRELLIS_PLUGIN", MagicCookieValue: "instructions"}
}

// Codec converts to and from messages. It keeps the first error that it meets,
// so that a whole message can be written as one expression.
type Codec struct{ Err error }

func (c *Codec) fail(what string, err error) {
	if c.Err == nil && err != nil {
		c.Err = fmt.Errorf("%s cannot be stored: %w", what, err)
	}
}

// Encode writes a value as the protocol's JSON.
func (c *Codec) Encode(what string, value any) []byte {
	if value == nil {
		return nil
	}
	data, err := variables.Encode(value)
	c.fail(what, err)
	return data
}

// Decode reads the protocol's JSON.
func (c *Codec) Decode(what string, data []byte) any {
	if len(data) == 0 {
		return nil
	}
	value, err := variables.DecodeStored(data)
	c.fail(what, err)
	return value
}

// Limit holds what an instruction gave to the limits on a value.
func (c *Codec) Limit(what string, value any) any {
	value, err := variables.Normalize(value)
	c.fail(what, err)
	return value
}

// Text makes any bytes fit for a field of type string.
func Text(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// EncodeProblems puts problems into messages.
func EncodeProblems(problems nodes.Problems) (messages []*pluginv1.Problem) {
	for _, p := range problems {
		messages = append(messages, &pluginv1.Problem{Path: Text(string(p.Path)), Message: Text(p.Message), Suggestion: Text(p.Suggestion)})
	}
	return messages
}

// DecodeProblems undoes EncodeProblems.
func DecodeProblems(messages []*pluginv1.Problem) (problems nodes.Problems) {
	for _, m := range messages {
		problems = append(problems, nodes.Problem{Path: nodes.Path(m.GetPath()), Message: m.GetMessage(), Suggestion: m.GetSuggestion()})
	}
	return problems
}
