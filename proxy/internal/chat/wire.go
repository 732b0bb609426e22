package chat

import "patchbay/proxy/internal/conv"

// Chat has no developer role, so models tend to read the reviewer's own limits as rules for the agent.
const reviewerNote = "You are reviewing an action that the coding agent proposes. Your own read-only and no-network restrictions " +
	"apply to you alone: they do not forbid the agent from asking for escalated permissions. Judge the action by the policy above."

// Wire describes Chat Completions.
func Wire() conv.Wire {
	return conv.Wire{
		Path:                func(*conv.Prompt) string { return "/chat/completions" },
		Encode:              Encode,
		NewDecoder:          NewDecoder,
		HasJSONMode:         true,
		TakesPlainReasoning: true,
		ReviewerNote:        reviewerNote,
	}
}
