package store

import (
	"fmt"
	"maps"
	"slices"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/processor"
)

// attachmentKind says how one kind of jobs.Attachment is stored.
type attachmentKind struct {
	// statements lists all that attach and detach use, in the order to run them.
	statements []*statement
	attach     func(w *write, e *encoder, exit *processor.Exit, attached processor.Attached)
	detach     func(w *write, exit *processor.Exit, detached processor.Detached)
}

// attachmentKinds has one line for each kind.
var attachmentKinds = map[string]attachmentKind{
	jobs.InformedAttachment: informedAttachment,
	jobs.TaskAttachment:     taskAttachment,
	jobs.OfferKind:          offerAttachment,
}

var attachmentStatements = func() (all []*statement) {
	for _, name := range slices.Sorted(maps.Keys(attachmentKinds)) {
		all = append(all, attachmentKinds[name].statements...)
	}
	return all
}()

func (w *write) addAttachments(e *encoder, exit *processor.Exit) {
	for _, attached := range exit.Attached {
		name, _ := attached.AttachmentID()
		if kind, known := attachmentKinds[name]; known {
			kind.attach(w, e, exit, attached)
		} else {
			e.keep(nil, fmt.Errorf("node %s: there is no place for an attachment of the kind %q", attached.Node, name))
		}
	}
	for _, detached := range exit.Detached {
		if kind, known := attachmentKinds[detached.Kind]; known {
			kind.detach(w, exit, detached)
		}
	}
}
