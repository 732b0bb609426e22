package proxytest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// Every other suite leans on these refusals, so each is shown to happen: a valid
// request passes, and one edit to it is refused.

const validChat = `{"model":"m","tool_choice":"auto",
"tools":[{"type":"function","function":{"name":"run","parameters":{"type":"object"}}}],
"messages":[{"role":"user","content":"hi"},
{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"run","arguments":"{}"}}]},
{"role":"tool","tool_call_id":"c1","content":"done"}]}`

const validAnthropic = `{"model":"m","max_tokens":2000,
"tools":[{"name":"run","input_schema":{"type":"object"}}],
"messages":[{"role":"user","content":[{"type":"text","text":"hi"}]},
{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"run","input":{}}]},
{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":"done"}]}]}`

const validResponses = `{"model":"m",
"tools":[{"type":"function","name":"run","parameters":{"type":"object"}}],
"input":[{"role":"user","content":[{"type":"input_text","text":"hi"}]},
{"type":"function_call","call_id":"c1","name":"run","arguments":"{}"},
{"type":"function_call_output","call_id":"c1","output":"done"}]}`

type edit struct{ old, new, refusal string }

func post(g *Gateway, path, key, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Anthropic-Version", "2023-06-01")
	answer := httptest.NewRecorder()
	g.ServeHTTP(answer, request)
	return answer
}

func checkEdits(t *testing.T, dialect Dialect, path, valid string, edits []edit) {
	t.Helper()
	g := &Gateway{Key: "k", Dialect: dialect}
	if answer := post(g, path, "k", valid); answer.Code != http.StatusOK {
		t.Fatalf("the valid request got %s", answer.Body)
	}
	if r := g.Last(); len(r.Messages) != 3 || r.Calls()[0].Name != "run" || r.Results()[0] != "done" || r.Tool("run").Name == "" {
		t.Errorf("the valid request was read as %+v", r.Messages)
	}
	if answer := post(g, path, "wrong", valid); answer.Code != http.StatusUnauthorized {
		t.Errorf("a wrong key got status %d", answer.Code)
	}
	for _, e := range edits {
		answer := post(g, path, "k", strings.Replace(valid, e.old, e.new, 1))
		if answer.Code/100 != 4 || !strings.Contains(answer.Body.String(), e.refusal) {
			t.Errorf("with %s: got %d %s, want a refusal with %q", e.new, answer.Code, answer.Body, e.refusal)
		}
	}
}

func TestChatRefusals(t *testing.T) {
	checkEdits(t, Dialect{}, "/v1/chat/completions", validChat, []edit{
		{`"role":"tool"`, `"role":"user"`, "did not have response messages: c1"},
		{`{"role":"tool"`, `{"role":"user","content":"wait"},{"role":"tool"`, "did not have response messages: c1"},
		{`"tool_call_id":"c1"`, `"tool_call_id":"c2"`, "must be a response to a preceding message"},
		{`"name":"run"`, `"name":"mcp.run"`, "does not match pattern"},
		{`"name":"run"`, `"name":"` + strings.Repeat("n", 65) + `"`, "too long"},
		{`"arguments":"{}"`, `"arguments":"{\"cmd\":\"ls /sr"`, "expected a JSON object"},
		{`"id":"c1"`, `"id":"` + strings.Repeat("c", 41) + `"`, "maximum length 40"},
		{`{"type":"object"}`, `{"properties":{}}`, "Invalid schema"},
		{`"type":"function"`, `"type":"custom"`, "Supported values"},
		{`"tools"`, `"other"`, "only allowed when 'tools'"},
		{`"content":"done"`, `"content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AA=="}}]`, "only allowed for messages with role 'user'"},
		{`"content":"hi"`, `"content":null`, "got null"},
		{`"id":"c1"`, `"id":"c1","extra_content":{"google":{"thought_signature":"forged"}}`, "Corrupted"},
		{`"model":"m"`, `"model":"m","client_metadata":{}`, "client_metadata"},
	})
}

