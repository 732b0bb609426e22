package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

type event struct {
	Type     string `json:"type"`
	Sequence int    `json:"sequence_number"`
	Index    int    `json:"output_index"`
	ItemID   string `json:"item_id"`
	Delta    string `json:"delta"`
	Item     item   `json:"item"`
	Response answer `json:"response"`
}

func (e event) terminal() bool {
	return slices.Contains([]string{"response.completed", "response.incomplete", "response.failed"}, e.Type)
}

// checkStream holds a stream to what Codex and the SDKs rely on, and returns its
// final response.
func checkStream(events []event) (answer, error) {
	if len(events) < 2 || events[0].Type != "response.created" {
		return answer{}, fmt.Errorf("the stream of %d events does not start with response.created", len(events))
	}
	if slices.IndexFunc(events, event.terminal) != len(events)-1 {
		return answer{}, errors.New("the stream does not end in its one terminal event")
	}
	var items itemTracker
	for i, e := range events {
		if i > 0 && e.Sequence <= events[i-1].Sequence {
			return answer{}, fmt.Errorf("%s has sequence number %d after %d", e.Type, e.Sequence, events[i-1].Sequence)
		}
		if err := items.see(e); err != nil {
			return answer{}, fmt.Errorf("event %d, %s: %w", i, e.Type, err)
		}
	}
	last := events[len(events)-1]
	final := last.Response
	final.events = events
	sameItem := func(a, b item) bool { return a.ID == b.ID && a.text() == b.text() }
	switch {
	case final.ID == "" || last.Type != "response."+final.Status:
		return final, fmt.Errorf("%s carries id %q and status %q", last.Type, final.ID, final.Status)
	case final.Status == "completed" && (items.open != nil || !slices.EqualFunc(items.done, final.Output, sameItem)):
		return final, errors.New("the completed output differs from the items that were streamed")
	}
	return final, nil
}

// itemTracker checks that items open and close one at a time, and that their
// deltas add up.
type itemTracker struct {
	open   *item
	deltas string
	done   []item
}

func (t *itemTracker) see(e event) error {
	switch {
	case e.Type == "response.output_item.added":
		if t.open != nil || e.Index != len(t.done) {
			return fmt.Errorf("item %d opens after %d have closed", e.Index, len(t.done))
		}
		t.open, t.deltas = &e.Item, ""
	case e.Type == "response.output_item.done":
		if t.open == nil || t.open.ID != e.Item.ID {
			return errors.New("the item is not open")
		}
		if t.deltas != "" && t.deltas != e.Item.text() {
			return fmt.Errorf("the deltas make %q, but the item has %q", t.deltas, e.Item.text())
		}
		t.open, t.done = nil, append(t.done, e.Item)
	case strings.HasSuffix(e.Type, ".delta"):
		if t.open == nil || t.open.ID != e.ItemID {
			return errors.New("the item is not open")
		}
		if (t.open.Type == "custom_tool_call") != strings.Contains(e.Type, "custom_tool_call_input") {
			return fmt.Errorf("the item is a %s", t.open.Type)
		}
		t.deltas += e.Delta
	}
	return nil
}
