package variables

import (
	"slices"
	"strings"
)

// Root is the first name of a path.
type Root string

// The roots that a path may start from.
const (
	Input   Root = "input"            // what the execution was started with
	Context Root = "context"          // all that the trigger gave
	Jobs    Root = "jobsMapByNodeKey" // results, by node key
	Scopes  Root = "scopes"           // what enclosing nodes offer, by node key
	System  Root = "system"           // the time, and facts about the execution
	Env     Root = "env"              // stored variables and secrets
)

var rootNames = []string{string(Input), string(Context), string(Jobs), string(Scopes), string(System), string(Env)}

// rootNamed finds the root that a name stands for, with or without its $.
func rootNamed(name string) (Root, bool) {
	i := slices.Index(rootNames, strings.TrimPrefix(name, "$"))
	if i < 0 {
		return "", false
	}
	return Root(rootNames[i]), true
}

// keyedByNode reports whether the root's members are node keys.
func (r Root) keyedByNode() bool { return r == Jobs || r == Scopes }

// Scope supplies the values that paths read.
type Scope interface {
	// Root gives a whole root. Except for Input, it is asked only for a bare root
	// or a computed key, and so may be costly.
	Root(root Root) any
	// Member gives one member of a root other than Input.
	Member(root Root, key string) (any, bool)
}

// Values is a Scope over plain values.
type Values map[Root]any

// Root implements Scope.
func (v Values) Root(root Root) any { return v[root] }

// Member implements Scope.
func (v Values) Member(root Root, key string) (any, bool) {
	object, _ := v[root].(map[string]any)
	member, ok := object[key]
	return member, ok
}

// Reference is something that an expression or template reads.
type Reference struct {
	Root Root
	Key  string // empty for a bare root or a computed key
	// Member is what is read of a scope, if that is written out.
	Member string
}

// references collects references in the order met, each once.
type references struct {
	list []Reference
	seen map[Reference]bool
}

func (r *references) add(more ...Reference) {
	for _, reference := range more {
		if r.seen[reference] {
			continue
		}
		if r.seen == nil {
			r.seen = map[Reference]bool{}
		}
		r.seen[reference] = true
		r.list = append(r.list, reference)
	}
}
