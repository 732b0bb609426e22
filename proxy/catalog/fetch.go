package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"patchbay/proxy/gateway"
	"patchbay/proxy/record"
)

// fetch makes a GET request, or a POST if there is a body. Any status but 200 is an error.
func fetch(ctx context.Context, g *gateway.Gateway, address string, body []byte) ([]byte, *DiscoveryError) {
	call := gateway.Call{Wire: listWire(g), URL: address}
	if body != nil {
		call.Body = [][]byte{body}
	}
	answer, status, failure := send(ctx, g, call)
	if failure == nil && status != http.StatusOK {
		return nil, statusError(status, answer)
	}
	return answer, failure
}

// send chooses the call's method by its body, and reads the whole answer.
func send(ctx context.Context, g *gateway.Gateway, call gateway.Call) (answer []byte, status int, failure *DiscoveryError) {
	call.Method = http.MethodGet
	if call.Body != nil {
		call.Method = http.MethodPost
	}
	response, err := g.Do(ctx, call)
	if err != nil {
		return nil, 0, transportError(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err = io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	switch {
	case err != nil:
		return nil, 0, transportError(err)
	case len(answer) > largestAnswer:
		return nil, 0, &DiscoveryError{record.Outage, fmt.Sprintf("its answer is larger than %d MB", largestAnswer>>20)}
	}
	return answer, response.StatusCode, nil
}

func transportError(err error) *DiscoveryError {
	if setup, ok := errors.AsType[*gateway.SetupError](err); ok && !errors.Is(err, context.DeadlineExceeded) {
		if setup.Certificate {
			return &DiscoveryError{record.Certificate, err.Error()}
		}
		return &DiscoveryError{record.BadKey, err.Error()}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &DiscoveryError{record.Outage, "it did not answer in time"}
	}
	return &DiscoveryError{record.Outage, err.Error()}
}

func statusError(status int, body []byte) *DiscoveryError {
	said := fmt.Sprintf("HTTP %d", status)
	if message := errorMessage(body); message != "" {
		said += ": " + message
	}
	switch {
	// Gemini and xAI refuse a key with 400.
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusBadRequest && strings.Contains(strings.ToLower(said), "api key"):
		return &DiscoveryError{record.BadKey, refusedKey + " (" + said + ")"}
	case status == http.StatusPaymentRequired:
		return &DiscoveryError{record.Quota, said}
	case status == http.StatusTooManyRequests:
		return &DiscoveryError{record.RateLimit, said}
	case slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, status):
		return &DiscoveryError{record.Refused, "it serves no /models (" + said + "); check the URL, or add a model by name"}
	}
	return &DiscoveryError{record.Outage, said}
}

func errorMessage(body []byte) string {
	top, _ := decode[object](body)
	if wrapped, _ := decode[[]object](body); len(wrapped) > 0 {
		top = wrapped[0]
	}
	return top.text("error.message", "error", "message", "detail")
}
