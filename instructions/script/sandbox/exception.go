package sandbox

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/dustin/go-humanize"
	"modernc.org/quickjs"
)

// Exception is what a program threw, or a mistake in its syntax.
type Exception struct {
	// Text is the thrown value as JavaScript writes it, such as "TypeError: not a function".
	Text string
	// Message is an Error's message, without its name.
	Message string
	// Line counts from 1, and is 0 where it is not known.
	Line int
}

func (e *Exception) Error() string { return e.Text }

// stackLine finds the innermost line of a stack trace.
var stackLine = regexp.MustCompile(`<eval>:(\d+)`)

// explain turns the library's errors into the package's.
func explain(err error, memory int) error {
	thrown, ok := errors.AsType[*quickjs.Error](err)
	if !ok {
		return err
	}
	switch limit := humanize.IBytes(uint64(memory)); thrown.Error() {
	case "InternalError: out of memory":
		return fmt.Errorf("the code needs more than its %s of memory", limit)
	case "null", "":
		// With no memory left even for an error, QuickJS throws null.
		return fmt.Errorf("the code needs more than its %s of memory, or else threw null", limit)
	}
	exception := &Exception{Text: thrown.Error(), Message: thrown.Message}
	if match := stackLine.FindStringSubmatch(thrown.Stack); match != nil {
		exception.Line, _ = strconv.Atoi(match[1]) // Too many digits are no line.
	}
	return exception
}
