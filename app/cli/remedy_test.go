package cli

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"patchbay/app/remedy"
)

func TestEveryRemedyIsWorded(t *testing.T) {
	for _, action := range remedy.Actions() {
		if advice(remedy.Remedy{Action: action}) == "" {
			t.Errorf("%s has no wording", action)
		}
	}
	for want, r := range map[string]remedy.Remedy{
		"`patchbay gateway edit work --key-stdin`":        {Action: remedy.SetKey, Gateway: "work"},
		"`patchbay gateway edit NAME --key-stdin`":        {Action: remedy.SetKey, Gateway: "my; gateway"},
		"`patchbay gateway edit work --key-env WORK_KEY`": {Action: remedy.NameKeyVariable, Gateway: "work", Subject: "WORK_KEY"},
		"`patchbay set search.key_env KEY`":               {Action: remedy.NameKeyVariable, Subject: "KEY"},
	} {
		if got := errorText(fmt.Errorf("outer: %w", r.For(errors.New("cause")))); !strings.HasPrefix(got, "outer: cause. ") || !strings.Contains(got, want) {
			t.Errorf("got %q, want the cause and %s", got, want)
		}
	}
}
