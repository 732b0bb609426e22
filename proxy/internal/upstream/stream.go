package upstream

import (
	"cmp"
	"errors"
	"io"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/sse"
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

// stream sends a reply through the wire's decoder and the repairs to the writer.
func (a *Attempt) stream(m *Message, body io.Reader, out *responses.Writer, watch *watchdog, onFirstOutput func()) error {
	out.Origin = m.Target.Origin
	start, repairs := out.Mark(), newRepairs(m, out)
	defer func() {
		a.Called = repairs.calls.Begun()
		if !a.Called && !m.Target.Profile.FullResponses {
			a.Reply = out.ReplySince(start)
		}
	}()
	r := &replyReader{body: body, out: out, watch: watch, next: repairs.think.Emit, heldItems: repairs.calls.Held, onFirstOutput: onFirstOutput}
	r.decoder = m.Target.Wire.NewDecoder(m.Prompt, r.emit)

	err := r.readAll()
	a.Outcome, a.outputBytes = r.decoder.Outcome(), r.textSize
	if err != nil {
		return err
	}
	if failure := checkEnding(m, a.Outcome, r.size > 0); failure != nil {
		return failure
	}
	verdict, whole := repairs.finish(a.Outcome.Finish)
	if !whole && a.Outcome.Finish.Complete() {
		return conv.Errorf(record.Outage, "its stream ended in the middle of a tool call")
	}
	a.Searches, a.Markup = repairs.calls.Searches, verdict
	return nil
}

// checkEnding finds the failures that a gateway does not report as such.
func checkEnding(m *Message, outcome conv.Outcome, hadOutput bool) *conv.Error {
	if outcome.Finish == "" {
		return conv.Errorf(record.Outage, "its stream ended before the answer was finished")
	}
	wroteNothing := !hadOutput && (outcome.Usage == nil || outcome.Usage.Output == 0)
	if outcome.Finish == conv.Length && wroteNothing && m.Prompt.MaxOutput == 0 {
		return conv.Errorf(record.Overflow, "the model had no room left for an answer")
	}
	return cmp.Or(checkWasNotCut(m, outcome.Usage), checkGrowth(m, outcome.Usage))
}

// replyReader feeds a gateway's body to a decoder, and keeps the reply within its limits of size and time.
type replyReader struct {
	body          io.Reader
	out           *responses.Writer
	watch         *watchdog
	decoder       conv.Decoder
	next          conv.Sink
	heldItems     func() int
	onFirstOutput func()

	size       int // bytes of output of any kind
	textSize   int // bytes that the model wrote, from which its tokens can be estimated
	silence    int // bytes of messages that gave no output
	items      int
	understood bool // some message was in the wire's format
	advanced   bool // there has been output since the last read
	leftOpen   bool // the gateway finished its answer but not its stream
}

func (r *replyReader) readAll() error {
	err := sse.Each(r, r.decode)
	if failure, known := errors.AsType[*conv.Error](err); known && r.understood {
		failure.Garbled = false // The endpoint is there, and it is the stream that broke.
	}
	if r.leftOpen {
		return nil
	}
	return err
}

// Read is called only when nothing more is buffered, which makes it the moment
// to flush: no token waits, and a burst costs one write.
func (r *replyReader) Read(buffer []byte) (int, error) {
	r.out.Flush()
	finishing := r.decoder.Finishing()
	if finishing {
		r.watch.shorten()
	}
	if r.advanced {
		r.advanced = false
		r.watch.restart()
	}
	n, err := r.body.Read(buffer)
	r.leftOpen = finishing && err != nil && r.watch.fired.Load()
	return n, err
}

func (r *replyReader) decode(data []byte) (bool, error) {
	before := r.size
	over, err := r.decoder.Decode(data)
	if r.size == before && !over {
		r.silence += len(data)
	}
	r.understood = r.understood || err == nil
	switch {
	case r.size > maxAnswer || r.silence > maxSilence:
		return false, conv.Errorf(record.Refused, "its answer passed the limit of 32 MiB")
	case r.items > maxItems:
		return false, conv.Errorf(record.Refused, "its answer passed the limit of 10,000 items")
	}
	return over, err
}

func (r *replyReader) emit(event conv.Event) {
	if event.Kind == conv.Relayed && !event.IsOutput() {
		r.next(event)
		return
	}
	isFirst := r.size == 0
	// An event costs something even when it is empty, and a relayed one is mostly framing.
	r.size += 1 + len(event.Text) + len(event.State.Data) + len(event.Call.Extra) + len(event.Item) + len(event.Raw)/16
	r.textSize += len(event.Text) + len(event.Item)
	if r.size > maxAnswer || r.items > maxItems {
		return // decode fails the answer.
	}
	r.next(event)
	r.items, r.advanced = len(r.out.Output())+r.heldItems(), true
	if isFirst {
		r.onFirstOutput()
	}
}
