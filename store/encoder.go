package store

import (
	"github.com/go-json-experiment/json"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
	"github.com/trellis-workflow/trellis/store/internal/pack"
)

// encoder makes the columns of one commit, keeping the first error.
type encoder struct {
	packer *pack.Packer
	size   int
	err    error
	// lastForm is the task form that packedForm holds.
	lastForm   *jobs.TaskForm
	packedForm []byte
}

func (e *encoder) keep(data []byte, err error) []byte {
	if e.err == nil {
		e.err = err
	}
	return data
}

func (e *encoder) append(dst []byte, value any) []byte { return e.keep(e.packer.Append(dst, value)) }

func (e *encoder) value(value any) []byte {
	if value == nil {
		return nil
	}
	packed := e.append(make([]byte, 0, 64), value)
	e.size += len(packed)
	return packed
}

func (e *encoder) object(object map[string]any) []byte {
	if len(object) == 0 {
		return nil
	}
	return e.value(object)
}

// plain encodes something that holds none of the execution's values, if it is present.
func (e *encoder) plain(value any, present bool) []byte {
	if !present {
		return nil
	}
	return e.keep(json.Marshal(value))
}

func (e *encoder) failure(failure *jobs.Failure) []byte {
	if failure == nil {
		return nil
	}
	return e.value(map[string]any{"status": string(failure.Status), "node": failure.Node, "message": failure.Message})
}

// snapshot writes the shape, and then each value on a line of its own.
func (e *encoder) snapshot(snapshot *processor.Snapshot) []byte {
	if snapshot == nil {
		return nil
	}
	state := append(make([]byte, 0, len(snapshot.Shape)+128*len(snapshot.Values)), snapshot.Shape...)
	for _, value := range snapshot.Values {
		state = e.append(append(state, '\n'), value)
	}
	e.size += len(state)
	return state
}
