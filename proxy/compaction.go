package proxy

import (
	"context"

	"patchbay/proxy/internal/clues"
	"patchbay/proxy/internal/compact"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/record"
)

// errNeedsSummary ends a loop that has come to a gateway with no compaction of its own.
var errNeedsSummary = &conv.Error{Fault: record.Refused, Message: "the gateway does not compact"}

// summariseForCodex answers Codex's usual compaction, which asks for a summary in plain words.
func summariseForCodex(ctx context.Context, x *exchange) (conv.Outcome, *conv.Error) {
	summary, usage, failure := summarise(ctx, x, x.request)
	if failure != nil {
		return conv.Outcome{}, failure
	}
	x.out.Emit(conv.Event{Kind: conv.TextDelta, Text: summary})
	return conv.Outcome{Finish: conv.Stop, Usage: usage}, nil
}

// compactRemotely answers a request for a compaction item. A gateway with the whole
// API makes that in its own way, and any other model writes a summary for it.
func compactRemotely(ctx context.Context, x *exchange) (conv.Outcome, *conv.Error) {
	native := newLoop(x, x.request, x.out)
	outcome, refusal := native.run(ctx)
	if refusal == nil {
		return outcome, nil
	}
	lacksEndpoint := x.request.CompactEndpoint && native.asker != nil && refusal.LacksEndpoint()
	if refusal != errNeedsSummary && refusal.Fault != record.Overflow && !lacksEndpoint {
		return outcome, refusal
	}
	summary, usage, failure := summarise(ctx, x, compact.AsSummaryRequest(x.request))
	if failure != nil {
		return conv.Outcome{}, failure
	}
	if lacksEndpoint && x.journal.Record.Gateway == native.asker.target.Gateway.Name {
		// The model is there, so it was the endpoint that was missing.
		x.server.memory.lessons.LearnNoCompactEndpoint(native.asker.target, x.request, refusal)
	}
	item := responses.CompactionItem(summary)
	if x.request.CompactEndpoint {
		return conv.Outcome{Finish: conv.Stop, Response: responses.Compacted(append(userMessages(x.request), item), usage)}, nil
	}
	x.out.Emit(conv.Event{Kind: conv.ItemStart, Name: "compaction", Item: item})
	x.out.Emit(conv.Event{Kind: conv.ItemDone, Name: "compaction", Item: item})
	return conv.Outcome{Finish: conv.Stop, Usage: usage}, nil
}

func userMessages(request *conv.Request) (messages []rawjson.Value) {
	for _, item := range request.Items {
		if item.Kind == conv.UserItem && item.State.Kind != conv.SummaryState {
			messages = append(messages, responses.WriteUserItem(&rawjson.Builder{}, item).Bytes())
		}
	}
	return messages
}

// summarise collects the model's answers instead of streaming them, so that a bad one can be asked for again.
func summarise(ctx context.Context, x *exchange, request *conv.Request) (summary rawjson.Text, usage *record.Usage, failure *conv.Error) {
	ask := func(ctx context.Context, request *conv.Request) ([]conv.Item, *conv.Error) {
		collected := responses.NewWriter(nil, request)
		outcome, failure := newLoop(x, request, collected).run(ctx)
		usage = record.Sum(usage, outcome.Usage)
		if failure != nil {
			return nil, failure
		}
		if !outcome.Finish.Complete() {
			return nil, compact.CutShort()
		}
		collected.Finish(outcome)
		return collected.ItemsSince(responses.Mark{}), nil
	}
	summary, failure = compact.Summarise(ctx, request, ask, x.journal.Note)
	if failure != nil {
		return nil, usage, failure
	}
	return clues.Mark(summary, x.door.permit.Confining()), usage, nil
}
