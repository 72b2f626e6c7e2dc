//go:build unix

package plugins_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/plugins"
	pluginv1 "github.com/trellis-workflow/trellis/plugins/protocol/v1"
)

// raw is a plugin as another language would write it: gRPC alone, with neither
// the SDK nor go-plugin, and only the calls that are required.
type raw struct {
	pluginv1.UnimplementedPluginServer
	kind string
}

func serveRaw(kind string) {
	socket := filepath.Join(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"), "socket")
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", socket)
	if err != nil {
		panic(err)
	}
	server, version := grpc.NewServer(), 1
	if kind == "future" {
		version = 2
	}
	pluginv1.RegisterPluginServer(server, raw{kind: kind})
	fmt.Printf("1|%d|unix|%s|grpc\n", version, socket)
	panic(server.Serve(listener))
}

func (r raw) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.DescribeReply, error) {
	description := `{"type": "raw", "configSchema": {"type": "object"}, "pure": true, "waits": true, "fromTheFuture": 1}`
	switch r.kind {
	case "mute":
		time.Sleep(time.Hour)
	case "schemaless":
		description = `{"type": "raw", "configSchema": {"type": 7}}`
	case "inline":
		description = `{"type": "raw", "configSchema": {}, "branches": [{"name": "body", "inline": true}]}`
	}
	return &pluginv1.DescribeReply{Descriptions: [][]byte{[]byte(description)}}, nil
}

// Steps does what the node's config names, and logs the size of each message that it gets.
func (raw) Steps(stream pluginv1.Plugin_StepsServer) error {
	for {
		reply := new(pluginv1.Reply)
		receive := func() *pluginv1.HostMessage {
			message, _ := stream.Recv()
			reply.Log = append(reply.Log, fmt.Sprint(proto.Size(message)))
			return message
		}
		ask := func(question *pluginv1.Question) *pluginv1.Answer {
			_ = stream.Send(&pluginv1.PluginMessage{Message: &pluginv1.PluginMessage_Question{Question: question}})
			return receive().GetAnswer()
		}
		step := receive().GetStep()
		node := step.GetNode()
		if node == nil {
			node = ask(&pluginv1.Question{Question: &pluginv1.Question_Node{Node: true}}).GetNode()
		}
		switch config := string(node.GetConstants()); config {
		case `{"do":"show"}`:
			reply.Outcome = &pluginv1.Outcome{Status: "resolved", Result: fmt.Appendf(nil, "%q", step.String())}
		case `{"do":"evaluate"}`:
			answer := ask(&pluginv1.Question{Question: &pluginv1.Question_Evaluate{Evaluate: []byte(`["<<input.id + 1>>"]`)}})
			reply.Outcome = &pluginv1.Outcome{Status: "resolved", Result: answer.GetValue()}
			if answer.GetError() != "" {
				reply.Outcome = &pluginv1.Outcome{Status: "failed", Message: answer.GetError()}
			}
		default:
			reply.Outcome = map[string]*pluginv1.Outcome{
				`{"do":"json"}`:   {Status: "resolved", Result: []byte("{")},
				`{"do":"status"}`: {Status: "splendid"},
				`{"do":"timer"}`:  {Until: &timestamppb.Timestamp{Seconds: 1 << 60}},
				`{"do":"repeat"}`: {Branches: []*pluginv1.Branch{{Repeat: 9}}},
				`{"do":"cause"}`:  {Status: "failed", Cause: &pluginv1.Failure{Status: "resolved"}},
			}[config]
		}
		if err := stream.Send(&pluginv1.PluginMessage{Message: &pluginv1.PluginMessage_Reply{Reply: reply}}); err != nil {
			return err
		}
	}
}

func TestAPluginNeedsOnlyGRPC(t *testing.T) {
	t.Parallel()
	f := newFolder(t).install("raw", "raw").open(plugins.Limits{})
	description := f.offered()[0].Describe()
	require.Equal(t, []any{"raw", "extended", false, true}, []any{description.Title, description.Group, description.Pure, description.Outside})
	require.Empty(t, check(t, f, "type: raw"))
	h := f.engine()

	t.Run("it is sent only what it asks for", func(t *testing.T) {
		_, err := h.SetEnv(t.Context(), "TOKEN", "a stored value", false)
		require.NoError(t, err)
		input := `{"id": 9007199254740993, "bulk": "` + strings.Repeat("x", 1<<20) + `"}`
		shown := h.Run(`nodes:
  - {key: other, type: calculation, config: {expression: '"of another node"'}}
  - {key: a, type: raw, config: {do: show}}
  - {key: done, type: output, config: {value: <<jobsMapByNodeKey.a>>}}`, input).Output
		require.Contains(t, shown, "idempotency_key")
		require.NotRegexp(t, "xxx|a stored value|of another node", shown)

		key := h.Apply(single("type: raw, config: {do: evaluate}"))
		for _, messages := range []int{2, 3} { // the second time it has to ask for its node
			execution := h.Finish(h.Begin(key, input).ID)
			h.RequireOutput(execution, `[9007199254740994]`)
			sizes := h.AllJobs(execution.ID)[0].Log
			require.Len(t, sizes, messages)
			require.Regexp(t, `^(\d{1,3} )+$`, strings.Join(sizes, " ")+" ")
		}
		requireFailure(t, h.Finish(h.Begin(key, `{"id": []}`).ID), jobs.Failed, "a list")
	})

	t.Run("nonsense fails its job", func(t *testing.T) {
		for do, message := range map[string]string{
			"json": "the result cannot be stored", "status": `unknown status "splendid"`, "timer": "the timer cannot be stored",
			"repeat": "unknown repeat 9", "cause": "the failure cannot be stored", "nothing": "nothing to wait for",
		} {
			requireFailure(t, h.Run(single("type: raw, config: {do: "+do+"}"), ""), jobs.Error, message)
		}
		require.Zero(t, f.health("raw").Crashes)
	})
}
