package store

import "slices"

// The statements that a commit is made of.

// commitStatements lists them in the order in which a commit runs them.
var commitStatements = slices.Concat(
	[]*statement{insertExecution, updateExecution, insertChild, insertChunk, insertBlob, deleteTags, insertTag, insertRetry, insertMessage},
	attachmentStatements,
	// These come last, since they hold rows that other executions' commits may want.
	[]*statement{advanceLane, insertNotice, queueWebhook},
)

// changingColumns are those that any pass may write, in the order of Record.changingValues.
var changingColumns = []column{
	{"id", text}, {"revision", number}, {"status", text}, {"owner", text}, {"wake_at", number},
	{"created_at", number}, {"updated_at", number}, {"timeout_at", number}, {"job_count", number},
	{"output", bytea}, {"error", bytea}, {"waiting", bytea}, {"state", bytea}, {"history", bytea}, {"tags", bytea},
}

// firstColumns are those that a first pass writes.
var firstColumns = append(slices.Clip(changingColumns),
	column{"workflow", text}, column{"version", number}, column{"input", bytea}, column{"context", bytea},
	column{"slot", text}, column{"queued", number}, column{"parent_id", text}, column{"origin", bytea}, column{"catalog", number})

const insertFirstPass = `INSERT INTO executions (id, revision, status, owner, wake_at, updated_at, timeout_at, job_count,
		output, error, waiting, state, history, tags, workflow, version, created_at, input, context, slot, queued, parent_id, origin)
	SELECT r.id, r.revision, r.status, NULLIF(r.owner, ''), NULLIF(r.wake_at, 0), r.updated_at, NULLIF(r.timeout_at, 0), r.job_count,
		r.output, r.error, r.waiting, r.state, r.history, r.tags, r.workflow, r.version, r.created_at, r.input, r.context,
		NULLIF(r.slot, ''), r.queued, NULLIF(r.parent_id, ''), r.origin
	FROM {rows}`

// insertExecution is fenced by the catalog as well as by the id, so that no
// server starts a version that another has replaced.
var insertExecution = &statement{
	sql:     insertFirstPass + ` WHERE r.catalog = (SELECT catalog FROM installation WHERE id = 1) ON CONFLICT (id) DO NOTHING`,
	columns: firstColumns,
}

// insertChild stands or falls with the pass that started the child.
var insertChild = &statement{sql: insertFirstPass, columns: firstColumns}

// updateExecution is fenced by the time of creation too, since a deleted
// execution's id may be used again. The sum keeps the planner off that index.
var updateExecution = &statement{
	sql: `UPDATE executions SET revision = r.revision, status = r.status, owner = NULLIF(r.owner, ''), wake_at = NULLIF(r.wake_at, 0),
			updated_at = r.updated_at, timeout_at = NULLIF(r.timeout_at, 0), job_count = r.job_count,
			output = r.output, error = r.error, waiting = r.waiting, state = r.state, history = r.history, tags = r.tags,
			slot = CASE WHEN r.state IS NULL THEN NULL ELSE executions.slot END,
			queued = CASE WHEN r.state IS NULL THEN 0 ELSE executions.queued END
		FROM {rows} WHERE executions.id = r.id AND executions.revision = r.revision - 1 AND executions.created_at + 0 = r.created_at`,
	columns: changingColumns,
}

var insertChunk = &statement{
	sql:     `INSERT INTO job_chunks (execution_id, revision, first_job, last_job, data) SELECT * FROM {rows}`,
	columns: []column{{"id", text}, {"revision", number}, {"first_job", number}, {"last_job", number}, {"data", bytea}},
}

// SQLite needs a WHERE between a SELECT and its ON CONFLICT.
var insertBlob = &statement{
	sql:     `INSERT INTO blobs (execution_id, hash, data) SELECT * FROM {rows} WHERE true ON CONFLICT DO NOTHING`,
	columns: []column{{"id", text}, {"hash", text}, {"data", bytea}},
}

var insertTag = &statement{
	sql:     `INSERT INTO execution_tags (execution_id, name, value) SELECT * FROM {rows}`,
	columns: []column{{"id", text}, {"name", text}, {"value", text}},
}

var deleteTags = &statement{
	sql:     `DELETE FROM execution_tags WHERE execution_id IN (SELECT r.id FROM {rows})`,
	columns: []column{{"id", text}},
}

var insertMessage = &statement{
	sql:     `INSERT INTO outbox (execution_id, revision, position, kind, target, payload, due_at, attempts) SELECT r.*, 0 FROM {rows}`,
	columns: []column{{"id", text}, {"revision", number}, {"position", number}, {"kind", text}, {"target", text}, {"payload", bytea}, {"due_at", number}},
}
