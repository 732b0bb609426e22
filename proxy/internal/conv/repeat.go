package conv

import (
	"bytes"

	"patchbay/proxy/internal/rawjson"
)

// Repeater spares a decoder most of a stream. Gateways wrap each token in the
// same bytes, so a message that differs from the last only inside its one piece
// of text means the same event with other text.
type Repeater struct {
	Decoder
	next Sink

	event          Event
	events         int // emitted for the last decoded message
	before, after  []byte
	wrapperIsKnown bool
}

// NewRepeater wraps the decoder that newDecoder makes.
func NewRepeater(newDecoder func(Sink) Decoder, next Sink) *Repeater {
	r := &Repeater{next: next}
	r.Decoder = newDecoder(func(event Event) {
		r.event, r.events = event, r.events+1
		next(event)
	})
	return r
}

// Decode implements Decoder.
func (r *Repeater) Decode(data []byte) (over bool, err error) {
	if quoted := r.unwrap(data); len(quoted) > len(`""`) && quoted.Valid() {
		r.event.Text = quoted.Text()
		r.next(r.event)
		return false, nil
	}
	r.events, r.wrapperIsKnown = 0, false
	if over, err = r.Decoder.Decode(data); r.events == 1 && r.event.Repeatable && len(r.event.Text) > 0 {
		r.keepWrapper(data)
	}
	return over, err
}

// unwrap returns what stands in the place of the last text, with its quotes.
func (r *Repeater) unwrap(data []byte) rawjson.Value {
	if !r.wrapperIsKnown || len(data) < len(r.before)+len(r.after) || !bytes.HasPrefix(data, r.before) || !bytes.HasSuffix(data, r.after) {
		return nil
	}
	return data[len(r.before)-1 : len(data)-len(r.after)+1]
}

func (r *Repeater) keepWrapper(data []byte) {
	for start := range data {
		// The text is a slice of the message, unless the decoder had to convert it.
		if &data[start] == &r.event.Text[0] {
			r.before, r.after = append(r.before[:0], data[:start]...), append(r.after[:0], data[start+len(r.event.Text):]...)
			r.wrapperIsKnown = true
			return
		}
	}
}