func TestAnthropicRefusals(t *testing.T) {
	const marked = `{"type":"text","text":"x","cache_control":{"type":"ephemeral"}},`
	checkEdits(t, Dialect{}, "/v1/messages", validAnthropic, []edit{
		{`"max_tokens":2000,`, ``, "max_tokens"},
		{`"role":"user"`, `"role":"system"`, "Unexpected role"},
		{`"role":"user"`, `"role":"assistant"`, "first message"},
		{`"text":"hi"`, `"text":" "`, "non-whitespace"},
		{`"input":{}`, `"input":"ls"`, "valid dictionary"},
		{`"input":{}}`, `"input":{}},{"type":"text","text":"late"}`, "text follows"},
		{`{"type":"tool_result"`, `{"type":"text","text":"first"},{"type":"tool_result"`, "not allowed here"},
		{`"tool_use_id":"c1"`, `"tool_use_id":"c2"`, "unexpected `tool_use_id`"},
		{`{"type":"tool_use"`, `{"type":"thinking","thinking":"hm","signature":"forged"},{"type":"tool_use"`, "Invalid `signature`"},
		{`"model":"m"`, `"model":"m","thinking":{"type":"enabled","budget_tokens":1024}`, "must start with a thinking block"},
		{`"model":"m"`, `"model":"m","thinking":{"type":"enabled","budget_tokens":2000}`, "must be greater"},
		{`{"type":"object"}`, `{"type":"object","anyOf":[]}`, "at the top level"},
		{`{"type":"text"`, strings.Repeat(marked, 5) + `{"type":"text"`, "maximum of 4"},
	})
}

func TestResponsesRefusals(t *testing.T) {
	const call = `{"type":"function_call",`
	checkEdits(t, Dialect{}, "/v1/responses", validResponses, []edit{
		{`"call_id":"c1"`, `"call_id":"c2"`, "No tool call found"},
		{call, call + `"call_id":"c0","name":"run","arguments":"{}"},` + call, "No tool output found"},
		{call, call + `"id":"call_1",`, "begins with 'fc'"},
		{call, `{"type":"reasoning","summary":[],"encrypted_content":"foreign"},` + call, "could not be verified"},
		{call, `{"type":"reasoning","id":"rs_1","summary":[]},` + call, "not persisted"},
		{call, `{"type":"reasoning","summary":[],"content":[{"type":"reasoning_text","text":"hm"}]},` + call, "maximum length 0"},
		{`"input_text"`, `"output_text"`, "not a supported content type"},
	})
	checkEdits(t, Dialect{HalfNative: true}, "/v1/responses", validResponses, []edit{
		{`"type":"function"`, `"type":"custom"`, "'custom'"},
		{`"type":"function"`, `"type":"namespace"`, "'namespace'"},
		{call, `{"type":"additional_tools","tools":[]},` + call, "'additional_tools'"},
	})
}

func TestSignaturesHoldOnlyWhereTheyWereMade(t *testing.T) {
	maker := &Gateway{}
	post(maker, "/v1/messages", "", validAnthropic)
	thinking := string(fill(`{"type":"thinking","thinking":"hm","signature":%s},`, maker.Last().Sign("hm")))
	signed := strings.Replace(validAnthropic, `{"type":"tool_use"`, thinking+`{"type":"tool_use"`, 1)
	if answer := post(maker, "/v1/messages", "", signed); answer.Code != http.StatusOK {
		t.Errorf("its own signature got %s", answer.Body)
	}
	if post(&Gateway{}, "/v1/messages", "", signed).Code == http.StatusOK {
		t.Error("another gateway took the signature")
	}
	if post(maker, "/v1/messages", "", strings.Replace(signed, `"model":"m"`, `"model":"other"`, 1)).Code == http.StatusOK {
		t.Error("another model took the signature")
	}
}
