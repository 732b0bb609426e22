package identity

import (
	"strings"
	"testing"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

func TestOnlyAFalseClaimIsWithdrawn(t *testing.T) {
	const gpt, rest = "You are Codex, an agent based on GPT-6.", ` Work well.\n\nYou are Claude. GPT-6 is a model.`
	const afterSwitch = switchTag + `\nFollow these instructions:\n\n`
	for _, test := range []struct {
		model        Model
		before, text string
		withdrawn    bool
	}{
		{Model{ID: "deepseek-v4"}, "", gpt, true},
		{Model{ID: "deepseek-v4"}, afterSwitch, gpt, true},
		{Model{ID: "gpt-5.5"}, "", gpt, true},
		{Model{ID: "glm-5"}, "", "You are GPT-5.2 running in the Codex CLI, an assistant.", true},
		{Model{ID: "gpt-6-sol"}, "", "You are Claude, made by Anthropic.", true},
		{Model{ID: "openai/gpt-6.1-sol"}, "", gpt, false},
		{Model{ID: "gpt-5.2-codex"}, "", "You are GPT-5.2 running in the Codex CLI.", false},
		{Model{ID: "reviewer", Prompt: gpt + " Review."}, "", gpt, false},
		{Model{ID: "glm-5"}, "", "You are an expert on Claude and GPT-6.", false},
		{Model{ID: "glm-5"}, "Quote: ", gpt, false},
	} {
		text := test.before + test.text + rest
		item := func(kind conv.ItemKind) conv.Item {
			return conv.Item{Kind: kind, Parts: []conv.Part{{Text: rawjson.Text(text)}}, Raw: rawjson.Value(`"` + text + `"`)}
		}
		request := &conv.Request{Instructions: rawjson.Text(text), Items: []conv.Item{item(conv.DeveloperItem), item(conv.UserItem)}}
		got, want := test.model.Correct(request), text
		if test.withdrawn {
			want = test.before + neutralClaim + rest
		}
		for _, sent := range []string{string(got.Instructions), string(got.Items[0].Parts[0].Text), strings.Trim(string(got.Items[0].Raw), `"`)} {
			if sent != want {
				t.Errorf("%s was told %q, want %q", test.model.ID, sent, want)
			}
		}
		if string(got.Items[1].Parts[0].Text) != text || string(request.Items[0].Parts[0].Text) != text || string(request.Instructions) != text {
			t.Errorf("%s: the user's message or the original request was changed", test.model.ID)
		}
	}
}
