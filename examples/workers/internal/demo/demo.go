// Package demo is what the example workers share.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

// HeartbeatTimeout is short, so that a worker which is killed is soon missed.
const HeartbeatTimeout = 5 * time.Second

// Run is a worker's main function.
func Run(workflows ...worker.Definition) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	server := client.New(cmp.Or(os.Getenv("TRELLIS_SERVER"), "http://127.0.0.1:7420"), os.Getenv("TRELLIS_TOKEN"))
	err := worker.New(server, worker.Config{}, workflows...).Run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// Call posts JSON to a path of the service, and decodes its reply. Within a step
// it sends the step's idempotency key.
func Call[Reply any](ctx context.Context, path string, body any) (reply Reply, _ error) {
	data, err := json.Marshal(body)
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("SERVICE")+path, bytes.NewReader(data))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Content-Type", "application/json")
	if key := worker.Info(ctx).IdempotencyKey; key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return reply, fmt.Errorf("%s answered %s", path, response.Status)
	}
	err = json.UnmarshalRead(response.Body, &reply)
	return reply, err
}
