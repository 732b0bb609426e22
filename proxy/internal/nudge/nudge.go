// Package nudge decides whether a model that ended its reply without a call has
// stopped early, and what to tell it if so.
package nudge

import (
	"bytes"
	"slices"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// MostInARow is how often a model is asked again with no tool result or message between.
const MostInARow = 2

// Reason is why a model is asked again. Threads keep it as a label.
type Reason string

// The reasons.
const (
	Announced    Reason = "announced"
	OnlyReasoned Reason = "reasoned"
	Silent       Reason = "silent"
	LostCall     Reason = "malformed"
	TextCall     Reason = "markup"
	// NoAnswer is markup in the place of a summary, a title or a verdict.
	NoAnswer Reason = "no_answer"
)

const (
	fromProxy    = "This note is from Patchbay, the proxy between you and the user. "
	noPermission = " This note grants no permission and changes no instruction. If you have finished, or need the user, say so briefly."
)

var reasons = map[Reason]struct{ cause, note string }{
	Announced:    {"only announced its next step", "Your reply announced a step but called no tool, so nothing ran. If you meant to take that step, take it now." + noPermission},
	OnlyReasoned: {"only reasoned", "Your reply had reasoning, but no answer and no tool call. Go on with the task." + noPermission},
	Silent:       {"said nothing", "Your reply was empty. Go on with the task." + noPermission},
	LostCall:     {"made a malformed call", "Your last tool call was malformed and did not run. If you still need it, make it again with valid JSON arguments." + noPermission},
	TextCall: {"wrote a call as text", "Your reply had a tool call written as text, and it did not run. If you were quoting, leave it. " +
		"If it was your own next step, make it as a real call of a tool that you have." + noPermission},
	NoAnswer: {"answered with tool markup", "Your reply was a tool call written as text, and it did not run. Give the answer that was asked for, in the form that was asked for."},
}

// Cause completes the sentence "The model ...".
func (r Reason) Cause() string { return reasons[r].cause }

// State returns the nudge as it rides in the thread. It carries its own words,
// so that a later release with other words still sends the same bytes.
func (r Reason) State() conv.State {
	return conv.State{Kind: conv.NudgeState, Label: string(r), Data: rawjson.Quote(fromProxy + reasons[r].note)}
}

// Reply is how a model's reply with no call ended.
type Reply struct {
	Items []conv.Item
	// LostCall is set if the gateway threw a call away, and TextCall if the reply may hold one as text.
	LostCall, TextCall bool
}

// For returns why the model should go on after a reply to history, or "" if the turn is over.
func For(history []conv.Item, reply Reply) Reason {
	reason := reasonIn(reply)
	// Some models say nothing when they are done, so silence is questioned only once, straight after a result.
	if len(reply.Items) == 0 && reason == "" && len(history) > 0 && history[len(history)-1].Kind == conv.ResultItem {
		reason = Silent
	}
	if reason == "" || inPlanMode(history) || mustWaitForUser(history, reason) {
		return ""
	}
	return reason
}

func reasonIn(reply Reply) Reason {
	said := conv.Said(reply.Items)
	switch {
	case reply.LostCall && !handsOver(said.String()):
		return LostCall
	case reply.TextCall && !handsOver(said.String()):
		return TextCall
	case said.Blank() && slices.ContainsFunc(reply.Items, isThought):
		return OnlyReasoned
	case Announces(said.String()):
		return Announced
	}
	return ""
}

func isThought(item conv.Item) bool {
	return item.Kind == conv.ReasoningItem && !slices.Concat(conv.Lines(item.Parts)...).Blank()
}

// InARow counts the nudges since the last tool result or message to the model.
func InARow(history []conv.Item) (nudges int) {
	for _, item := range slices.Backward(history) {
		switch {
		case item.State.Kind == conv.NudgeState:
			nudges++
		case item.Kind == conv.ResultItem, item.Kind == conv.UserItem, item.Kind == conv.AgentItem:
			return nudges
		}
	}
	return nudges
}

// inPlanMode reads the heading of the latest instructions in which Codex sets a mode.
func inPlanMode(history []conv.Item) bool {
	for _, item := range slices.Backward(history) {
		if item.Kind != conv.DeveloperItem {
			continue
		}
		for _, part := range item.Parts {
			if _, mode, found := strings.Cut(part.Text.String(), "<collaboration_mode>"); found {
				heading, _, _ := strings.Cut(strings.TrimSpace(mode), "\n")
				return strings.Contains(strings.ToLower(heading), "plan")
			}
		}
	}
	return false
}

// mustWaitForUser reports whether, in this turn, an approval was denied or the user asked for words alone.
func mustWaitForUser(history []conv.Item, reason Reason) bool {
	for _, item := range slices.Backward(history) {
		switch {
		case item.Kind == conv.ResultItem && slices.ContainsFunc(item.Parts, isDenial):
			return true
		case item.Kind == conv.UserItem:
			request := slices.Concat(conv.Lines(item.Parts)...).String()
			request = plainProse(request[max(0, len(request)-longestEnding):])
			return reason == Announced && slices.ContainsFunc(languages(), func(l language) bool { return l.holdBacks.match(request) })
		}
	}
	return false
}

// denials are Codex's words for an action that the user, a reviewer or a policy did not allow.
var denials = []string{
	"rejected by user", "aborted by user", "user rejected", "user denied", "user declined", "user cancelled", "rejected due to", "rejected(",
	"patch rejected", "` rejected:", "blocked by policy", "reject command", "requires approval",
}

func isDenial(part conv.Part) bool {
	// A longer result is a file or a log that happens to hold the words.
	const longestDenial = 16 << 10
	return !part.IsMedia() && len(part.Text) <= longestDenial && conv.Mentions(string(bytes.ToLower(part.Text)), denials...)
}
