package script

import "sync"

// maxConsole bounds a script's output, in bytes. The job's log keeps less.
const maxConsole = 1 << 20

// console gathers a script's output. A script that is slow to stop may outlive
// its call, and so must not write to that.
type console struct {
	mu    sync.Mutex
	lines []string
	size  int
}

func (c *console) write(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size > maxConsole {
		return
	}
	if c.size += len(line) + 1; c.size > maxConsole {
		line = "(the console's output is cut after 1 MiB)"
	}
	c.lines = append(c.lines, line)
}

func (c *console) written() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lines
}
