package variables

import (
	"maps"
	"math"
)

// A function is an operation that an author calls by name.
type function struct {
	least, most int // arguments
	call        operation
}

const (
	// many is the most arguments of a function that takes any number.
	many = math.MaxInt
	// functionSteps is what a call costs before any work that grows with its arguments.
	functionSteps = 2
)

// functions holds all that can be called, but for the functions that take a predicate.
var functions = joinTables(
	numberFunctions, textFunctions, listFunctions, objectFunctions,
	dateFunctions, calendarFunctions, encodingFunctions,
	mathFunctions, formatFunctions, convertFunctions, unitFunctions, presenceFunctions, markupFunctions,
)

func joinTables(tables ...map[string]function) map[string]function {
	all := map[string]function{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}
