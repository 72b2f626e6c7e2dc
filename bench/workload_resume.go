package main

import (
	"fmt"
	"net/http"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

// resume starts a run that waits, answers it from outside with twice its input, and has it add the two.
func resume() workload {
	return workload{
		name:         "resume",
		clients:      defaultClients,
		target:       speedup{throughput: 4, latency: 2},
		want:         func(n int64) int64 { return 3 * n },
		program:      addAnswer,
		driveTrellis: resumeOnTrellis,
		driveDBOS:    resumeOnDBOS,
	}
}

// startResume gives an execution that has one wait.
func startResume(client *trellisClient, n int64) (*execution, error) {
	started, err := client.start("/v1/workflows/resume/executions", n)
	if err == nil && len(started.WaitingFor) != 1 {
		err = fmt.Errorf("execution %s is %s with %d waits, want 1", started.ID, started.Status, len(started.WaitingFor))
	}
	return started, err
}

func resumeOnTrellis(client *trellisClient, n int64) (int64, error) {
	started, err := startResume(client, n)
	if err != nil {
		return 0, err
	}
	if err := client.call(http.MethodPost, started.WaitingFor[0].CallbackURL, number{N: 2 * n}, nil); err != nil {
		return 0, err
	}
	return client.await(started.ID)
}

const answerTopic = "answer"

func addAnswer(ctx dbos.Context, n int64) (int64, error) {
	answer, err := dbos.Recv[int64](ctx, answerTopic, runLimit)
	if err != nil {
		return 0, err
	}
	return dbos.RunAsStep(ctx, add(n, answer))
}

func resumeOnDBOS(ctx dbos.Context, n int64) (int64, error) {
	handle, err := dbos.RunWorkflow(ctx, addAnswer, n)
	if err != nil {
		return 0, err
	}
	if err := dbos.Send(ctx, handle.GetWorkflowID(), 2*n, answerTopic); err != nil {
		return 0, err
	}
	return handle.GetResult()
}
