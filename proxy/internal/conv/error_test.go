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
		{503, `upstream down`, record.Outage, "upstream down"},
	} {
		if got := ParseError(test.status, []byte(test.body)); got.Fault != test.fault || !strings.Contains(got.Message, test.message) {
			t.Errorf("%d %s: got %s, %q", test.status, test.body, got.Fault, got.Message)
		}
	}
}
