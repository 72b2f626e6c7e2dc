package instructions

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/trellis-workflow/trellis/nodes"
	"github.com/trellis-workflow/trellis/variables"
)

var (
	// rootless is a placeholder that begins with what may be a node's key. The first group marks an escape.
	rootless = regexp.MustCompile(`(<<["'])?<<([\w-]+)((?:\.[\pL\d_-]+)*)>>`)
	// unbracketed is a text that is nothing but a path to a node's result or scope.
	unbracketed = regexp.MustCompile(`^(?:jobsMapByNodeKey\.([\w-]+)|scopes\.([\w-]+)\.\w+)(?:\.[\pL\d_-]+)*$`)
	// maybeSlip spares nearly every config from being decoded again.
	maybeSlip = regexp.MustCompile(`<<[\w-]+[.>]|"(jobsMapByNodeKey|scopes)\.`)
)

// A slip is text that would be passed on as it stands, but was meant as a
// placeholder if the workflow has a node with its key.
type slip struct {
	key     string
	problem nodes.Problem
}

// Prepare refuses a config with slips, and otherwise leaves it to the type.
func (r *Registered) Prepare(site Site, constants map[string]any) (Action, error) {
	if maybeSlip.Match(site.Node.Config) {
		schema, err := r.schema()
		if err != nil {
			return nil, err
		}
		config, err := variables.Decode(site.Node.Config)
		if err != nil {
			return nil, err
		}
		if problems := confirmed(slipsIn(schema.Document(), config, ConfigPath), site.Workflow); problems != nil {
			return nil, problems
		}
	}
	return r.Instruction.Prepare(site, constants)
}

func slipsIn(schema, value any, path nodes.Path) (slips []slip) {
	if kind := member(schema, KindKeyword); kind != nil && kind != KindTemplate && kind != KindURL {
		return nil
	}
	switch value := value.(type) {
	case map[string]any:
		for name, item := range value {
			slips = append(slips, slipsIn(member(schema, "properties", name), item, path.Field(name))...)
		}
	case []any:
		for i, item := range value {
			slips = append(slips, slipsIn(member(schema, "items"), item, path.Index(i))...)
		}
	case string:
		if match := unbracketed.FindStringSubmatch(value); match != nil {
			return []slip{{match[1] + match[2], nodes.Problem{
				Path: path, Message: "this path would be taken as plain text", Suggestion: "put it between << and >>",
			}}}
		}
		for _, match := range rootless.FindAllStringSubmatch(value, -1) {
			if key := match[2]; match[1] == "" && !variables.IsRoot(key) {
				slips = append(slips, slip{key, nodes.Problem{
					Path:       path,
					Message:    "<<" + key + " would be taken as plain text, and not as the node of that key",
					Suggestion: "begin with <<jobsMapByNodeKey." + key + " or <<scopes." + key + `; if it is plain text, write its << as <<"<<">>`,
				}})
			}
		}
	}
	return slips
}

// confirmed gives the problems of the slips that name one of the workflow's nodes.
func confirmed(slips []slip, workflow *nodes.Workflow) (problems nodes.Problems) {
	if len(slips) == 0 {
		return nil
	}
	exists := map[string]bool{}
	for _, s := range slips {
		exists[s.key] = false
	}
	markKeys(workflow.Nodes, exists)
	for _, s := range slips {
		if exists[s.key] {
			problems = append(problems, s.problem)
		}
	}
	slices.SortStableFunc(problems, func(a, b nodes.Problem) int { return cmp.Compare(a.Path, b.Path) })
	return problems[:min(len(problems), nodes.MaxProblems)]
}

// markKeys runs once for each node that has slips, so unlike Workflow.All it builds no paths.
func markKeys(list []nodes.Node, exists map[string]bool) {
	for i := range list {
		if _, wanted := exists[list[i].Key]; wanted {
			exists[list[i].Key] = true
		}
		for _, branch := range list[i].Branches {
			markKeys(branch.Nodes, exists)
		}
	}
}
