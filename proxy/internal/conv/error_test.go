package conv

import (
	"strings"
	"testing"

	"patchbay/proxy/record"
)

func TestErrorsAreToldApartByBody(t *testing.T) {
	for _, test := range []struct {
		status  int
		body    string
		fault   record.Fault
		message string
	}{
		{400, `{"error":{"message":"Too long","code":"context_length_exceeded"}}`, record.Overflow, "Too long"},
		{400, `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 9 > 8"}}`, record.Overflow, "9 > 8"},
		{400, `[{"error":{"code":400,"message":"The input token count is over"}}]`, record.Overflow, "token count"},
		{400, `{"error":{"code":"1261","message":"过长"}}`, record.Overflow, "过长"},
		{500, `{"error":"request is greater than the context length"}`, record.Overflow, "greater"},
		{413, `<html><title>413 Too Large</title></html>`, record.Overflow, "413 Too Large"},
		{413, `{"error":{"message":"Please reduce the length","code":"rate_limit_exceeded"}}`, record.RateLimit, "reduce"},
		{0, `{"base_resp":{"status_code":2013,"status_msg":"context window exceeds limit"}}`, record.Overflow, "exceeds"},
		{0, `{"base_resp":{"status_code":1008,"status_msg":"pay"}}`, record.Quota, "pay"},
		{402, `{"message":"Pay"}`, record.Quota, "Pay"},
		{403, `{"error":"Your team has used all available credits"}`, record.Quota, "credits"},
		{400, `{"error":{"message":"Your credit balance is too low"}}`, record.Quota, "balance"},
		{429, `{"error":{"type":"insufficient_quota","message":"Spent"}}`, record.Quota, "Spent"},
		{429, `{"error":{"code":"1113","message":"欠费"}}`, record.Quota, "欠费"},
		{429, `{"error":{"message":"You exceeded your current quota. Please retry in 9s."}}`, record.RateLimit, "9s"},
		{429, ``, record.RateLimit, "Too Many"},
		{529, `{"error":{"type":"overloaded_error","message":"Busy"}}`, record.RateLimit, "Busy"},
		{0, `{"error":{"code":429,"message":"Provider error","metadata":{"raw":"{\"error\":{\"message\":\"Slow down\"}}"}}}`, record.RateLimit, "Slow down"},
		{401, `{"detail":"Who?"}`, record.BadKey, "Who?"},
		{400, `{"error":{"message":"API key not valid"}}`, record.BadKey, "key"},
		{422, `{"detail":[{"loc":["body","store"],"msg":"Extra inputs"}]}`, record.Refused, "store"},
		{0, `{"type":"error","error":{"type":"invalid_request_error","message":"No"}}`, record.Refused, "No"},
		{0, `{"error":{"message":"Oops"}}`, record.Outage, "Oops"},
		{429, `{"error":{"type":"usage_limit_reached","message":"Try again in 3 hours"}}`, record.Quota, "3 hours"},
		{429, `{"error":{"type":"rate_limit_error","message":"usage limit exceeded (2056)"}}`, record.Quota, "2056"},
		{403, `{"error":"Your team has no credits left"}`, record.Quota, "credits"},
		{400, `{"error":{"message":"Param Incorrect","param":"the maximum context length is 9"}}`, record.Overflow, "is 9"},
		{0, `{"type":"error","error":{"type":"api_error","message":"Invalid reply from the backend"}}`, record.Outage, "backend"},
		{0, ``, record.Outage, "no reason"},
		{503, `upstream down`, record.Outage, "upstream down"},
	} {
		if got := ParseError(test.status, []byte(test.body)); got.Fault != test.fault || !strings.Contains(got.Message, test.message) {
			t.Errorf("%d %s: got %s, %q", test.status, test.body, got.Fault, got.Message)
		}
	}
}

func TestEveryKnownWordingWithAStatusAndInAStream(t *testing.T) {
	for fault, errors := range map[record.Fault][]string{
		record.Overflow: {
			`"code":"context_length_exceeded"`, `"code":1261`, `"message":"Your input exceeds the context window of this model"`,
			`"message":"This model's maximum context length is 9"`, `"message":"prompt is too long"`, `"message":"Prompt too long"`,
			`"message":"input length and max_tokens exceed context limit"`, `"message":"The input token count (9) is over"`,
			`"message":"maximum prompt length is 9"`, `"message":"Please reduce the length of the messages"`,
			`"message":"Your request exceeded model token limit"`, `"message":"invalid params, context window exceeds limit"`,
			`"message":"Range of input length should be [1, 9]"`, `"message":"9 is longer than the model's context length"`,
			`"message":"exceeds the available context size"`, `"message":"9 is greater than the context length"`,
			`"message":"the input length exceeds the context length"`, `"message":"Context size has been exceeded."`,
		},
		record.Quota: {
			`"code":"insufficient_quota"`, `"type":"exceeded_current_quota_error"`, `"message":"Your credit balance is too low"`,
			`"message":"Insufficient Balance"`, `"code":"1113"`, `"code":1308`, `"code":1008`, `"code":2056`,
		},
		record.RateLimit: {`"code":"1302"`, `"type":"overloaded_error"`, `"code":"rate_limit_exceeded","message":"Reduce the length"`},
	} {
		for _, members := range errors {
			for _, status := range []int{0, 400, 429} {
				if got := ParseError(status, []byte(`{"error":{`+members+`}}`)); got.Fault != fault {
					t.Errorf("%d %s: got %s, want %s", status, members, got.Fault, fault)
				}
			}
		}
	}
}

func TestEchoedPromptIsNeitherReadNorKept(t *testing.T) {
	for _, body := range []string{
		`{"detail":[{"type":"extra_forbidden","loc":["body","store"],"msg":"Extra inputs are not permitted","input":"mend the rate limit"}]}`,
		`{"message":{"detail":[{"loc":["body","store"],"msg":"Extra inputs are not permitted","input":{"text":"mend the rate limit"}}]}}`,
		`{"error":{"message":"[{'type': 'extra_forbidden', 'loc': ('body', 'store'), 'msg': 'Extra inputs are not permitted', 'input': 'mend the rate limit'}]"}}`,
	} {
		if got := ParseError(422, []byte(body)); got.Fault != record.Refused || got.Message != "body.store: Extra inputs are not permitted" {
			t.Errorf("%s: got %s, %q", body, got.Fault, got.Message)
		}
	}
}
