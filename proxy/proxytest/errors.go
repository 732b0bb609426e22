package proxytest

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

// Error is a gateway's error. Each wire writes it in its own envelope.
type Error struct {
	Status                     int // 0 means 400
	Message, Type, Code, Param string
	Body                       string // replaces the envelope

	anthropic, gemini *Error // where those wires say it differently
}

// BadKey is the answer to a wrong or missing key.
func BadKey() *Error {
	return &Error{
		Status: http.StatusUnauthorized, Code: "invalid_api_key", Message: "Incorrect API key provided.",
		anthropic: &Error{Status: http.StatusUnauthorized, Type: "authentication_error", Message: "invalid x-api-key"},
		gemini:    invalid("", "API key not valid. Please pass a valid API key."),
	}
}

// Overflow is the answer to a prompt that does not fit the window.
func Overflow(tokens, window int) *Error {
	return &Error{
		Code: "context_length_exceeded", Param: "messages",
		Message:   fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens.", window, tokens),
		anthropic: invalid("", "prompt is too long: %d tokens > %d maximum", tokens, window),
		gemini:    invalid("", "The input token count (%d) exceeds the maximum number of tokens allowed (%d).", tokens, window),
	}
}

// Quota is the answer once the account's credit is spent.
func Quota() *Error {
	return &Error{
		Status: http.StatusTooManyRequests, Type: "insufficient_quota", Code: "insufficient_quota",
		Message:   "You exceeded your current quota, please check your plan and billing details.",
		anthropic: invalid("", "Your credit balance is too low to access the API."),
	}
}

// RateLimit is the answer to too many requests. Put Retry-After in Reply.Header.
func RateLimit() *Error {
	return &Error{
		Status: http.StatusTooManyRequests, Type: "requests", Code: "rate_limit_exceeded", Message: "Rate limit reached for requests.",
		anthropic: &Error{Status: http.StatusTooManyRequests, Type: "rate_limit_error", Message: "Rate limit reached for requests."},
	}
}

// Outage is the answer of a gateway that is down.
func Outage() *Error {
	return &Error{
		Status: http.StatusServiceUnavailable, Type: "server_error", Code: "server_error", Message: "The service is temporarily unavailable.",
		anthropic: &Error{Status: http.StatusInternalServerError, Type: "api_error", Message: "The service is temporarily unavailable."},
	}
}

func invalid(param, format string, args ...any) *Error {
	return &Error{Param: param, Message: fmt.Sprintf(format, args...)}
}

func unreadable(err error) *Error {
	return invalid("", "We could not parse the JSON body of your request: %v", err)
}

func (e *Error) on(wire profile.Wire) *Error {
	if wire == profile.Anthropic && e.anthropic != nil {
		return e.anthropic
	}
	if wire == profile.Gemini && e.gemini != nil {
		return e.gemini
	}
	return e
}

func (e *Error) envelope(wire profile.Wire) jsontext.Value {
	kind := cmp.Or(e.Type, "invalid_request_error")
	switch {
	case e.Body != "":
		return jsontext.Value(e.Body)
	case wire == profile.Gemini:
		return geminiEnvelope(e)
	case wire == profile.Anthropic:
		return fill(`{"type":"error","error":{"type":%s,"message":%s}}`, kind, e.Message)
	}
	return fill(`{"error":{"message":%s,"type":%s,"param":%s,"code":%s}}`, e.Message, kind, orNull(e.Param), orNull(e.Code))
}

func writeError(w http.ResponseWriter, wire profile.Wire, e *Error) {
	e = e.on(wire)
	writeJSON(w, cmp.Or(e.Status, http.StatusBadRequest), e.envelope(wire))
}
