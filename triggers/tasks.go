package triggers

import "sync"

// Tasks runs a watcher's goroutines, at most one for each key. The zero Tasks is ready for use.
type Tasks struct {
	mu sync.Mutex
	// again has the keys that are running, and says which were asked for meanwhile.
	again map[string]bool
	group sync.WaitGroup
}

// Go runs a task. If the key's task is running, that is run once more when it
// ends, since it may be ending for a reason that no longer holds.
func (t *Tasks) Go(key string, task func()) { t.start(key, task, true) }

// GoIfIdle runs a task unless the key's task is running, and reports whether it did.
func (t *Tasks) GoIfIdle(key string, task func()) bool { return t.start(key, task, false) }

func (t *Tasks) start(key string, task func(), insist bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if again, running := t.again[key]; running {
		t.again[key] = again || insist
		return false
	}
	if t.again == nil {
		t.again = map[string]bool{}
	}
	t.again[key] = false
	t.group.Go(func() {
		for task(); t.repeat(key); {
			task()
		}
	})
	return true
}

func (t *Tasks) repeat(key string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	again := t.again[key]
	if t.again[key] = false; !again {
		delete(t.again, key)
	}
	return again
}

// Wait waits for all of the tasks to end.
func (t *Tasks) Wait() { t.group.Wait() }
