package proxy

import (
	"cmp"
	"context"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/toolmap"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

const guardianNote = "You are reviewing an action that the coding agent proposes. Your own read-only and no-network restrictions " +
	"apply to you alone: they do not forbid the agent from asking for escalated permissions. Judge the action by the policy above."

// outgoing is a request encoded for one target.
type outgoing struct {
	target *target
	prompt *conv.Prompt
	tools  *toolmap.Map
	body   [][]byte // in pieces, most of which are slices of the client's request
}

// prepare mends the history, maps the tools and encodes the result.
func (d *dialogue) prepare(ctx context.Context, t *target) (*outgoing, *conv.Error) {
	request, quirks := d.asking, &t.profile
	if request.Continues && t.wire != profile.Responses {
		return nil, conv.Errorf(record.BadRequest, "Gateway %q keeps no conversations, so previous_response_id cannot be used. Send the whole history as input.", t.gateway.Name)
	}
	p := &conv.Prompt{Request: request, Model: t.model.ID, Profile: quirks, Extra: t.gateway.Body, WantedEffort: d.effort(t), MarkAs: d.markFor(t)}
	p.System, p.Turns = conv.Mend(d.fitImages(ctx, t, request.Items), d.historyRules(t))
	if len(request.Instructions) > 0 {
		p.System = slices.Insert(p.System, 0, conv.Part{Text: request.Instructions})
	}
	tools, failure := d.mapTools(t, p)
	if failure == nil {
		failure = d.checkFit(t, p)
	}
	if failure != nil {
		return nil, failure
	}
	if d.record.Kind == record.Guardian && t.wire == profile.Chat {
		p.System = append(p.System, conv.Say(guardianNote))
	}
	setFormat(p, t.wire)
	setOutputLimit(p, t)
	return &outgoing{t, p, tools, codecFor(t.wire).encode(p)}, nil
}

// effort is wary of "none", which Codex saves unasked whenever a model without levels is picked.
func (d *dialogue) effort(t *target) string {
	if d.asking.Effort != "none" || !d.isCodex() {
		return d.asking.Effort
	}
	if !slices.Contains(t.model.ReasoningLevels, "none") {
		return ""
	}
	d.note(record.Route, "reasoning is off, as Codex's model_reasoning_effort is none; choose a level in /model")
	return "none"
}

func (d *dialogue) historyRules(t *target) conv.HistoryRules {
	quirks := &t.profile
	rules := conv.HistoryRules{
		Verbatim: quirks.FullResponses, Continues: d.asking.Continues, CallIDs: quirks.CallIDs, Note: d.note,
		KeepAgents: t.wire == profile.Responses && quirks.PreserveNativeAgentMessages,
		Replays:    func(item conv.Item) bool { return d.replays(t, item) },
	}
	if t.wire == profile.Anthropic && rules.CallIDs == "short" {
		rules.CallIDs = "safe"
	}
	return rules
}

func (d *dialogue) mapTools(t *target, p *conv.Prompt) (*toolmap.Map, *conv.Error) {
	declared, hosts := d.asking.Tools, t.wire == profile.Responses
	if t.profile.FullResponses {
		for _, tool := range declared {
			if toolmap.Refused(&t.profile, tool.Type) {
				d.note(record.Drop, toolmap.DropNote, tool.Type)
			} else if tool.Source == conv.Declared {
				p.Hosted = append(p.Hosted, tool.Raw)
			}
		}
		return toolmap.New(nil, toolmap.Options{Profile: &t.profile, Note: d.note})
	}
	tools, failure := toolmap.New(declared, toolmap.Options{
		Profile: &t.profile, Hosts: hosts, Note: d.note,
		Search: d.config.Search != nil && (!hosts || !t.profile.NativeSearch),
	})
	if failure != nil {
		return nil, failure
	}
	tools.Requalify(p.Turns)
	p.Functions, p.Hosted = tools.Functions, tools.Hosted
	if d.searchesLeft == 0 {
		p.Functions = tools.WithoutSearch()
	}
	if failure := d.chooseTool(p, tools); failure != nil {
		return nil, failure
	}
	if len(p.Functions) == 0 && (t.wire == profile.Anthropic || t.profile.DeclareUsedTools) {
		p.Functions, p.Choice = toolmap.Used(p.Turns), "none"
	}
	if note := tools.AgentNote(); note != "" && d.record.Kind != record.Guardian {
		p.System = append(p.System, conv.Say(note))
	}
	return tools, nil
}

func (d *dialogue) chooseTool(p *conv.Prompt, tools *toolmap.Map) *conv.Error {
	choice := d.asking.ToolChoice
	p.Choice = choice.Mode
	if len(choice.Allowed) > 0 {
		p.Functions = tools.Only(choice.Allowed)
	}
	if choice.Named != nil {
		if p.Chosen = tools.Choose(*choice.Named); p.Chosen == "" && len(p.Hosted) == 0 {
			return conv.Errorf(record.BadRequest, "tool_choice names %q, which is not among the tools that this gateway can run.", clip(choice.Named.Name, longestNote))
		}
	}
	if choice.Forced() && p.Profile.NoForcedTools {
		d.note(record.Repair, "asked for the required tool call in words, as this model refuses a forced tool_choice")
		p.System = append(p.System, conv.Say("You must answer by calling "+cmp.Or(p.Chosen, "one of the tools")+"."))
		p.Choice, p.Chosen = "auto", ""
	}
	return nil
}

// checkFit refuses what the target cannot do, before it can look like success.
func (d *dialogue) checkFit(t *target, p *conv.Prompt) *conv.Error {
	if t.profile.FullResponses {
		return nil
	}
	if slices.ContainsFunc(d.asking.Items, func(item conv.Item) bool { return item.Type == "multi_agent_call" }) {
		return conv.Errorf(record.BadRequest, "This thread has a hosted multi_agent_call, which gateway %q cannot run. Continue it on OpenAI, or start a new thread.", t.gateway.Name)
	}
	if d.asking.Format.Type != "" && t.profile.StructuredOutput == "none" {
		return errIncompatible()
	}
	return checkWindow(t, p)
}

func errIncompatible() *conv.Error {
	return conv.Errorf(record.Refused, "the model is incompatible with structured output: it takes neither json_schema nor json_object")
}

// setFormat asks for a schema in words where the gateway cannot enforce it.
func setFormat(p *conv.Prompt, wire profile.Wire) {
	p.Format = p.Request.Format
	switch {
	case p.Format.Type == "json_schema" && p.Profile.StructuredOutput != "json_schema":
		instruction := rawjson.Quote("Give your final answer as exactly one JSON object, with no other text, that matches this JSON Schema:\n" + string(p.Format.Schema))
		p.System, p.Format = append(p.System, conv.Part{Text: instruction}), conv.Format{Type: "json_object"}
	case p.Format.Type == "json_object" && wire == profile.Anthropic:
		p.System = append(p.System, conv.Say("Give your final answer as exactly one JSON object, with no other text."))
	}
}

func setOutputLimit(p *conv.Prompt, t *target) {
	modelCap, setByUser := t.model.OutputCap()
	p.MaxOutput, p.OutputCap = p.Request.MaxOutput, lowest(modelCap, t.profile.MaxOutput)
	if setByUser {
		p.MaxOutput = lowest(p.MaxOutput, modelCap)
	}
	if p.MaxOutput > 0 {
		p.MaxOutput = lowest(p.MaxOutput, t.profile.MaxOutput)
	}
	if window, known := t.model.Window(); known {
		// The limit counts against the window, of which Codex fills up to nine tenths.
		p.OutputCap = lowest(p.OutputCap, window/2)
	}
}

// lowest returns the lower of two limits, where zero is none.
func lowest(a, b int) int {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
