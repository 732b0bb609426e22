package responses

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// Finish ends the answer.
func (w *Writer) Finish(outcome conv.Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	status := "completed"
	if !outcome.Finish.Complete() {
		status = "incomplete"
	}
	w.closeItem(status)
	response := outcome.Response
	if response == nil {
		response = w.finalResponse(status, outcome)
	}
	w.closed = true
	if w.streams() {
		send(w.event("response."+status).Raw("response", response))
		w.flush()
	} else if w.client != nil {
		WriteJSON(w.client, http.StatusOK, response)
	}
}

func (w *Writer) beginResponse(b *rawjson.Builder, name, status string) *rawjson.Builder {
	b.Object(name).String("id", w.id).String("object", "response").Int("created_at", w.created)
	if status == "completed" {
		b.Int("completed_at", time.Now().Unix())
	} else {
		b.Raw("completed_at", nil)
	}
	return b.String("status", status).String("model", w.request.Model).Members(w.settings)
}

func (w *Writer) finalResponse(status string, outcome conv.Outcome) rawjson.Value {
	var b rawjson.Builder
	w.beginResponse(&b, "", status).Values("output", w.output).Raw("error", nil)
	if outcome.Finish.Complete() {
		b.Raw("incomplete_details", nil)
	} else {
		b.Object("incomplete_details").String("reason", string(outcome.Finish)).End()
	}
	if outcome.AskAgain {
		b.Raw("end_turn", rawjson.Value("false"))
	}
	return writeUsage(&b, outcome.Usage, outcome.Occupied).End().Bytes()
}

// Compacted returns the answer of /responses/compact.
func Compacted(output []rawjson.Value, usage *record.Usage) rawjson.Value {
	var b rawjson.Builder
	b.Object("").String("id", conv.NewID("resp")).String("object", "response.compaction").Int("created_at", time.Now().Unix())
	return writeUsage(b.Values("output", output), usage, 0).End().Bytes()
}

// writeUsage writes every count, since Codex fails a stream over a missing one.
func writeUsage(b *rawjson.Builder, usage *record.Usage, occupied int64) *rawjson.Builder {
	if usage == nil && occupied == 0 {
		return b.Raw("usage", nil)
	}
	usage = cmp.Or(usage, &record.Usage{})
	b.Object("usage").Int("input_tokens", usage.Input)
	b.Object("input_tokens_details").Int("cached_tokens", usage.Cached).Int("cache_write_tokens", usage.CacheWrite).End()
	b.Int("output_tokens", usage.Output).Object("output_tokens_details").Int("reasoning_tokens", usage.Reasoning).End()
	return b.Int("total_tokens", cmp.Or(occupied, usage.Input+usage.Output)).End()
}

// faultShapes gives each fault its conventional status and code, and the code in a
// stream that makes Codex act well. Of Codex's codes only invalid_prompt both
// stops it and shows our message; an HTTP 5xx would make it ask thirty times.
var faultShapes = map[record.Fault]struct {
	status           int
	code, streamCode string
}{
	record.BadRequest:  {http.StatusBadRequest, "invalid_prompt", "invalid_prompt"},
	record.Refused:     {http.StatusBadRequest, "invalid_prompt", "invalid_prompt"},
	record.BadKey:      {http.StatusUnauthorized, "invalid_api_key", "invalid_prompt"},
	record.Certificate: {http.StatusBadRequest, "invalid_prompt", "invalid_prompt"},
	record.Quota:       {http.StatusTooManyRequests, "insufficient_quota", "invalid_prompt"},
	record.Overflow:    {http.StatusBadRequest, "context_length_exceeded", "context_length_exceeded"},
	record.RateLimit:   {http.StatusTooManyRequests, "rate_limit_exceeded", "rate_limit_exceeded"},
	record.Outage:      {http.StatusBadGateway, "server_error", "server_error"},
}

// Fail ends the answer with an error, unless it has ended. Unfinished items stay
// unfinished, so that Codex's retry does not build on half an answer.
func (w *Writer) Fail(failure *conv.Error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed || w.client == nil {
		return
	}
	w.closed = true
	if !w.streams() || !w.opened && failure.Fault == record.BadRequest {
		WriteError(w.client, failure)
		return
	}
	code := faultShapes[failure.Fault].streamCode
	if failure.Final {
		code = faultShapes[record.Refused].streamCode
	}
	b := w.event("response.failed")
	w.beginResponse(b, "response", "failed").Values("output", w.output).Raw("incomplete_details", nil).Raw("usage", nil)
	b.Object("error").String("code", code).String("message", failure.Message).End()
	send(b.End())
	w.flush()
}

// WriteError answers with an HTTP error in OpenAI's form.
func WriteError(client http.ResponseWriter, failure *conv.Error) {
	shape := faultShapes[failure.Fault]
	status := shape.status
	if failure.Status >= 400 && failure.Fault != record.Overflow && failure.Fault != record.RateLimit && failure.Status != http.StatusBadRequest {
		status = failure.Status
	}
	if failure.RetryAfter > 0 {
		client.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(failure.RetryAfter.Seconds()))))
	}
	var b rawjson.Builder
	b.Object("").Object("error").String("message", failure.Message).String("type", string(failure.Fault))
	WriteJSON(client, status, b.String("code", shape.code).Raw("param", nil).End().End().Bytes())
}

// WriteJSON answers with a whole body.
func WriteJSON(client http.ResponseWriter, status int, body []byte) {
	client.Header().Set("Content-Type", "application/json")
	client.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_ = http.NewResponseController(client).SetWriteDeadline(time.Now().Add(writeLimit))
	client.WriteHeader(status)
	_, _ = client.Write(body) // a client that has gone needs no answer
}
