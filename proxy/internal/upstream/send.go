package upstream

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/markup"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/record"
)

// drainLimit is how long a connection gets to end its reply, so that it can be used again.
const drainLimit = time.Second

// passedHeaders are all that a gateway gets of the client's headers, and only one with the whole API.
var passedHeaders = []string{"Openai-Beta", "X-Codex-Beta-Features", "X-Openai-Internal-Codex-Responses-Lite"}

// Options says how a message is sent.
type Options struct {
	ClientHeader http.Header
	// SessionID returns an id that is stable for a thread, for the gateways that want one.
	SessionID func() string
	// StallLimit is how long the gateway may give no output.
	StallLimit time.Duration
	// OnFirstOutput is called when the answer begins.
	OnFirstOutput func()
	// OnPlanReply gets the headers of a reply of the ChatGPT plan, before any of its events.
	OnPlanReply func(http.Header)
	// Capture gets the bodies, unless it is nil.
	Capture func(part string, body ...[]byte)
}

// Attempt is what came of sending one message.
type Attempt struct {
	Record  record.Attempt
	Outcome conv.Outcome
	Failure *conv.Error
	// CompressionFailed is set if the gateway may have failed to read the request, which will not be compressed again.
	CompressionFailed bool
	// Searches are the model's calls that Patchbay itself must run.
	Searches []conv.Call
	// Called is set if the reply began a call. Without one, Reply holds its items, and Markup says whether its text may have been one.
	Called bool
	Reply  []conv.Item
	Markup markup.Verdict

	outputBytes int
}

// Send delivers a message, and streams the reply into out.
func Send(ctx context.Context, m *Message, out *responses.Writer, options Options) Attempt {
	call := newCall(m, options)
	address, _, _ := strings.Cut(call.URL, "?")
	attempt := Attempt{Record: record.Attempt{
		Gateway: m.Target.Gateway.Name, Model: conv.Clip(m.Target.Model.ID, conv.LongestName), Wire: string(m.Target.WireName), URL: address, Start: time.Now(),
	}}
	// Codex hangs up the moment it has the last event, which must not cost the connection.
	connection, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { cancel(ctx.Err()) })
	defer detach()
	watch := newWatchdog(options.StallLimit, cancel)
	defer watch.stop()

	if options.Capture != nil {
		options.Capture("upstream-request", m.Body...)
	}
	response, err := m.Target.Gateway.Do(connection, call) //nolint:bodyclose // drain closes it.
	if err == nil {
		err = attempt.read(m, response, out, watch, options)
	}
	if err != nil {
		attempt.Failure = failureOf(connection, m.Target.Gateway, err, options.StallLimit)
		attempt.Failure.Unanswered = attempt.Failure.Garbled || response == nil
		markLostCall(attempt.Failure)
		cancel(nil)
	}
	if response != nil {
		attempt.CompressionFailed = ctx.Err() == nil && gateway.ReportReply(response, err == nil || attempt.outputBytes > 0)
		go drain(response.Body, cancel)
	}
	attempt.Record.Duration = time.Since(attempt.Record.Start)
	attempt.account(m, ctx.Err() != nil)
	return attempt
}

func newCall(m *Message, options Options) gateway.Call {
	t, header := m.Target, http.Header{}
	if t.Wire.Header != nil {
		header = t.Wire.Header(m.Prompt)
	}
	if t.Model.OnPlan() {
		header = HeaderForPlan(options.ClientHeader)
	}
	if name := t.Profile.SessionHeader; name != "" {
		header.Set(name, options.SessionID())
	}
	for _, name := range passedHeaders {
		if values := options.ClientHeader[name]; values != nil && t.Profile.FullResponses {
			header[name] = values
		}
	}
	return gateway.Call{Wire: t.WireName, Method: http.MethodPost, URL: t.Gateway.Endpoint(t.WireName, t.Wire.Path(m.Prompt)), Header: header, Body: m.Body}
}

// read takes the gateway's reply, which is either a refusal or an answer.
func (a *Attempt) read(m *Message, response *http.Response, out *responses.Writer, watch *watchdog, options Options) error {
	a.Record.Status, a.Record.RequestID = response.StatusCode, requestID(m.Target.Gateway, response)
	if m.Target.Model.OnPlan() {
		a.Record.Limits = readLimits(response.Header)
		options.OnPlanReply(response.Header)
	}
	body := io.Reader(response.Body)
	if options.Capture != nil {
		var captured captureBuffer
		body = io.TeeReader(body, &captured)
		defer func() { options.Capture("upstream-reply", captured) }()
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		watch.shorten()
		return readRefusal(response, body)
	}
	return a.stream(m, body, out, watch, func() {
		a.Record.FirstToken = time.Since(a.Record.Start)
		options.OnFirstOutput()
	})
}

func requestID(g *gateway.Gateway, response *http.Response) string {
	for _, name := range []string{"X-Request-Id", "Request-Id", "X-Generation-Id", "X-Litellm-Call-Id", "X-Amzn-Requestid", "Apim-Request-Id", "Cf-Ray"} {
		if id := response.Header.Get(name); id != "" {
			return conv.Clip(g.Redact(response.Request.Context(), id), conv.LongestName)
		}
	}
	return ""
}

func drain(body io.ReadCloser, cancel context.CancelCauseFunc) {
	limit := time.AfterFunc(drainLimit, func() { cancel(nil) })
	_, _ = io.CopyN(io.Discard, body, longestErrorBody)
	_ = body.Close()
	limit.Stop()
	cancel(nil)
}

// failureOf gives any error of an attempt its kind. All text from a gateway
// passes through here, so this is where its keys are hidden.
func failureOf(connection context.Context, g *gateway.Gateway, err error, stallLimit time.Duration) *conv.Error {
	failure, isClassified := errors.AsType[*conv.Error](err)
	setup, isSetup := errors.AsType[*gateway.SetupError](err)
	switch {
	case isClassified:
	case errors.Is(context.Cause(connection), errStalled):
		failure = conv.Errorf(record.Outage, "it gave no output for %s", stallLimit)
	case connection.Err() != nil:
		return conv.Errorf(record.Outage, "the request was cancelled")
	case isSetup && setup.Key:
		failure = conv.Errorf(record.BadKey, "%v", err)
	case isSetup && setup.Certificate:
		failure = conv.Errorf(record.Certificate, "%v", err)
	case isSetup:
		failure = conv.Errorf(record.Refused, "%v", err)
	default:
		failure = conv.Errorf(record.Outage, "the connection to %s failed: %v", gateway.Origin(g.URL), err)
	}
	failure.Message = conv.Clip(g.Redact(connection, failure.Message), conv.LongestMessage)
	return failure
}

// captureBuffer keeps the start of a reply that may never end.
type captureBuffer []byte

func (b *captureBuffer) Write(data []byte) (int, error) {
	if len(*b) < maxAnswer {
		*b = append(*b, data...)
	}
	return len(data), nil
}
