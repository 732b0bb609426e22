package proxy

import (
	"context"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

const summaryPrompt = "Stop working now and write a summary that will replace this conversation. Whoever continues will see only the " +
	"user's messages and your summary. Give the goal, the constraints and preferences, what was done and learned (with file paths, " +
	"commands and results), what remains, and the next step. Answer with the summary alone, and call no tool."

// compact lets a gateway with the whole API compact in its own way, and asks any other model for a summary.
func (d *dialogue) compact(ctx context.Context) (conv.Outcome, *conv.Error) {
	var absence *conv.Error
	if d.target.profile.FullResponses && (!d.compactEndpoint || !d.target.noCompact) {
		got, failure := d.adapt(ctx)
		if failure == nil || !d.compactEndpoint || !lacksEndpoint(failure) {
			return got.Outcome, failure
		}
		absence = failure
	}
	summary, failure := d.summarise(ctx)
	if failure != nil {
		return conv.Outcome{}, failure
	}
	if absence != nil {
		// The model is there, so it was the endpoint that was missing.
		d.learn(d.lesson(d.target, hint{profile.CompactFlag, "false"}, absence))
	}
	item := responses.CompactionItem(summary)
	if !d.compactEndpoint {
		d.out.Emit(conv.Event{Kind: conv.ItemStart, Name: "compaction", Item: item})
		d.out.Emit(conv.Event{Kind: conv.ItemDone, Name: "compaction", Item: item})
		return conv.Outcome{Finish: conv.Stop}, nil
	}
	var kept []rawjson.Value
	for _, message := range d.request.Items {
		if message.Kind == conv.UserItem && message.State.Kind != conv.SummaryState {
			kept = append(kept, responses.WriteUserItem(&rawjson.Builder{}, message).Bytes())
		}
	}
	return conv.Outcome{Finish: conv.Stop, Response: responses.Compacted(append(kept, item), d.record.Usage)}, nil
}

func (d *dialogue) summarise(ctx context.Context) (rawjson.Text, *conv.Error) {
	asking := *d.request
	asking.Compact, asking.Tools, asking.ToolChoice, asking.Format = false, nil, conv.ToolChoice{}, conv.Format{}
	asking.Items = slices.DeleteFunc(slices.Clone(asking.Items), func(item conv.Item) bool { return item.Kind == conv.ControlItem })
	asking.Items = append(asking.Items, conv.UserSays(conv.Say(summaryPrompt)))
	asking.Fields = slices.Clone(asking.Fields)
	asking.Fields.Delete("text", "tool_choice")
	d.asking, d.answer = &asking, responses.NewWriter(nil, &asking)

	got, failure := d.adapt(ctx)
	if failure != nil {
		return nil, failure
	}
	d.answer.Finish(got.Outcome)
	summary := conv.Said(responses.ReadItems(d.answer.Output()))
	// Codex throws the history away for whatever it is given.
	if summary.Blank() || !got.Finish.Complete() {
		return nil, conv.Errorf(record.Outage, "the model's summary was empty or cut short")
	}
	return summary, nil
}
