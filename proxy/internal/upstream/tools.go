package upstream

import (
	"cmp"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/toolmap"
	"patchbay/proxy/record"
)

// mapTools fills in the prompt's tools, and returns the map by which the model's calls are read.
func mapTools(t *Target, job Job, p *conv.Prompt) (*toolmap.Map, *conv.Error) {
	if t.Profile.FullResponses {
		passToolsThrough(t, job, p)
		return toolmap.New(nil, toolmap.Options{Profile: &t.Profile, Note: job.Note})
	}
	gatewaySearches := t.Wire.HasHostedTools && t.Profile.NativeSearch
	tools, failure := toolmap.New(job.Request.Tools, toolmap.Options{
		Profile: &t.Profile, Hosts: t.Wire.HasHostedTools, Search: job.HasSearch && !gatewaySearches, Note: job.Note,
	})
	if failure != nil {
		return nil, failure
	}
	tools.Requalify(p.Turns)
	p.Functions, p.Hosted = tools.Functions, tools.Hosted
	if job.SearchSpent {
		p.Functions = tools.WithoutSearch()
	}
	if failure := setToolChoice(job, p, tools); failure != nil {
		return nil, failure
	}
	if len(p.Functions) == 0 && (t.Wire.NeedsUsedToolsDeclared || t.Profile.DeclareUsedTools) {
		p.Functions, p.Choice = toolmap.Used(p.Turns), "none"
	}
	if len(tools.OtherTools) > 0 {
		p.System = append(p.System, conv.Part{Text: tools.OtherTools})
	}
	if note := tools.AgentNote(); note != "" && job.Role != record.Guardian {
		p.System = append(p.System, conv.Say(note))
	}
	return tools, nil
}

func passToolsThrough(t *Target, job Job, p *conv.Prompt) {
	for _, tool := range job.Request.Tools {
		if toolmap.Refused(&t.Profile, tool.Type) {
			job.Note(record.Drop, toolmap.DropNote, tool.Type)
		} else if tool.Source == conv.Declared {
			p.Hosted = append(p.Hosted, tool.Raw)
		}
	}
}

func setToolChoice(job Job, p *conv.Prompt, tools *toolmap.Map) *conv.Error {
	choice := job.Request.ToolChoice
	p.Choice = choice.Mode
	if len(choice.Allowed) > 0 {
		p.Functions = tools.Only(choice.Allowed)
	}
	if choice.Named != nil {
		p.Chosen = tools.Choose(*choice.Named)
		if p.Chosen == "" && len(p.Hosted) == 0 {
			return conv.Errorf(record.BadRequest, "tool_choice names %q, which is not among the tools that this gateway can run.", conv.Clip(choice.Named.Name, conv.LongestName))
		}
	}
	if choice.Forced() && p.Profile.NoForcedTools {
		job.Note(record.Repair, "asked for the required tool call in words, as this model refuses a forced tool_choice")
		p.System = append(p.System, conv.Say("You must answer by calling "+cmp.Or(p.Chosen, "one of the tools")+"."))
		p.Choice, p.Chosen = "auto", ""
	}
	return nil
}
