package data

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/sources"
	"github.com/trellis-workflow/trellis/variables"
)

const (
	transactionType = "transaction"
	bodyBranch      = "body"
)

var errRolledBack = errors.New("the transaction was rolled back")

var isolations = map[instructions.Literal]sql.IsolationLevel{
	"readCommitted": sql.LevelReadCommitted, "repeatableRead": sql.LevelRepeatableRead, "serializable": sql.LevelSerializable,
}

func defineTransaction(c connection) instructions.Instruction {
	return instructions.Define(describe(instructions.Description{
		Type:    transactionType,
		Title:   "Transaction",
		Summary: "Commits all the writes of its body exactly once, or none of them if the body fails.",
		Branches: []instructions.BranchDescription{{
			Name: bodyBranch, Required: true, Inline: true, Summary: "Data nodes on the same source, and nodes that neither wait nor call out.",
		}},
	}), transaction{connection: c})
}

type transaction struct {
	connection
	Isolation instructions.Literal `json:"isolation,omitzero" title:"Isolation" enum:"readCommitted,repeatableRead,serializable" doc:"By default, the database's own. A transaction inside another keeps the outer one's."`
}

func (t transaction) Work(ctx context.Context, call *instructions.Call) (instructions.Outcome, error) {
	var transcript *instructions.Transcript
	body := func(ctx context.Context, session *sources.Session) (_ any, err error) {
		if transcript, err = call.RunInline(context.WithValue(ctx, sessionKey{}, session), bodyBranch); err == nil && transcript.Failure != nil {
			err = errRolledBack
		}
		return transcript, err
	}
	committed, err := t.writeAt(ctx, call, isolations[t.Isolation], body)
	var outcome instructions.Outcome
	switch {
	case err == nil:
		// From the receipt, which may be that of an earlier attempt.
		outcome = instructions.Resolve(nil)
		if outcome.Transcript, err = transcriptOf(committed); err != nil {
			return instructions.Outcome{}, fmt.Errorf("the transaction was committed, but its receipt cannot be read: %w", err)
		}
	case transcript != nil && transcript.Failure != nil && !errors.Is(err, sources.ErrUnknown) && !errors.Is(err, errTimedOut):
		call.Logf("%v", errRolledBack)
		outcome = instructions.PassOn(transcript.Failure)
		outcome.Transcript = transcript
	default:
		return instructions.Outcome{}, err
	}
	return outcome, nil
}

func transcriptOf(result any) (*instructions.Transcript, error) {
	if transcript, ok := result.(*instructions.Transcript); ok {
		return transcript, nil
	}
	transcript := new(instructions.Transcript)
	return transcript, variables.Convert(result, transcript)
}
