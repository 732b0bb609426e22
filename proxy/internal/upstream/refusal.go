package upstream

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"time"

	"patchbay/proxy/internal/conv"
)

const longestErrorBody = 1 << 20

// readRefusal reads the reply that came with an HTTP error. Some relays frame it as an event.
func readRefusal(response *http.Response, body io.Reader) *conv.Error {
	text, _ := io.ReadAll(io.LimitReader(body, longestErrorBody)) // The status says enough if the body breaks off.
	text = bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(text), []byte("event: error")))
	if data, framed := bytes.CutPrefix(text, []byte("data:")); framed {
		text, _, _ = bytes.Cut(data, []byte("\n"))
	}
	failure := conv.ParseError(response.StatusCode, text)
	failure.RetryAfter = cmp.Or(retryAfter(response.Header), failure.RetryAfter)
	return failure
}

func retryAfter(header http.Header) time.Duration {
	if millis, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && millis > 0 {
		return conv.NamedWait(millis / 1000)
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return conv.NamedWait(seconds)
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return conv.NamedWait(time.Until(when).Seconds())
	}
	return 0
}
