package people

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/variables"
)

const (
	chatTimeout = 30 * time.Second
	// maxChatReply is how much of a reply is read, to be quoted if it is a refusal.
	maxChatReply = 1 << 10
)

// These keep a message text, so that data in it cannot ping a channel or disguise a link.
var (
	slackEscaper   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	discordEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`", "|", `\|`, "[", `\[`, "<", `\<`, ">", `\>`, "#", `\#`)
)

// chatMessage gives what is to be posted, which is stored first.
func (n *notification) chatMessage(call *instructions.Call, title string) (instructions.Outcome, error) {
	address, authored, err := n.URL.Eval(call.Scope)
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("url: %w", err)
	}
	if strings.TrimSpace(title+n.Text) == "" {
		return instructions.Fail("the message has neither a title nor a text"), nil
	}
	return instructions.Work(map[string]any{"url": address.String(), "authoredHost": authored, "title": title, "text": n.Text}), nil
}

// chatBody escapes a message only as it is sent: stored escaped, a secret in it would not be masked.
func (n *notification) chatBody(title, text string) map[string]any {
	whole := strings.TrimSpace(title + "\n" + text)
	switch n.Channel {
	case "slack":
		return map[string]any{"text": slackEscaper.Replace(whole), "mrkdwn": false}
	case "discord":
		return map[string]any{"content": discordEscaper.Replace(whole), "allowed_mentions": map[string]any{"parse": []any{}}}
	}
	return map[string]any{"title": title, "text": text}
}

func (n notification) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	// The processor has already applied a timeout that the node has.
	if call.Node.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, chatTimeout)
		defer cancel()
	}
	input, _ := call.Event.Value.(map[string]any)
	body, err := variables.Encode(n.chatBody(variables.Text(input["title"]), variables.Text(input["text"])))
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("encoding the message: %w", err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, variables.Text(input["url"]), bytes.NewReader(body))
	if err != nil {
		return instructions.Outcome{}, errors.New("the webhook's address is not valid") // the cause would quote it
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Idempotency-Key", call.IdempotencyKey())
	req.Close = call.Node.AtMostOnce

	resp, err := n.client.Do(req, input["authoredHost"] == true)
	if err != nil {
		return instructions.Outcome{}, fmt.Errorf("posting to %s: %w", req.URL.Host, err)
	}
	defer func() { _ = resp.Body.Close() }()
	reply, _ := io.ReadAll(io.LimitReader(resp.Body, maxChatReply)) // the status has said all that matters
	switch {
	case resp.Request.Method != http.MethodPost:
		return instructions.Fail("%s redirected the call, and so did not take the message", req.URL.Host), nil
	case resp.StatusCode/100 == 2:
		return instructions.Resolve(map[string]any{"status": resp.StatusCode}), nil
	}
	outcome := instructions.Fail("%s answered %s: %s", req.URL.Host, resp.Status, bytes.TrimSpace(reply))
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16); err == nil {
		outcome.RetryAfter = time.Duration(seconds) * time.Second
	}
	return outcome, nil
}
