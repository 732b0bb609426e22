// Package identity keeps a model from being told that it is another. Codex fixes
// a thread's prompt when the thread begins, so the prompt outlasts a switch, a
// fallback and a fork.
package identity

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/profile"
)

const (
	neutralClaim = "You are a coding agent in Codex."
	// switchTag opens the message with which Codex brings in the prompt of a newly chosen model.
	switchTag = "<model_switch>"
	// searched is how far into a text its claim can end.
	searched = 600
)

// claimPattern matches a sentence that names the model, and captures the name.
var claimPattern = sync.OnceValue(func() *regexp.Regexp {
	const names = `GPT-\d+(?:\.\d+)?|Claude|Gemini|Kimi|DeepSeek|Qwen|GLM|Grok|MiniMax|MiMo|Mistral`
	return regexp.MustCompile(`You are (?:Codex,[^.\\"]* based on )?(` + names + `)\b(?:[^.\\"]|\.\d)*\.`)
})

// Model is the model that is about to be asked.
type Model struct {
	ID     string
	Prompt string // the one that its own threads begin with
}

// Correct returns the request without the sentences in its prompts that name
// another model. All else stays, and a request with no such sentence is returned as it is.
func (m Model) Correct(request *conv.Request) *conv.Request {
	corrected := request
	copyOnce := func() {
		if corrected == request {
			corrected = new(*request)
			corrected.Items = slices.Clone(request.Items)
		}
	}
	if claim := m.falseClaim(request.Instructions); claim != nil {
		copyOnce()
		corrected.Instructions = withdraw(request.Instructions, claim)
	}
	for i := range request.Items {
		if request.Items[i].Kind != conv.DeveloperItem {
			continue
		}
		for j, part := range request.Items[i].Parts {
			if claim := m.falseClaim(part.Text); claim != nil {
				copyOnce()
				item := &corrected.Items[i]
				item.Parts, item.Raw = slices.Clone(item.Parts), withdraw(item.Raw, claim)
				item.Parts[j].Text = withdraw(part.Text, claim)
			}
		}
	}
	return corrected
}

// falseClaim looks only at the opening of a prompt, since the rest may be the user's own words.
func (m Model) falseClaim(text rawjson.Text) []byte {
	opening := text[:min(len(text), searched)]
	if bytes.HasPrefix(opening, []byte(switchTag)) {
		_, opening, _ = bytes.Cut(opening, []byte(`\n\n`))
	}
	if !bytes.HasPrefix(opening, []byte("You are ")) {
		return nil
	}
	match := claimPattern().FindSubmatch(opening)
	if match == nil || !bytes.HasPrefix(opening, match[0]) {
		return nil
	}
	if strings.HasPrefix(m.Prompt, string(match[0])) || strings.Contains(profile.BareID(m.ID), profile.BareID(string(match[1]))) {
		return nil
	}
	return match[0]
}

func withdraw(text, claim []byte) []byte { return bytes.Replace(text, claim, []byte(neutralClaim), 1) }
