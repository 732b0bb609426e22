package proxy

import (
	"context"
	"slices"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/record"
)

// dialogue is a request being put to one model.
type dialogue struct {
	*exchange
	target *target
	// asking and answer are the exchange's request and writer, except while the
	// model summarises for a compaction.
	asking *conv.Request
	answer *responses.Writer
	// searchesLeft counts the rounds in which the model may still search the web.
	searchesLeft int
}

// serve gets the whole answer from one model.
func (x *exchange) serve(ctx context.Context, model *catalog.Model) (conv.Outcome, *conv.Error) {
	g := x.config.Gateways[model.Gateway]
	if g == nil {
		return conv.Outcome{}, conv.Errorf(record.BadRequest, "Patchbay has no gateway named %s.", model.Gateway)
	}
	d := &dialogue{exchange: x, asking: x.request, answer: x.out, searchesLeft: searchRounds}
	d.target = newTarget(model, g, x.server.memory.lessons.about(g, model.ID))
	x.record.Gateway, x.record.Model, x.record.Wire = g.Name, clip(model.ID, longestNote), string(d.target.wire)
	x.publish()

	converse := d.converse
	if x.request.Compact {
		converse = d.compact
	}
	outcome, failure := converse(ctx)
	if failure != nil {
		return outcome, d.explain(failure)
	}
	return outcome, nil
}

// converse asks the model, and asks again after each round of searches.
func (d *dialogue) converse(ctx context.Context) (conv.Outcome, *conv.Error) {
	for {
		start := d.answer.Mark()
		reply, failure := d.adapt(ctx)
		if failure != nil {
			return reply.Outcome, failure
		}
		if reply.Occupied = d.occupied(reply.Usage); len(reply.searches) == 0 || !reply.Finish.Complete() {
			return reply.Outcome, d.checkAnswered(reply.Outcome)
		}
		if d.searchesLeft == 0 {
			return reply.Outcome, conv.Errorf(record.Refused, "the model kept searching after %d rounds", searchRounds)
		}
		d.search(ctx, reply.searches)
		// Read back as Codex will replay them, so that the next turn starts with the same bytes.
		items := responses.ReadItems(d.answer.Output()[start.Items:])
		if slices.ContainsFunc(items, isClientCall) {
			return reply.Outcome, nil
		}
		longer := *d.asking
		longer.Items = slices.Concat(longer.Items, items)
		if longer.ToolChoice.Forced() {
			longer.ToolChoice = conv.ToolChoice{Mode: "auto"}
		}
		d.asking = &longer
	}
}

func isClientCall(item conv.Item) bool {
	return item.Kind == conv.CallItem && item.Call.Shape != conv.WebSearchShape
}

// checkAnswered fails an empty answer to a person, which Codex would show as success.
// After a tool's result, silence with a finish reason is how some models say that they are done.
func (d *dialogue) checkAnswered(outcome conv.Outcome) *conv.Error {
	if outcome.Finish == conv.Filtered && d.isCodex() {
		// Told that the answer is incomplete, Codex would pay for it five more times.
		return conv.Errorf(record.Refused, "its content filter stopped the answer")
	}
	if d.record.Kind == record.Compaction && outcome.Finish.Complete() && !d.answer.Spoke() {
		// Codex would ignore a call, and throw the history away all the same.
		return conv.Errorf(record.Outage, "the model wrote no summary")
	}
	if d.answer.Answered() || !outcome.Finish.Complete() || d.request.Fields.Get("background") != nil {
		return nil
	}
	if outcome.Finish == conv.Ended || awaitsAnswer(d.request.Items) {
		return conv.Errorf(record.Outage, "the model's answer was empty")
	}
	return nil
}

func awaitsAnswer(items []conv.Item) bool {
	for _, item := range slices.Backward(items) {
		switch item.Kind {
		case conv.UserItem, conv.AgentItem:
			return true
		case conv.ResultItem, conv.AssistantItem:
			return false
		}
	}
	return false
}
