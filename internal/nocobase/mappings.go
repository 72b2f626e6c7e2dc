package nocobase

import (
	"github.com/trellis-workflow/trellis/internal/nocobase/terms"
	"github.com/trellis-workflow/trellis/nodes"
)

// A nodeType maps one of NocoBase's.
type nodeType struct {
	// convert gives the nodes that stand for n, one of which has its key.
	convert func(c *converter, n *node) []nodes.Node
	// read translates a path into the result, where Trellis's has another form.
	read func(c *converter, n *node, steps []string) terms.Term
	// waits is set if, in a workflow that is not sync, other branches run meanwhile.
	waits bool
	// asyncOnly is set if a workflow that has one cannot be sync.
	asyncOnly bool
}

// refused is a node type that has no translation, for the reason.
func refused(reason string) nodeType {
	return nodeType{convert: func(c *converter, n *node) []nodes.Node {
		c.refuse("%s", reason)
		for _, b := range n.branches {
			c.branch("", b.nodes) // for its own refusals
		}
		return nil
	}}
}

// nodeTypes holds the node types that can be imported. Any other is refused.
func nodeTypes() map[string]nodeType {
	return map[string]nodeType{
		"aggregate":             {convert: convertAggregate},
		"approval":              {convert: convertApproval, read: readOwnResult, waits: true, asyncOnly: true},
		"calculation":           {convert: convertCalculation},
		"cc":                    {convert: convertCopy, read: readOwnResult},
		"condition":             {convert: convertCondition},
		"create":                {convert: convertCreate},
		"dateCalculation":       {convert: convertDateCalculation},
		"delay":                 {convert: convertDelay, read: readOwnResult, waits: true, asyncOnly: true},
		"destroy":               {convert: convertDestroy},
		"dynamic-calculation":   {convert: convertDynamicCalculation},
		"end":                   {convert: convertEnd},
		"json-query":            {convert: convertQuery},
		"json-variable-mapping": {convert: convertMapping},
		"loop":                  {convert: convertLoop, read: readOwnResult},
		"mailer":                {convert: convertMailer, read: readMailReport, waits: true},
		"manual":                {convert: convertManual, read: readSubmission, waits: true, asyncOnly: true},
		"multi-conditions":      {convert: convertMultiConditions, read: readOwnResult},
		"notification":          {convert: convertNotification, read: readOwnResult},
		"output":                {convert: convertOutput},
		"parallel":              {convert: convertParallel, read: readOwnResult},
		"query":                 {convert: convertRowQuery, read: readRows},
		"request":               {convert: convertRequest, read: readReply, waits: true},
		"response":              {convert: convertResponse},
		"response-message":      {convert: convertResponseMessage},
		"script":                {convert: convertScript, waits: true},
		"sql":                   {convert: convertSQL, read: readSQL},
		"subflow":               {convert: convertSubflow, waits: true},
		"transaction":           refused("a transaction's settings are not published, so they cannot be read; take its nodes out, and put them into a transaction node afterwards"),
		"update":                {convert: convertUpdate},
		"variable":              {convert: convertVariable},
	}
}

// A triggerType maps one of NocoBase's.
type triggerType struct {
	// convert sets the workflow's triggers.
	convert func(c *converter, config object, workflow *nodes.Workflow)
	// read translates a path into $context.
	read func(c *converter, steps []string) terms.Term
}

// triggerTypes holds the triggers that can be imported. Any other is refused.
func triggerTypes() map[string]triggerType {
	return map[string]triggerType{
		"action":               {convertPostAction, readAction("data")},
		"approval":             {convertApplication, readStart("applicant", "approvalId")},
		"collection":           {convertCollection, readCollection},
		"custom-action":        {convertCustomAction, readStart("user", "roleName")},
		"request-interception": {convertPreAction, readAction("params")},
		"schedule":             {convertSchedule, readSchedule},
		"webhook":              {convertWebhook, readWebhook},
	}
}
