package scenario

import (
	"strings"
	"testing"

	"patchbay/proxy"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

func verdicts(t *testing.T, r *rig) string {
	var all []string
	err := r.server.Check(t.Context(), "acme/coder", func(v proxy.Verdict) {
		all = append(all, v.Result)
		if v.Result == proxy.Fail && (v.Fix == "" || v.Detail == "") {
			t.Errorf("%s failed with no cause or fix: %+v", v.Name, v)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(all, " ")
}

func TestCheckGivesEachStepAVerdict(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		calling := proxytest.Reply{Reasoning: "Hm.", Calls: []proxytest.Call{{Name: "read_file", Arguments: `{"path":"notes.txt"}`}}}
		r := start(proxytest.Reply{Text: "ready"}, calling, proxytest.Reply{Text: "heron", Usage: &proxytest.Usage{Input: 5000, Cached: 4900}}, proxytest.Reply{Text: "Red."}, proxytest.Reply{Text: `{"ok":true}`})
		wantEqual(t, "a capable model", verdicts(t, r), "pass pass pass pass pass pass pass pass")
		requests := r.gateway.Requests()
		wantIn(t, "second turn", string(requests[2].Body), "Hm.", "heron")
		wantEqual(t, "images", len(requests[3].Images()), 1)
		wantEqual(t, "format", requests[4].Format, "json_schema")

		wantEqual(t, "a model that only talks", verdicts(t, start(proxytest.Reply{Text: "Hello"})), "pass pass fail skip skip skip pass fail")
		wantEqual(t, "a bad key", verdicts(t, start(proxytest.Reply{Error: proxytest.BadKey()})), "fail skip skip skip skip skip skip skip")
	})
}

func TestCheckWarnsOfLostReasoningAndAColdCache(t *testing.T) {
	calling := proxytest.Reply{Reasoning: "Hm.", Calls: []proxytest.Call{{Name: "read_file", Arguments: `{"path":"notes.txt"}`}}}
	r := chatWire.with(profile.Flags{"replay": "none"}).playing(t, proxytest.Reply{Text: "ready"}, calling, proxytest.Reply{Text: `{"ok":true}`})
	wantEqual(t, "verdicts", verdicts(t, r), "pass pass pass pass warn warn pass pass")
	requests := r.gateway.Requests()
	wantEqual(t, "the two turns start alike", requests[1].System, requests[2].System)
	wantEqual(t, "the prompt is long enough to be cached", requests[1].Tokens() > 4096, true)
}

func TestCheckDoesNotBlameTheKeyForAMissingModel(t *testing.T) {
	wantIn(t, "verdicts", verdicts(t, chatWire.playing(t, refusing(404, "The model coder does not exist"))), "pass fail skip")
}
