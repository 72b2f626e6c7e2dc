package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/nodes"
)

// Tracer makes an execution's spans. An execution outlives any process, so it has
// no open span: its start is one, stored with it, and the rest are that one's
// children. Spans hold names and statuses, and never a value or an error's text.
//
// The zero Tracer does nothing, at no cost.
type Tracer struct{ tracer trace.Tracer }

// NewTracer gives a Tracer on a provider, which may be nil.
func NewTracer(provider trace.TracerProvider) Tracer {
	if provider == nil {
		return Tracer{}
	}
	return Tracer{provider.Tracer("github.com/trellis-workflow/trellis")}
}

// Start makes the span of a start, and puts it into the draft. Its parent is the
// one that the draft holds already, or else that of ctx.
func (t Tracer) Start(ctx context.Context, draft *jobs.Execution) (end func()) {
	if t.tracer == nil {
		return func() {}
	}
	ctx, span := t.span(ctx, "start "+draft.Workflow, draft)
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	draft.Trace = carrier[traceParent]
	return func() { span.End() }
}

// Work makes the span of a piece of outside work, for the node to pass on.
func (t Tracer) Work(ctx context.Context, execution *jobs.Execution, node *nodes.Node) (_ context.Context, end func(jobs.Status)) {
	if t.tracer == nil {
		return ctx, func(jobs.Status) {}
	}
	ctx, span := t.span(ctx, node.Type+" "+node.Key, execution, trace.WithAttributes(
		attribute.String("trellis.node", node.Key), attribute.String("trellis.node.type", node.Type)))
	return ctx, func(status jobs.Status) {
		setStatus(span, string(status), status != jobs.Resolved && status != jobs.Pending)
		span.End()
	}
}

// Finished makes the span that covers an execution from its creation to its end.
func (t Tracer) Finished(ctx context.Context, execution *jobs.Execution) {
	if t.tracer == nil {
		return
	}
	_, span := t.span(ctx, "execution "+execution.Workflow, execution, trace.WithTimestamp(execution.CreatedAt))
	setStatus(span, string(execution.Status), execution.Status == jobs.ExecutionFailed || execution.Status == jobs.ExecutionTimedOut)
	span.End(trace.WithTimestamp(execution.UpdatedAt))
}

const traceParent = "traceparent"

func (t Tracer) span(ctx context.Context, name string, execution *jobs.Execution, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceParent: execution.Trace})
	return t.tracer.Start(ctx, name, append(options, trace.WithAttributes(
		attribute.String("trellis.execution", execution.ID), attribute.String("trellis.workflow", execution.Workflow)))...)
}

func setStatus(span trace.Span, status string, failed bool) {
	span.SetAttributes(attribute.String("trellis.status", status))
	if failed {
		span.SetStatus(codes.Error, status)
	}
}
