package main

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"

	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/sdk/worker"
)

// trellisEngine is a Trellis server in its own process, used through its HTTP API.
type trellisEngine struct {
	*trellisServer
	// stopWorker stops the worker of the workloads that are written in code.
	stopWorker func() error
}

// startTrellis starts a server, on SQLite if databaseURL is empty, and saves the workloads' workflows.
func startTrellis(ctx context.Context, b *bench, databaseURL string) (*trellisEngine, error) {
	plugins, err := buildPlugins(ctx, b.dir, b.workloads)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(b.dir, "server-")
	if err != nil {
		return nil, err
	}
	server, err := serverSetup{b.binary, dir, databaseURL, plugins, rand.Text(), rand.Text() + rand.Text()}.start(ctx)
	if err != nil {
		return nil, err
	}
	e := &trellisEngine{server, func() error { return nil }}
	if err := e.install(ctx, b.workloads, b.service); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *trellisEngine) install(ctx context.Context, workloads []workload, svc *service) error {
	if err := e.client.call(http.MethodPut, "/v1/env/SERVICE", map[string]string{"value": svc.url}, nil); err != nil {
		return err
	}
	var code []worker.Definition
	for _, w := range workloads {
		if w.code != nil {
			code = append(code, w.code)
			continue
		}
		file, err := workflowFiles.ReadFile("workflows/" + w.name + ".yaml")
		if err != nil {
			return err
		}
		if err := e.client.call(http.MethodPut, "/v1/workflows/"+w.name, yamlFile(file), nil); err != nil {
			return err
		}
	}
	if len(code) == 0 {
		return nil
	}
	return e.startWorker(ctx, code)
}

func (e *trellisEngine) startWorker(ctx context.Context, code []worker.Definition) error {
	w := worker.New(client.New(e.client.baseURL, e.token), worker.Config{}, code...)
	if err := w.Register(ctx); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() { stopped <- w.Run(ctx) }()
	e.stopWorker = func() error {
		stop()
		return <-stopped
	}
	return nil
}

func (e *trellisEngine) Close() error { return errors.Join(e.stopWorker(), e.trellisServer.Close()) }

func (e *trellisEngine) runner(w workload) runFunc {
	drive := w.driveTrellis
	if drive == nil {
		drive = startAndWait(w.name)
	}
	return func(n int64) (int64, error) {
		output, err := drive(e.client, n)
		return output, e.withLog(err)
	}
}

func startAndWait(workflow string) func(*trellisClient, int64) (int64, error) {
	path := "/v1/workflows/" + workflow + "/executions" + waitQuery
	return func(client *trellisClient, n int64) (int64, error) {
		finished, err := client.start(path, n)
		if err != nil {
			return 0, err
		}
		return finished.result()
	}
}
