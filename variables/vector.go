package variables

// A vector is a list of numbers, or of vectors, that arithmetic goes through by
// element. Only numeric makes one, and it becomes a list on the way out.
type vector []any

func numeric(m *machine, args []any) any { return m.numeric(args[0], MaxDepth) }

func (m *machine) numeric(v any, depth int) any {
	list, isList := v.([]any)
	if elements, ok := v.(vector); ok {
		list, isList = elements, true
	}
	if !isList {
		return toNumberOr(m, []any{v})
	}
	if depth < 0 {
		failOn(errTooDeep)
	}
	return m.newVector(len(list), func(i int) any { return m.numeric(list[i], depth-1) })
}

func (m *machine) newVector(length int, element func(i int) any) vector {
	m.spend(functionSteps*length, 2*length*itemBytes)
	made := make(vector, length)
	for i := range made {
		made[i] = element(i)
	}
	return made
}

// byElement makes an operation on one or two numbers take vectors too.
func byElement(op operation) operation {
	return func(m *machine, args []any) any { return m.byElement(op, args) }
}

func (m *machine) byElement(op operation, args []any) any {
	length := -1
	for _, arg := range args {
		if v, ok := arg.(vector); ok {
			if length >= 0 && length != len(v) {
				fail("the lists differ in size: %d and %d", length, len(v))
			}
			length = len(v)
		}
	}
	if length < 0 {
		return op(m, args)
	}
	elements := make([]any, len(args))
	return m.newVector(length, func(i int) any {
		for at, arg := range args {
			if elements[at] = arg; isVector(arg) {
				elements[at] = arg.(vector)[i]
			}
		}
		return m.byElement(op, elements)
	})
}

func isVector(v any) bool {
	_, ok := v.(vector)
	return ok
}

// product is *, which for two vectors is their dot product.
func product(m *machine, args []any) any {
	result := m.byElement(times, args)
	if isVector(args[0]) && isVector(args[1]) {
		return m.sum(result.(vector))
	}
	return result
}
