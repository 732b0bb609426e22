package upstream

import (
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

// PromptSize is the length of a prompt in tokens, by a gateway's count and by Patchbay's estimate.
type PromptSize struct{ Counted, Estimated int }

// checkGrowth finds a cut that is too small to show against an estimate, by
// the count of the thread's last prompt: a longer thread must count as longer.
func checkGrowth(m *Message, usage *record.Usage) *conv.Error {
	// slack covers what a template adds or leaves out by itself. No server cuts a prompt to less than shortestCut.
	const slack, shortestCut = 256, 1024
	last, request := m.lastPrompt, m.Prompt.Request
	if !m.Target.Profile.TruncatesSilently || last.Counted == 0 || usage == nil || usage.Input < shortestCut {
		return nil
	}
	// The estimate of the difference may be wrong by a factor of two either way.
	change := request.Tokens() - last.Estimated - droppableReasoning(request.Items)
	if int(usage.Input) >= last.Counted+min(change/2, change*2)-slack {
		return nil
	}
	failure := conv.Errorf(record.Overflow, "the server cut the prompt, of which it counted only %d tokens; %s", usage.Input, raiseTheWindow)
	failure.Silent = true
	return failure
}

// droppableReasoning estimates the reasoning that a server may have left out since the last prompt. That is the
// latest reply's, or all of it if a message has come since, as many templates keep only the present turn's.
func droppableReasoning(items []conv.Item) (tokens int) {
	inReply, hasMessage := false, false
	for _, item := range slices.Backward(items) {
		switch item.Kind {
		case conv.ReasoningItem:
			tokens += item.Tokens()
		case conv.CallItem:
			inReply = true
		case conv.UserItem, conv.DeveloperItem, conv.AgentItem:
			hasMessage = true
		case conv.ResultItem:
			if inReply && !hasMessage {
				return tokens
			}
		}
	}
	return tokens
}
