package chat

import (
	"bytes"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// details puts streamed reasoning_details together as the whole reply would have them.
type details struct {
	list []detail
	// field is where the text also came, if it did.
	field conv.StateKind
}

type detail struct {
	members rawjson.Object
	text    rawjson.Text
}

// textField returns the member that holds a detail's readable text, if it has one.
func textField(members rawjson.Object) string {
	switch string(members.Get("type").Text()) {
	case "reasoning.text":
		return "text"
	case "reasoning.summary":
		return "summary"
	}
	return ""
}

// add takes a fragment and returns its readable text.
func (d *details) add(fragment rawjson.Value) rawjson.Text {
	members := rawjson.Value(bytes.Clone(fragment)).Object()
	field := textField(members)
	text := members.Get(field).Text()
	if last := len(d.list) - 1; field != "" && last >= 0 && d.list[last].continuedBy(members) {
		open := &d.list[last]
		open.text = append(open.text, text...)
		for _, member := range members {
			if len(member.Value.Text()) > 0 {
				open.members.Set(member.Name, member.Value)
			}
		}
	} else if members != nil {
		d.list = append(d.list, detail{members, bytes.Clone(text)})
	}
	return text
}

func (d detail) continuedBy(next rawjson.Object) bool {
	same := func(name string) bool { return bytes.Equal(d.members.Get(name), next.Get(name)) }
	return same("type") && same("index") && len(d.members.Get("signature").Text()) == 0
}

// flush sends the details so far as the state of a reasoning item.
func (d *details) flush(emit conv.Sink) {
	if len(d.list) == 0 {
		return
	}
	var b rawjson.Builder
	b.Array("")
	for _, detail := range d.list {
		if len(detail.text) > 0 {
			detail.members.Set(textField(detail.members), detail.text.Value())
		}
		b.Raw("", detail.members.Value())
	}
	d.list = nil
	emit(conv.Event{Kind: conv.StateDone, State: conv.State{Kind: conv.DetailsState, Label: string(d.field), Data: rawjson.Quote(b.End().Bytes())}})
}
