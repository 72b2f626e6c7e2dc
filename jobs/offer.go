package jobs

// EventType says why a worker is given an event.
type EventType string

// One EventStarted comes before any number of EventContinued.
const (
	EventStarted   EventType = "started"
	EventContinued EventType = "continued"
	EventTimedOut  EventType = "timedout"
)

// OfferKind is the kind of an Offer.
const OfferKind = "offer"

// Offer is the attachment by which workers find a job that has an event for them.
// If the job runs out of time, they find that too.
type Offer struct {
	// Open is false once the event is no longer to be had.
	Open bool
}

// AttachmentID implements Attachment.
func (Offer) AttachmentID() (kind, key string) { return OfferKind, "" }
