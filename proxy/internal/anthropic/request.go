// Package anthropic speaks the Anthropic Messages wire.
package anthropic

import (
	"net/http"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

const (
	leastBudget = 1024
	bindingBeta = "thinking-binding-controls-2026-08-01"
)

// Encode returns the body of a request, in pieces.
func Encode(p *conv.Prompt) [][]byte {
	o, marks := newOptions(p), p.Profile.CacheMarks != "off"
	b := beginBody(p)
	if len(p.Functions) > 0 {
		b.Array("tools")
		for i, function := range p.Functions {
			if string(function.Strict) == "true" {
				function.Parameters = strictSchema(function.Parameters)
			} else {
				function.Strict = nil
			}
			conv.CacheMark(p.WriteFunction(b.Object(""), function, "input_schema"), marks && i == len(p.Functions)-1).End()
		}
		b.End()
	}
	if system := conv.Paragraphs(withoutBlanks(p.System)); len(system) > 0 {
		conv.CacheMark(b.Array("system").Typed("", "text").Text("text", system...), marks).End().End()
	}
	writeMessages(b, p, marks, o.replaysThinking)
	return p.End(b, rawjson.Encode(o).Object())
}

// Header returns the headers that a request needs.
func Header(p *conv.Prompt) http.Header {
	if bindsSignatures(p) {
		return http.Header{"Anthropic-Beta": {bindingBeta}}
	}
	return http.Header{}
}

func bindsSignatures(p *conv.Prompt) bool {
	return p.Profile.BoundSignature && !p.Omits("block_binding")
}

type options struct {
	Stream       bool          `json:"stream"`
	MaxTokens    int           `json:"max_tokens"`
	Thinking     thinking      `json:"thinking,omitzero"`
	OutputConfig outputConfig  `json:"output_config,omitzero"`
	ToolChoice   toolChoice    `json:"tool_choice,omitzero"`
	Temperature  rawjson.Value `json:"temperature,omitzero"`
	TopP         rawjson.Value `json:"top_p,omitzero"`
	Metadata     struct {
		UserID rawjson.Value `json:"user_id,omitzero"`
	} `json:"metadata,omitzero"`

	replaysThinking bool
}

type thinking struct {
	Type         string `json:"type"`
	BudgetTokens int    `json:"budget_tokens,omitzero"`
	Display      string `json:"display,omitzero"`
	BlockBinding struct {
		OnMismatch string `json:"prefix_mismatch_behavior"`
	} `json:"block_binding,omitzero"`
}

type outputConfig struct {
	Effort string      `json:"effort,omitzero"`
	Format conv.Format `json:"format,omitzero"`
}

type toolChoice struct {
	Type            string `json:"type"`
	Name            string `json:"name,omitzero"`
	DisableParallel bool   `json:"disable_parallel_tool_use,omitzero"`
}

func newOptions(p *conv.Prompt) *options {
	sent := p.Request.Fields
	o := &options{Stream: true, MaxTokens: p.RequiredOutputLimit(), replaysThinking: true}
	o.Metadata.UserID = sent.Get("user")
	if p.Format.Type == "json_schema" {
		o.OutputConfig.Format = conv.Format{Type: "json_schema", Schema: strictSchema(p.Format.Schema)}
	}
	if len(p.Functions) > 0 {
		o.setToolChoice(p)
	}
	o.setThinking(p)
	// Sampling cannot be set beside thinking, nor both fields at once.
	if o.Thinking.Type != "enabled" && o.Thinking.Type != "adaptive" {
		if o.Temperature = sent.Get("temperature"); o.Temperature == nil {
			o.TopP = sent.Get("top_p")
		}
	}
	return o
}

func (o *options) setToolChoice(p *conv.Prompt) {
	serial := string(p.Request.Fields.Get("parallel_tool_calls")) == "false"
	switch {
	case p.Chosen != "":
		o.ToolChoice = toolChoice{"tool", p.Chosen, serial}
	case p.Choice == "required":
		o.ToolChoice = toolChoice{"any", "", serial}
	case p.Choice == "none":
		o.ToolChoice.Type = "none"
	case p.Choice == "auto" || serial:
		o.ToolChoice = toolChoice{"auto", "", serial}
	}
}

func (o *options) setThinking(p *conv.Prompt) {
	quirks, effort := p.Profile, p.Effort()
	switch {
	case quirks.NoReasoning, quirks.Thinking == "none", effort == "" && !quirks.BoundSignature:
	case effort == "none":
		o.turnThinkingOff(p)
	case quirks.Thinking == "adaptive":
		o.Thinking.Type = "adaptive"
		if !p.Omits("display") {
			o.Thinking.Display = "summarized"
		}
		if bindsSignatures(p) {
			o.Thinking.BlockBinding.OnMismatch = "drop_block"
		}
		if quirks.EffortField != "none" && !p.Omits("effort") {
			o.OutputConfig.Effort = conv.NearestEffort(effort, []string{"low", "medium", "high", "xhigh", "max"})
		}
	default:
		budget := min(conv.ThinkingBudget(effort), o.MaxTokens*3/4)
		if budget < leastBudget || p.Choice == "required" || !quirks.ReplayRequired && lacksThinking(p.Turns) {
			o.turnThinkingOff(p)
		} else {
			o.Thinking = thinking{Type: "enabled", BudgetTokens: budget}
		}
	}
}

func (o *options) turnThinkingOff(p *conv.Prompt) {
	o.replaysThinking = p.Profile.AlwaysThinks || p.Profile.ThinkingOff == "between_tools"
	if p.Profile.ThinkingOff != "omit" {
		o.Thinking.Type = p.Profile.ThinkingOff
	}
}

// lacksThinking reports whether a tool loop is under way with no thinking
// in it, as after a switch of model. Budget thinking refuses to join one.
func lacksThinking(turns []conv.Turn) bool {
	inLoop := false
	for _, turn := range slices.Backward(turns) {
		if !turn.Assistant {
			continue
		}
		if !turn.Calls() {
			break
		}
		if slices.ContainsFunc(turn.Items, isFinishedThinking) {
			return false
		}
		inLoop = true
	}
	return inLoop
}
