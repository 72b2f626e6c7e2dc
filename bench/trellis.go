package main

import (
	"context"
	"errors"
	"net/http"
)

// trellisEngine is a Trellis server in its own process, used through its HTTP API.
type trellisEngine struct{ *trellisServer }

// startTrellis starts a server, on SQLite if databaseURL is empty, and saves the workloads' workflows.
func startTrellis(ctx context.Context, b *bench, databaseURL string) (*trellisEngine, error) {
	plugins, err := buildPlugins(ctx, b.dir, b.workloads)
	if err != nil {
		return nil, err
	}
	server, err := startTrellisServer(ctx, b.binary, b.dir, databaseURL, plugins)
	if err != nil {
		return nil, err
	}
	e := &trellisEngine{server}
	if err := e.install(b.workloads, b.service); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *trellisEngine) install(workloads []workload, svc *service) error {
	if err := e.client.call(http.MethodPut, "/v1/env/SERVICE", map[string]string{"value": svc.url}, nil); err != nil {
		return err
	}
	for _, w := range workloads {
		file, err := workflowFiles.ReadFile("workflows/" + w.name + ".yaml")
		if err != nil {
			return err
		}
		if err := e.client.call(http.MethodPut, "/v1/workflows/"+w.name, yamlFile(file), nil); err != nil {
			return err
		}
	}
	return nil
}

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
