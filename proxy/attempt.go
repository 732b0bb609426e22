package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

const (
	longestErrorBody = 1 << 20
	// drainLimit is how long a connection gets to end its reply, so that it can be used again.
	drainLimit = time.Second
)

// passedHeaders are all that a gateway gets of the client's headers, and only one with the whole API.
var passedHeaders = []string{"Openai-Beta", "X-Codex-Beta-Features", "X-Openai-Internal-Codex-Responses-Lite"}

// reply is what one attempt gave.
type reply struct {
	conv.Outcome
	searches []conv.Call
}

// attempt sends one request to the gateway and streams its reply.
func (d *dialogue) attempt(ctx context.Context, o *outgoing) (got reply, failure *conv.Error) {
	// Codex hangs up the moment it has the last event, which must not cost the connection.
	upstream, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { cancel(ctx.Err()) })
	defer detach()
	watch := newWatchdog(d.config.stallLimit(), cancel)
	defer watch.stop()

	d.record.Wire = string(o.target.wire)
	d.capture(ctx, "upstream-request", o.body...)
	call := d.call(o)
	entry := record.Attempt{Gateway: d.record.Gateway, Model: d.record.Model, Wire: d.record.Wire, Start: time.Now(), State: record.Completed}
	defer func() {
		entry.Usage, entry.Duration = got.Usage, time.Since(entry.Start)
		if failure != nil {
			entry.State, entry.Fault, entry.Error = record.Failed, failure.Fault, failure.Message
		}
		if entry.Usage != nil {
			if cost, known := o.target.model.Prices.Cost(*entry.Usage); known {
				entry.Cost = &cost
			}
		}
		d.record.Attempts = append(d.record.Attempts, entry)
	}()
	response, err := o.target.gateway.Do(upstream, call)
	if err != nil {
		defer cancel(nil)
		return reply{}, d.upstreamFailure(upstream, o.target, err)
	}
	defer func() { go drain(response.Body, cancel) }()
	body := io.Reader(response.Body)
	if d.capturing() {
		var captured captureBuffer
		body = io.TeeReader(body, &captured)
		defer func() { d.capture(ctx, "upstream-reply", captured) }()
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		watch.hurry()
		return reply{}, d.upstreamFailure(upstream, o.target, refusal(response, body))
	}
	got, err = d.stream(o, body, watch)
	if d.count(got.Usage); err != nil {
		defer cancel(nil)
		return got, d.upstreamFailure(upstream, o.target, err)
	}
	return got, nil
}

func (d *dialogue) call(o *outgoing) gateway.Call {
	t, codec := o.target, codecFor(o.target.wire)
	header := http.Header{}
	if codec.header != nil {
		header = codec.header(o.prompt)
	}
	if d.compactEndpoint && d.asking.Compact {
		codec.path += "/compact"
	}
	if name := t.profile.SessionHeader; name != "" {
		header.Set(name, d.sessionID())
	}
	for _, name := range passedHeaders {
		if values := d.header[name]; values != nil && t.profile.FullResponses {
			header[name] = values
		}
	}
	return gateway.Call{Wire: t.wire, Method: http.MethodPost, URL: t.gateway.Endpoint(t.wire, codec.path), Header: header, Body: o.body}
}

// sessionID is stable for a thread and says nothing about it.
func (d *dialogue) sessionID() string {
	identity := d.thread()
	for _, item := range d.request.Items {
		if identity == "" && item.Kind == conv.UserItem && len(item.Parts) > 0 {
			identity = string(item.Parts[0].Text)
		}
	}
	return conv.Digest(d.config.Token+identity, 32)
}

func drain(body io.ReadCloser, cancel context.CancelCauseFunc) {
	limit := time.AfterFunc(drainLimit, func() { cancel(nil) })
	_, _ = io.CopyN(io.Discard, body, longestErrorBody)
	_ = body.Close()
	limit.Stop()
	cancel(nil)
}

func refusal(response *http.Response, body io.Reader) *conv.Error {
	text, _ := io.ReadAll(io.LimitReader(body, longestErrorBody)) // the status says enough if the body breaks off
	text = bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(text), []byte("event: error")))
	if data, framed := bytes.CutPrefix(text, []byte("data:")); framed {
		text, _, _ = bytes.Cut(data, []byte("\n"))
	}
	failure := conv.ParseError(response.StatusCode, rawjson.Value(text))
	failure.RetryAfter = retryAfter(response.Header)
	return failure
}

func retryAfter(header http.Header) time.Duration {
	const longest = float64(24 * time.Hour)
	if millis, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && millis > 0 {
		return time.Duration(min(millis*float64(time.Millisecond), longest))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return max(time.Duration(min(seconds*float64(time.Second), longest)), time.Millisecond)
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(when), time.Millisecond)
	}
	return 0
}

// upstreamFailure gives any error of an attempt its kind. All text from a gateway
// passes through here, so this is where its keys are hidden.
func (d *dialogue) upstreamFailure(upstream context.Context, t *target, err error) *conv.Error {
	failure, known := errors.AsType[*conv.Error](err)
	switch setup, isSetup := errors.AsType[*gateway.SetupError](err); {
	case known:
	case errors.Is(context.Cause(upstream), errStalled):
		failure = conv.Errorf(record.Outage, "it gave no output for %s", d.config.stallLimit())
	case upstream.Err() != nil:
		return conv.Errorf(record.Outage, "the request was cancelled")
	case isSetup && setup.Key:
		failure = conv.Errorf(record.BadKey, "%v", err)
	case isSetup:
		failure = conv.Errorf(record.Refused, "%v", err)
	default:
		failure = conv.Errorf(record.Outage, "the connection to %s failed: %v", gateway.Origin(t.gateway.URL), err)
	}
	failure.Message = clip(t.gateway.Redact(upstream, failure.Message), longestMessage)
	d.note(record.Upstream, "%s: %s", t.gateway.Name, describe(failure))
	return failure
}
