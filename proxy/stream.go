package proxy

import (
	"context"
	"errors"
	"io"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/sse"
	"patchbay/proxy/internal/toolmap"
	"patchbay/proxy/record"
)

const (
	// maxAnswer bounds a model that never stops, in bytes of output.
	maxAnswer = 32 << 20
	// usageWait is how long a gateway that has finished gets to send its usage.
	usageWait = 3 * time.Second
)

var errStalled = errors.New("stalled")

// watchdog cancels a request that makes no progress. Keep-alives are not progress.
type watchdog struct {
	timer *time.Timer
	limit time.Duration
}

func newWatchdog(limit time.Duration, cancel context.CancelCauseFunc) *watchdog {
	return &watchdog{time.AfterFunc(limit, func() { cancel(errStalled) }), limit}
}

func (w *watchdog) feed() { w.timer.Reset(w.limit) }
func (w *watchdog) stop() { w.timer.Stop() }

// pump carries one reply from the gateway's body to the writer.
type pump struct {
	*dialogue
	body     io.Reader
	watch    *watchdog
	decoder  conv.Decoder
	next     conv.Sink
	size     int
	advanced bool // there has been output since the last read
	stalled  bool
}

// stream sends a reply through the decoder, the repairs and the writer.
func (d *dialogue) stream(o *outgoing, body io.Reader, watch *watchdog) (reply, error) {
	d.answer.Origin = o.target.origin
	calls := toolmap.NewCalls(o.tools, d.asking.Items, d.answer.Emit)
	think := &conv.ThinkSplitter{Next: calls.Emit, Implicit: o.target.profile.ImplicitThink}
	p := &pump{dialogue: d, body: body, watch: watch, next: think.Emit}
	p.decoder = conv.NewRepeater(func(emit conv.Sink) conv.Decoder { return codecFor(o.target.wire).decode(o.prompt, emit) }, p.emit)
	if o.target.profile.FullResponses {
		defer d.noteMakers(o.target, d.answer.Mark())
	}

	err := sse.Each(p, p.decode)
	got := reply{Outcome: p.decoder.Outcome()}
	switch {
	case err != nil && !p.stalled:
		return got, err
	case got.Finish == "":
		return got, conv.Errorf(record.Outage, "its stream ended before the answer was finished")
	case got.Finish == conv.Length && p.size == 0 && o.prompt.MaxOutput == 0 && (got.Usage == nil || got.Usage.Output == 0):
		return got, conv.Errorf(record.Overflow, "the model had no room left for an answer")
	}
	if failure := checkUncut(o, got.Usage); failure != nil {
		return got, failure
	}
	think.Flush()
	if whole := calls.Finish(got.Finish); !whole && got.Finish.Complete() {
		return got, conv.Errorf(record.Outage, "its stream ended in the middle of a tool call")
	}
	got.searches = calls.Searches
	return got, nil
}

// Read is called only when nothing more is buffered, which makes it the moment
// to flush: no token waits, and a burst costs one write.
func (p *pump) Read(buffer []byte) (int, error) {
	p.answer.Flush()
	finishing := p.decoder.Finishing()
	if finishing && p.watch.limit > usageWait {
		p.watch.limit, p.advanced = usageWait, true
	}
	if p.advanced {
		p.advanced = false
		p.watch.feed()
	}
	n, err := p.body.Read(buffer)
	p.stalled = finishing && errors.Is(err, errStalled)
	return n, err
}

func (p *pump) decode(data []byte) (bool, error) {
	if p.size > maxAnswer {
		return false, conv.Errorf(record.Refused, "its answer passed the limit of 32 MiB")
	}
	return p.decoder.Decode(data)
}

func (p *pump) emit(event conv.Event) {
	p.next(event)
	if event.Kind == conv.Relayed && !event.IsOutput() {
		return
	}
	// An event costs something even when it is empty, and a relayed one is mostly framing.
	p.size += 1 + len(event.Text) + len(event.State.Data) + len(event.Item) + len(event.Raw)/16
	p.advanced = true
	if p.record.FirstToken == 0 {
		p.record.FirstToken = time.Since(p.record.Start)
		p.publish()
	}
}
