package conv

import (
	"slices"

	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// Turn is one message to a model, or one reply of a model with the results of its calls.
type Turn struct {
	Assistant bool
	// Items is a reply's reasoning, text and calls in their order, or else one item.
	Items []Item
	// Results has one item for each call, in the order of the calls.
	Results []Item
}

// Calls reports whether the turn calls a tool.
func (t Turn) Calls() bool { return len(t.Results) > 0 }

// HistoryRules says what a gateway can take.
type HistoryRules struct {
	// Verbatim keeps every item that a full Responses gateway understands.
	Verbatim bool
	// Continues allows results whose calls are stored at the gateway.
	Continues  bool
	KeepAgents bool
	CallIDs    string
	// Replays reports whether a reasoning or compaction item may go to this model.
	Replays func(Item) bool
	Note    Noter
}

// Mend turns any history into one that gateways accept: every call has valid
// arguments, its own id and exactly one result, which follows it. An item's fate
// depends only on the items before it and on its result, so that a longer thread
// starts with the same bytes and the gateway's prompt cache holds.
func Mend(items []Item, rules HistoryRules) (system []Part, turns []Turn) {
	m := mender{HistoryRules: rules, reply: -1, waiting: map[string][]slot{}, ids: callIDs{}}
	m.turns = make([]Turn, 0, len(items)/2+1)
	for !rules.Verbatim && len(items) > 0 && leads(items[0]) {
		system, items = append(system, items[0].Parts...), items[1:]
	}
	for _, item := range items {
		m.add(item)
	}
	m.stubResults()
	return system, slices.DeleteFunc(m.turns, onlyReasoning)
}

func leads(item Item) bool {
	return item.Kind == ControlItem || item.Kind == DeveloperItem && !HasMedia(item.Parts)
}

// slot is where a call's result belongs.
type slot struct{ turn, result int }

type mender struct {
	HistoryRules
	turns []Turn
	// reply is the turn that the model's next item joins, or -1.
	reply   int
	waiting map[string][]slot
	ids     callIDs
	// userSpoke is set from a user's message until the next reply.
	userSpoke bool
	// lostReasoning is set while a reply goes without its reasoning.
	lostReasoning bool
}

func (m *mender) add(item Item) {
	switch item.Kind {
	case UserItem:
		m.userSpoke, m.reply, m.lostReasoning = true, -1, false
		m.addMessage(item)
	case DeveloperItem:
		m.addMessage(m.asNote(item, "[Developer message]", m.Verbatim))
	case AgentItem:
		m.addMessage(m.asNote(item, "", m.KeepAgents))
	case AssistantItem:
		if m.Verbatim || slices.ContainsFunc(item.Parts, func(p Part) bool { return !p.Text.Blank() }) {
			m.addToReply(item)
		}
	case ReasoningItem:
		if m.Replays(item) {
			m.addToReply(item)
		} else {
			m.lostReasoning = true
		}
	case CallItem:
		m.addCall(item)
	case ResultItem:
		m.addResult(item)
	case CompactionItem:
		m.addCompaction(item)
	case ControlItem:
		if m.Verbatim {
			m.addOther(item)
		}
	case OtherItem:
		m.addOther(item)
	}
}

// asNote makes an item user text under a heading, unless the gateway takes it as it is.
func (m *mender) asNote(item Item, heading string, keep bool) Item {
	if keep && item.Raw != nil {
		return item
	}
	if heading != "" {
		item.Parts = append([]Part{Say(heading)}, item.Parts...)
	}
	return Item{Kind: DeveloperItem, Parts: item.Parts}
}

func (m *mender) addMessage(item Item) {
	// A note among unanswered calls does not end their batch.
	if m.reply >= 0 && !m.turns[m.reply].Calls() {
		m.reply = -1
	}
	if m.Verbatim && item.Raw != nil || slices.ContainsFunc(item.Parts, func(p Part) bool { return len(p.Text) > 0 }) {
		m.turns = append(m.turns, Turn{Items: []Item{item}})
	}
}

func (m *mender) addToReply(item Item) *Turn {
	if m.reply < 0 {
		if m.userSpoke {
			// The model has moved on; a result that comes now is news, not an answer.
			m.stubResults()
		}
		m.turns = append(m.turns, Turn{Assistant: true, Items: make([]Item, 0, 3)})
		m.reply, m.userSpoke = len(m.turns)-1, false
	}
	// OpenAI refuses an item whose id promises reasoning that is not there.
	switch item.Kind {
	case ReasoningItem:
		m.lostReasoning = false
	case AssistantItem, CallItem:
		item.DropID = m.lostReasoning
	}
	turn := &m.turns[m.reply]
	turn.Items = append(turn.Items, item)
	return turn
}

func (m *mender) addCall(item Item) {
	clientID := item.Call.ID
	if !m.Verbatim || item.Raw == nil || !m.ids.claim(clientID, longestNativeID) {
		item.Call.ID = m.ids.fit(clientID, m.CallIDs)
	}
	if arguments := item.Call.Arguments; item.Call.Shape != CustomShape && !arguments.IsObject() {
		item.Call.Arguments = rawjson.Value("{}")
		if item.Call.Shape == FunctionShape {
			item.Raw = nil
		}
		if len(arguments) > 0 {
			m.Note(record.Repair, "replayed the invalid arguments of %s as valid JSON", item.Call.Name)
			var b rawjson.Builder
			item.Call.Arguments = b.Object("").Quoted("invalid_arguments", arguments).End().Bytes()
		}
	}
	item.NewCallID, item.ClientCallID = item.Call.ID != clientID, clientID
	turn := m.addToReply(item)
	m.waiting[clientID] = append(m.waiting[clientID], slot{m.reply, len(turn.Results)})
	turn.Results = append(turn.Results, Item{Kind: ResultItem, Call: item.Call})
}

func (m *mender) addResult(item Item) {
	m.reply = -1
	slots := m.waiting[item.Call.ID]
	if len(slots) == 0 {
		known := m.ids[item.Call.ID] > 0 && item.Call.ID != "" && len(item.Call.ID) <= longestNativeID
		keep := m.Verbatim && (known || m.Continues)
		if !keep {
			m.Note(record.Repair, "passed on a tool result that answers no open call as text")
		}
		if !m.Verbatim && m.Continues {
			m.turns = append(m.turns, Turn{Items: []Item{item}})
			return
		}
		m.addMessage(m.asNote(item, "[Output of tool call "+item.Call.ID+"]", keep))
		return
	}
	m.waiting[item.Call.ID] = slots[1:]
	if len(slots) == 1 {
		delete(m.waiting, item.Call.ID)
	}
	result := &m.turns[slots[0].turn].Results[slots[0].result]
	item.Call, item.NewCallID = result.Call, result.Call.ID != item.Call.ID
	*result = item
}

func (m *mender) stubResults() {
	for _, slots := range m.waiting {
		for _, at := range slots {
			m.Note(record.Repair, "gave an unanswered tool call a stand-in result")
			m.turns[at.turn].Results[at.result].Parts = []Part{Say("[No result: the call was interrupted.]")}
		}
	}
	clear(m.waiting)
}

func (m *mender) addCompaction(item Item) {
	if m.Verbatim && m.Replays(item) {
		m.addMessage(item)
		return
	}
	m.Note(record.Drop, "dropped a summary that another provider encrypted")
	m.addMessage(UserSays(Say("[The earlier conversation was summarised by another provider in a form that cannot be read here.]")))
}

func (m *mender) addOther(item Item) {
	switch {
	case !m.Verbatim || item.Raw == nil:
		m.Note(record.Repair, "passed on an item of type %s as text", item.Type)
		m.addMessage(m.asNote(item, "[Earlier "+item.Type+" item]", false))
	case m.reply >= 0:
		m.addToReply(item)
	default:
		m.addMessage(item)
	}
}

// onlyReasoning finds what is left of a reply that was cut off, which no gateway takes.
func onlyReasoning(turn Turn) bool {
	return turn.Assistant && !slices.ContainsFunc(turn.Items, func(item Item) bool { return item.Kind != ReasoningItem })
}
