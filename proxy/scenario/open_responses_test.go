package scenario

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/proxytest"
)

// openResponses lists the members that the Open Responses schema requires, by type or by a dot
// and an object's name. Each is NAME:KINDS, with the first characters of the JSON kinds that it may have.
var openResponses = map[string]string{
	".response": `id:" object:" created_at:0 completed_at:0n status:" incomplete_details:{n model:" previous_response_id:"n instructions:"n output:[ error:{n ` +
		`tools:[ tool_choice:"{ truncation:" parallel_tool_calls:tf text:{ top_p:0 presence_penalty:0 frequency_penalty:0 top_logprobs:0 temperature:0 ` +
		`reasoning:{n usage:{n max_output_tokens:0n max_tool_calls:0n store:tf background:tf service_tier:" metadata:{ safety_identifier:"n prompt_cache_key:"n`,
	".usage":                                 `input_tokens:0 output_tokens:0 total_tokens:0 input_tokens_details:{ output_tokens_details:{`,
	".error":                                 `code:" message:"`,
	".text":                                  `format:{`,
	"json_schema":                            `name:" description:"n schema:n strict:tf`,
	"message":                                `id:" status:" role:" content:[`,
	"output_text":                            `text:" annotations:[ logprobs:[`,
	"function_call":                          `id:" call_id:" name:" arguments:" status:"`,
	"response.output_item.added":             `sequence_number:0 output_index:0 item:{`,
	"response.content_part.added":            `sequence_number:0 item_id:" output_index:0 content_index:0 part:{`,
	"response.output_text.delta":             `sequence_number:0 item_id:" output_index:0 content_index:0 delta:" logprobs:[`,
	"response.output_text.done":              `sequence_number:0 item_id:" output_index:0 content_index:0 text:" logprobs:[`,
	"response.reasoning_summary_text.delta":  `sequence_number:0 item_id:" output_index:0 summary_index:0 delta:"`,
	"response.function_call_arguments.delta": `sequence_number:0 item_id:" output_index:0 delta:"`,
	"response.function_call_arguments.done":  `sequence_number:0 item_id:" output_index:0 arguments:"`,
}

// wantSchema checks a value, and all that it holds, against openResponses.
func wantSchema(t *testing.T, name string, value jsontext.Value) {
	t.Helper()
	var elements []jsontext.Value
	var members map[string]jsontext.Value
	if json.Unmarshal(value, &elements) != nil && json.Unmarshal(value, &members) != nil {
		return
	}
	for _, element := range elements {
		wantSchema(t, "", element)
	}
	if members == nil {
		return
	}
	if kind := strings.Trim(string(members["type"]), `"`); kind != "" {
		name = kind
	}
	for rule := range strings.FieldsSeq(openResponses[name]) {
		member, kinds, _ := strings.Cut(rule, ":")
		if members[member] == nil || !strings.ContainsRune(kinds, rune(members[member].Kind())) {
			t.Errorf("%s.%s is %q", name, member, string(members[member]))
		}
	}
	for member, inner := range members {
		wantSchema(t, "."+member, inner)
	}
}

func TestEventsHaveWhatOpenResponsesRequires(t *testing.T) {
	const options = `"text":{"format":{"type":"json_schema","name":"n","schema":{"type":"object"}}},"reasoning":{"effort":"max"},"temperature":null,`
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		for _, reply := range []proxytest.Reply{
			{Reasoning: "Hm.", Text: "Looking.", Calls: []proxytest.Call{{Name: "shell", Arguments: `{"cmd":"ls"}`}}},
			{Text: "Cut", Finish: proxytest.Length},
			refusing(400, "No"),
		} {
			for _, more := range []string{"", options} {
				events := rawEvents(t, up.playing(t, reply), `{"model":"patchbay","stream":true,"input":"hi",`+more+`"tools":[`+function("shell")+`]}`)
				wantEqual(t, "has a start and an end", len(events) >= 2, true)
				whole, err := json.Marshal(events)
				if err != nil {
					t.Fatal(err)
				}
				wantSchema(t, "", whole)
			}
		}
	})
}

func TestAnItemReferenceIsAClearError(t *testing.T) {
	for _, reference := range []string{`{"type":"item_reference","id":"msg_1"}`, `{"id":"msg_1"}`} {
		onTranslatedWires(t, func(t *testing.T, up upstream) {
			r := up.playing(t, proxytest.Reply{Text: "ok"})
			got := r.ask(thread("", reference))
			wantEqual(t, "status", got.httpStatus, 400)
			wantIn(t, "error", got.Error.Message, "item_reference", "store: false")
			wantEqual(t, "requests", len(r.gateway.Requests()), 0)
		})
		r := fullWire.serving(t, "", "coder", proxytest.Reply{Text: "ok"})
		r.ask(thread("", reference))
		wantIn(t, "to a gateway that stores items", string(r.gateway.Requests()[0].Body), reference)
	}
}
