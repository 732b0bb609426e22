package conv

import (
	"net/http"
	"slices"
	"strings"

	"patchbay/proxy/record"
)

// Mentions reports whether text holds any of the fragments.
func Mentions(text string, fragments ...string) bool {
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(text, fragment) })
}

// classify goes by the body first, since gateways use statuses loosely.
func classify(e *Error, text string) record.Fault {
	rateLimited := Mentions(text, "rate_limit", "rate limit", "too many requests", "tokens per min", "per minute")
	switch {
	case isQuota(e, text):
		return record.Quota
	case e.Status == http.StatusUnauthorized:
		return record.BadKey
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
	case e.Status == 0 && Mentions(text, "server_error", "api_error", "internal_error"):
		return record.Outage
	case e.Status == 0 && e.Code != "2013" && !Mentions(text, "invalid", "not_found", "permission", "policy", "content_filter"):
		return record.Outage
	}
	return record.Refused
}

func isQuota(e *Error, text string) bool {
	switch {
	case e.Status == http.StatusPaymentRequired, slices.Contains(quotaCodes, e.Code), Mentions(text, quotaWords...):
		return true
	case e.Status == http.StatusForbidden:
		return Mentions(text, "credit", "account balance", "billing", "quota", "usage limit")
	}
	// Gemini says this of its per-minute limits too.
	return Mentions(text, "exceeded your current quota") && !Mentions(text, "retry in", "try again in")
}

var overflowWords = []string{
	"context_length_exceeded", "exceed_context_size", "context_window_exceeded", "request_too_large",
	"exceeds the context window", "maximum context length", "prompt is too long", "prompt too long",
	"exceed context limit", "input token count", "maximum prompt length", "reduce the length",
	"exceeded model token limit", "context window exceeds limit", "range of input length",
	"longer than the model's context length", "available context size", "greater than the context length",
	"input is too long", "maximum model length", "exceeds the context length", "context length exceeded",
	"context window exceeded", "context size has been exceeded",
}

// quotaCodes are Z.ai's and MiniMax's.
var quotaCodes = []string{"1113", "1308", "1008", "2056"}

var quotaWords = []string{
	"insufficient_quota", "exceeded_current_quota", "credit balance is too low", "(1008)", "(2056)",
	"insufficient balance", "insufficient credit", "insufficient_balance", "insufficient funds", "billing_error",
	"usage_limit_reached", "usage_not_included", "spending limit", "available credits", "any credits",
	"out of credits", "arrearage",
}

var keyWords = []string{
	"invalid_api_key", "authentication_error", "api_key_invalid", "api key not valid",
	"invalid api key", "incorrect api key", "invalid x-api-key",
}
