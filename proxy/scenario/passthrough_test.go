package scenario

import (
	"fmt"
	"strings"
	"testing"

	"patchbay/proxy/proxytest"
)

const finalEvent = `{"type":"response.completed","response":{"id":"resp_1","status":"completed","output":[%s],"usage":{"input_tokens":7,"output_tokens":3,"total_tokens":10}}}`

func TestFullGatewayGetsAndGivesWhatPatchbayDoesNotKnow(t *testing.T) {
	const novel = `{"type":"hologram","id":"holo_1","depth":3}`
	r := fullWire.playing(t, sse(
		`{"type":"response.created","sequence_number":0,"response":{"id":"resp_1"}}`,
		`{"type":"response.output_item.added","sequence_number":1,"output_index":0,"item":`+novel+`}`,
		`{"type":"response.hologram.shimmer","sequence_number":2,"output_index":0,"item_id":"holo_1"}`,
		`{"type":"response.output_item.done","sequence_number":3,"output_index":0,"item":`+novel+`}`,
		fmt.Sprintf(finalEvent, novel)))
	journal := r.watch()
	got := r.complete(thread(patchTool).with(`"safety_identifier":"s","client_metadata":{"cwd":"/home"}`))
	wantEqual(t, "event", got.events[2].Type, "response.hologram.shimmer")
	wantEqual(t, "item", string(got.Output[0].raw), novel)
	wantEqual(t, "id", got.ID, "resp_1")
	wantEqual(t, "usage", journal.last().Usage.Input, 7)
	wantIn(t, "request", string(r.gateway.Last().Body), patchTool, `"safety_identifier":"s"`)
	wantNotIn(t, "request", string(r.gateway.Last().Body), "client_metadata")
}

func TestItemsThatANativeServerLeavesOutAreMadeUp(t *testing.T) {
	const message = `{"type":"message","id":"msg_1","role":"assistant","content":[{"type":"output_text","text":"Hello"}]}`
	for name, reply := range map[string]proxytest.Reply{
		"deltas only": sse(`{"type":"response.output_text.delta","delta":"Hel"}`, `{"type":"response.output_text.delta","delta":"lo"}`, fmt.Sprintf(finalEvent, message)),
		"ending only": sse(fmt.Sprintf(finalEvent, message)),
	} {
		for _, up := range []upstream{fullWire, halfWire} {
			wantEqual(t, name+" on "+up.name, up.playing(t, reply).complete(asking("hi")).textOf("message"), "Hello")
		}
	}
}

func TestOpaqueStateReachesOnlyItsMaker(t *testing.T) {
	for _, first := range upstreams() {
		for _, second := range upstreams() {
			r := first.playing(t, proxytest.Reply{Reasoning: "Private.", Calls: []proxytest.Call{{Name: "shell", Arguments: "{}"}}}, proxytest.Reply{Text: "ok"})
			other := &proxytest.Gateway{}
			r.edit(nil, second.start(t, "other", other))
			req := thread(function("shell")).with(`"reasoning":{"effort":"low"}`)
			req.extend(r.complete(req), `"done"`)

			req.Model = "other/coder"
			r.complete(req)
			hop := first.name + " to " + second.name
			wantEqual(t, hop+", requests", len(other.Requests()), 1)
			wantNotIn(t, hop, string(other.Last().Body), "Private.", "patchbay1", r.gateway.Last().Sign("Private."))
			req.Model = "acme/coder"
			r.complete(req)
			wantIn(t, hop+" and back", string(r.gateway.Last().Body), "Private.")
		}
	}
}

func TestFullGatewaysAreToldApartAfterARestart(t *testing.T) {
	r, other := fullWire.playing(t, proxytest.Reply{Reasoning: "Private.", Text: `Say "encrypted_content":"x".`}), &proxytest.Gateway{}
	r.edit(nil, fullWire.start(t, "other", other))
	req := asking("hi")
	got := r.complete(req)
	wantEqual(t, "text", got.textOf("message"), `Say "encrypted_content":"x".`)
	req.extend(got, "")
	req.Input = append(req.Input, message("user", "More."))
	blob := r.gateway.Last().Sign("Private.")

	r = newRig(t, r.gateway, r.config)
	r.complete(req)
	wantIn(t, "its maker's request", string(r.gateway.Last().Body), `"encrypted_content":"`+blob+`"`)
	req.Model = "other/coder"
	r.complete(req)
	wantEqual(t, "requests", len(other.Requests()), 1)
	wantNotIn(t, "the other's request", string(other.Last().Body), blob)
}

func TestErrorsNeverShowTheKey(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		for _, reply := range []proxytest.Reply{refusing(401, strings.Repeat("x", 990)+key), {StreamError: &proxytest.Error{Message: "bad " + key}}, {Raw: "<html>" + key}} {
			r := start(reply)
			journal := r.watch()
			message := r.ask(asking("hi")).Error.Message
			wantIn(t, "error", message, "acme")
			wantNotIn(t, "error and record", message+fmt.Sprint(journal.last()), key[:8])
		}
	})
}
