package proxy

import (
	"errors"
	"io"
	"time"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/sse"
	"patchbay/proxy/internal/toolmap"
	"patchbay/proxy/record"
)

const (
	// maxAnswer bounds a model that never stops, in bytes of output, and maxItems in items.
	maxAnswer = 32 << 20
	maxItems  = 10_000
	// maxSilence bounds the bytes of messages that give no output, but may leave
	// state in a decoder. A Responses stream repeats its text in three of them.
	maxSilence = 4 * maxAnswer
)

// pump carries one reply from the gateway's body to the writer.
type pump struct {
	*dialogue
	body    io.Reader
	watch   *watchdog
	decoder conv.Decoder
	next    conv.Sink
	calls   *toolmap.Calls

	size, silence int // bytes
	items         int
	understood    bool // some message was in the wire's format
	advanced      bool // there has been output since the last read
	lingered      bool // the gateway finished its answer but not its stream
}

// stream sends a reply through the decoder, the repairs and the writer.
func (d *dialogue) stream(o *outgoing, body io.Reader, watch *watchdog) (reply, error) {
	d.answer.Origin = o.target.origin
	calls := toolmap.NewCalls(o.tools, d.asking.Items, d.answer.Emit)
	think := &conv.ThinkSplitter{Next: calls.Emit, Implicit: o.target.profile.ImplicitThink}
	p := &pump{dialogue: d, body: body, watch: watch, next: think.Emit, calls: calls}
	p.decoder = codecFor(o.target.wire).decode(o.prompt, p.emit)
	if o.target.profile.FullResponses {
		defer d.noteMakers(o.target, d.answer.Mark())
	}

	err := sse.Each(p, p.decode)
	if failure, known := errors.AsType[*conv.Error](err); known && p.understood {
		failure.Garbled = false // the endpoint is there; it is the stream that broke
	}
	got := reply{Outcome: p.decoder.Outcome()}
	switch {
	case err != nil && !p.lingered:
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
	if finishing {
		p.watch.hurry()
	}
	if p.advanced {
		p.advanced = false
		p.watch.feed()
	}
	n, err := p.body.Read(buffer)
	p.lingered = finishing && err != nil && p.watch.fired.Load()
	return n, err
}

func (p *pump) decode(data []byte) (bool, error) {
	before := p.size
	over, err := p.decoder.Decode(data)
	if p.size == before && !over {
		p.silence += len(data)
	}
	p.understood = p.understood || err == nil
	switch {
	case p.size > maxAnswer || p.silence > maxSilence:
		return false, conv.Errorf(record.Refused, "its answer passed the limit of 32 MiB")
	case p.items > maxItems:
		return false, conv.Errorf(record.Refused, "its answer passed the limit of 10,000 items")
	}
	return over, err
}

func (p *pump) emit(event conv.Event) {
	if event.Kind == conv.Relayed && !event.IsOutput() {
		p.next(event)
		return
	}
	// An event costs something even when it is empty, and a relayed one is mostly framing.
	p.size += 1 + len(event.Text) + len(event.State.Data) + len(event.Call.Extra) + len(event.Item) + len(event.Raw)/16
	if p.size > maxAnswer || p.items > maxItems {
		return // decode fails the answer
	}
	p.next(event)
	p.items, p.advanced = len(p.answer.Output())+p.calls.Held(), true
	if p.record.FirstToken == 0 {
		p.record.FirstToken = time.Since(p.record.Start)
		p.publish()
	}
}
