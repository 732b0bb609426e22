package conv

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// Error is a failure that knows its kind.
type Error struct {
	Fault   record.Fault
	Message string
	// Status is the HTTP status that it came with, or 0.
	Status int
	// Code and Param are the gateway's own, if it gave them.
	Code, Param string
	RetryAfter  time.Duration
	// Garbled is set when the reply was not in the wire's format at all.
	Garbled bool
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error of our own making.
func Errorf(fault record.Fault, format string, args ...any) *Error {
	return &Error{Fault: fault, Message: fmt.Sprintf(format, args...)}
}

// Unreadable returns the error for a message that is not in the wire's format.
func Unreadable(data []byte) *Error {
	if rawjson.Value(data).Array() != nil {
		return ParseError(0, data) // Gemini wraps its errors in a list
	}
	if rawjson.Value(data).Kind() == '{' && !rawjson.Value(data).Valid() {
		return Errorf(record.Outage, "its answer broke off in the middle of an event")
	}
	return &Error{Fault: record.Outage, Message: "its reply is not in the expected format: " + summarise(data), Garbled: true}
}

// summarise reduces a web page, such as a load balancer's, to its title.
func summarise(body []byte) string {
	text := strings.TrimSpace(string(body))
	if _, rest, found := strings.Cut(text, "<title>"); found {
		title, _, _ := strings.Cut(rest, "</title>")
		return "a web page titled “" + strings.TrimSpace(title) + "”"
	}
	return text
}

// Passing reports whether another gateway, or the same one later, may do better.
func (e *Error) Passing() bool {
	return e.Fault == record.Outage || e.Fault == record.RateLimit || e.Fault == record.Quota
}

// errorBody has every place where gateways put an error.
type errorBody struct {
	Error    rawjson.Value `json:"error"`
	Message  rawjson.Text  `json:"message"`
	Detail   rawjson.Text  `json:"detail"`
	Code     rawjson.Text  `json:"code"`
	Type     rawjson.Text  `json:"type"`
	Status   rawjson.Text  `json:"status"`
	Param    rawjson.Text  `json:"param"`
	Metadata rawjson.Value `json:"metadata"`
	BaseResp struct {
		Code    rawjson.Text `json:"status_code"`
		Message rawjson.Text `json:"status_msg"`
	} `json:"base_resp"`
}

// ParseError reads a gateway's error. Status is 0 for one inside a stream.
func ParseError(status int, body []byte) *Error {
	e := &Error{Status: status}
	labels := e.read(body, 0)
	e.Message = cmp.Or(e.Message, summarise(body), http.StatusText(status))
	if code, _ := strconv.Atoi(e.Code); status == 0 && code >= 400 && code < 600 {
		e.Status = code
	}
	e.Fault = classify(e, strings.ToLower(labels+" "+e.Message))
	return e
}

// read fills in the message and returns the codes and types that it met.
func (e *Error) read(data rawjson.Value, depth int) (labels string) {
	if wrapped := data.Array(); len(wrapped) > 0 {
		data = wrapped[0]
	}
	var body errorBody
	if depth > 4 || rawjson.Decode(data, &body) != nil {
		return ""
	}
	e.Code = cmp.Or(body.Code.String(), body.BaseResp.Code.String(), e.Code)
	e.Param = cmp.Or(body.Param.String(), e.Param)
	e.Message = cmp.Or(body.Message.String(), body.Detail.String(), body.BaseResp.Message.String(), e.Message)
	labels = e.Code + " " + body.Type.String() + " " + body.Status.String() + " "
	if body.Error.Kind() == '"' && e.Message == "" {
		e.Message = body.Error.Text().String()
	}
	if cause := body.Metadata.Object().Get("raw").Text().String(); cause != "" {
		var inner Error
		labels += inner.read(rawjson.Value(cause), depth+1)
		e.Message += ": " + cmp.Or(inner.Message, cause)
	}
	return labels + e.read(body.Error, depth+1)
}

// Mentions reports whether text holds any of the fragments.
func Mentions(text string, fragments ...string) bool {
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(text, fragment) })
}

// classify goes by the body first, since gateways use statuses loosely.
func classify(e *Error, text string) record.Fault {
	rateLimited := Mentions(text, "rate_limit", "rate limit", "too many requests", "tokens per min", "per minute")
	switch {
	case e.Status == http.StatusUnauthorized && !Mentions(text, quotaWords...):
		return record.BadKey
	case e.Status == http.StatusPaymentRequired, slices.Contains([]string{"1113", "1308", "1008", "2056"}, e.Code):
		return record.Quota
	case Mentions(text, quotaWords...) && !Mentions(text, "retry in", "try again in"):
		return record.Quota
	case !rateLimited && (e.Code == "1261" || Mentions(text, overflowWords...)):
		return record.Overflow
	case rateLimited, e.Status == http.StatusTooManyRequests, e.Status == 529, e.Code == "1302", e.Code == "1002", Mentions(text, "overloaded_error"):
		return record.RateLimit
	case e.Status == http.StatusRequestEntityTooLarge:
		return record.Overflow
	case e.Code == "1004", Mentions(text, keyWords...):
		return record.BadKey
	case e.Status == http.StatusForbidden && !Mentions(text, "moderation", "flagged", "region", "country"):
		return record.BadKey
	case e.Status == http.StatusRequestTimeout, e.Status >= 500 && e.Status != http.StatusNotImplemented:
		return record.Outage
	case e.Status == 0 && e.Code != "2013" && !Mentions(text, "invalid", "not_found", "permission", "policy", "content_filter"):
		return record.Outage
	}
	return record.Refused
}

var overflowWords = []string{
	"context_length_exceeded", "exceed_context_size", "context_window_exceeded", "request_too_large",
	"exceeds the context window", "maximum context length", "prompt is too long", "prompt too long",
	"exceed context limit", "input token count", "maximum prompt length", "reduce the length",
	"exceeded model token limit", "context window exceeds limit", "range of input length",
	"longer than the model's context length", "available context size", "greater than the context length",
	"input is too long", "maximum model length",
}

var quotaWords = []string{
	"insufficient_quota", "exceeded_current_quota", "exceeded your current quota", "credit balance is too low",
	"insufficient balance", "insufficient credit", "insufficient_balance", "insufficient funds", "billing_error",
	"usage_limit_reached", "usage_not_included", "spending limit", "available credits", "any credits",
	"out of credits", "arrearage",
}

var keyWords = []string{
	"invalid_api_key", "authentication_error", "api_key_invalid", "api key not valid",
	"invalid api key", "incorrect api key", "invalid x-api-key",
}
