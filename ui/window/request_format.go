package window

import (
	"time"

	"patchbay/proxy/record"
	"patchbay/ui/i18n"
	"patchbay/ui/window/kit"
	"patchbay/ui/words"
)

func outcomeOf(r record.Record) (string, kit.Tone) {
	if r.State == record.Running && r.Waiting != nil {
		return i18n.T("Waiting"), kit.Warn
	}
	return stateText(r.State, r.Fault)
}

func stateText(state record.State, fault record.Fault) (string, kit.Tone) {
	switch state {
	case record.Running:
		return i18n.T("Running"), kit.Accent
	case record.Completed:
		return i18n.T("Done"), kit.Good
	case record.Incomplete:
		return i18n.T("Cut short"), kit.Warn
	case record.Cancelled:
		return i18n.T("Cancelled"), kit.Muted
	}
	return words.Fault(fault), kit.Bad
}

func roleText(kind record.Kind) string {
	switch kind {
	case record.Turn:
		return i18n.T("Turn")
	case record.SubAgent:
		return i18n.T("Sub-agent")
	case record.Review:
		return i18n.T("Code review")
	case record.Guardian:
		return i18n.T("Approval review")
	case record.Compaction:
		return i18n.T("Compaction")
	case record.Title:
		return i18n.T("Thread title")
	case record.Background:
		return i18n.T("Background job")
	case record.Vision:
		return i18n.T("Image description")
	case record.Check:
		return i18n.T("Test")
	}
	return words.Sentence(string(kind))
}

func noteText(kind record.NoteKind) string {
	switch kind {
	case record.Repair:
		return i18n.T("Repaired")
	case record.Drop:
		return i18n.T("Left out")
	case record.Retry:
		return i18n.T("Retried")
	case record.Route:
		return i18n.T("Routed")
	case record.Upstream:
		return i18n.T("Gateway error")
	}
	return words.Sentence(string(kind))
}

func timingText(firstToken, total time.Duration) string {
	var parts []string
	if firstToken > 0 {
		parts = append(parts, i18n.T("first token after %s", durationText(firstToken)))
	}
	if total > 0 {
		parts = append(parts, i18n.T("%s in all", durationText(total)))
	}
	return joined(parts...)
}

// waitText is empty unless the request is waiting now.
func waitText(r record.Record) string {
	if r.State != record.Running || r.Waiting == nil {
		return ""
	}
	return words.Wait(*r.Waiting)
}

// cacheMissText says where a prompt first differed from the thread's last.
func cacheMissText(miss *record.CacheMiss) string {
	if miss == nil {
		return ""
	}
	switch miss.Part {
	case record.ModelChanged:
		return i18n.T("The thread's last request went to %s", miss.Name)
	case record.ToolsChanged:
		return joined(i18n.T("The prompt first differed at tool %d (there were %d)", miss.Index, miss.Count), miss.Name)
	case record.InstructionsChanged:
		return i18n.T("The prompt first differed in the instructions, at part %d (there were %d)", miss.Index, miss.Count)
	case record.HistoryChanged:
		return i18n.T("The prompt first differed in the history, at item %d (there were %d)", miss.Index, miss.Count)
	case record.EffortChanged:
		return i18n.T("The reasoning effort changed")
	}
	return i18n.T("The prompt began as it did %s before, so the cache had expired or the gateway has none", durationText(miss.Idle))
}
