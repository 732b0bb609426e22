package toolmap

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

const longestName = 64

// claimName gives an entry a flat name that depends only on its own name and on
// the tools before it, so that it is the same on every turn.
func (m *Map) claimName(e *entry) {
	wanted := strings.Join(append(slices.Clip(e.path), e.Name), "__")
	switch {
	case e.collapsed:
		wanted = e.Namespace + "_tool"
	case e.helper && m.byFlat[e.Name] == nil:
		wanted = e.Name
	}
	e.flat = wanted
	for n := 0; m.byFlat[e.flat] != nil || !isSafe(e.flat); n++ {
		e.flat = alias(wanted, e.Namespace+"\n"+e.Name+"\n"+strconv.Itoa(n))
	}
	m.byFlat[e.flat] = e
}

func isSafe(name string) bool {
	return name != "" && len(name) <= longestName && conv.SafeName(name) == name
}

// alias keeps both ends of a name, which say the most, and adds a digest of what it stands for.
func alias(name, identity string) string {
	const digits, head = 8, 20
	name = conv.SafeName(name)
	if room := longestName - digits - 1; len(name) > room {
		name = name[:head] + "_" + name[len(name)-(room-head-1):]
	}
	return name + "_" + conv.Digest(identity, digits)
}

// Flat returns the name under which the model knows a tool, declared in this request or not.
func (m *Map) Flat(name conv.ToolName, shape conv.Shape) string {
	name = key(name, shape)
	if e := m.byName[name]; e != nil {
		return e.flat
	}
	e := &entry{ToolName: name, shape: shape, helper: isAgentNamespace(&conv.Tool{Name: name.Namespace})}
	if name.Namespace != "" && shape != conv.WebSearchShape {
		e.path = []string{name.Namespace}
	}
	if len(e.path) == 0 && isSafe(name.Name) {
		return name.Name
	}
	m.claimName(e)
	m.byName[name] = e
	return e.flat
}

// Choose returns the flat name for a tool_choice, or "" if there is no such function.
func (m *Map) Choose(name conv.ToolName) string {
	e := m.byName[key(name, conv.FunctionShape)]
	if e == nil && isWebSearch(name.Name) {
		e = m.byName[key(conv.ToolName{Name: conv.WebSearchName}, conv.WebSearchShape)]
	}
	if e == nil {
		e = m.find(name.Name)
	}
	if e == nil {
		return ""
	}
	if e.folded {
		return m.otherTools.flat
	}
	return e.flat
}

// templateToken matches what chat templates leave stuck to a name, with the words that belong to it.
var templateToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<\|(?:channel|constrain|start)\|> ?(?:commentary|analysis|final|json|assistant)*|<function=|\bto=|\[CALL_ID\]\w*|` +
		`^function<｜tool▁sep｜>|</?[^<>]*>|\[[A-Z_]+\]|:\d+\b| json\b|[\s"<>]`)
})

// withoutTokens returns the one word that is left of a name without its template tokens, or else the name.
func withoutTokens(spelled string) string {
	if words := strings.Fields(templateToken().ReplaceAllString(spelled, " ")); len(words) == 1 {
		return words[0]
	}
	return spelled
}

// find looks a model's spelling up: the flat name, or a dotted or bare one that only one tool has.
func (m *Map) find(spelled string) *entry {
	if e := m.byFlat[spelled]; e != nil {
		return e
	}
	if !m.options.Profile.NoTextCalls {
		spelled = withoutTokens(spelled)
	}
	spelled = strings.TrimPrefix(spelled, defaultNamespace+".")
	if e := m.byFlat[spelled]; e != nil {
		return e
	}
	var found *entry
	for _, e := range m.entries {
		if e.collapsed || !strings.HasSuffix(spelled, e.Name) || !e.qualifiedBy(strings.TrimSuffix(spelled, e.Name)) {
			continue
		}
		if found != nil {
			return nil
		}
		found = e
	}
	return found
}

func (e *entry) qualifiedBy(prefix string) bool {
	if prefix == "" {
		return true
	}
	return e.Namespace != "" && slices.ContainsFunc([]string{".", "__", "/", "::"}, func(separator string) bool {
		return prefix == e.Namespace+separator || prefix == strings.Join(e.path, separator)+separator
	})
}

// openEnvelope reads {tool, arguments}, sent to a namespace as if it were one function.
func (m *Map) openEnvelope(spelled string, arguments rawjson.Value) (*entry, rawjson.Value) {
	envelope := arguments.Object()
	name := conv.ToolName{Namespace: strings.TrimSuffix(spelled, "_tool"), Name: envelope.Get("tool").Text().String()}
	if name.Name == "" {
		return nil, nil
	}
	inner := envelope.Get("arguments")
	if inner.Kind() == '"' {
		inner = inner.Unquote()
	}
	if collapsed := m.byFlat[spelled]; collapsed != nil {
		name.Namespace = collapsed.Namespace
		if m.byName[name] == nil {
			return &entry{ToolName: name}, inner
		}
	}
	return m.byName[name], inner
}

// Requalify renames the calls in a history, and lists what each tool search loaded.
func (m *Map) Requalify(turns []conv.Turn) {
	for _, turn := range turns {
		for i := range turn.Items {
			if turn.Items[i].Kind == conv.CallItem {
				call := &turn.Items[i].Call
				call.ToolName = conv.ToolName{Name: m.Flat(call.ToolName, call.Shape)}
				m.refold(call)
			}
		}
		for i := range turn.Results {
			if result := &turn.Results[i]; result.Type == "tool_search_output" {
				result.Parts = []conv.Part{conv.Say(m.listLoaded(result.Loaded))}
			}
		}
	}
}

func (m *Map) listLoaded(tools []conv.Tool) string {
	names := m.flatNames(tools, "")
	if len(names) == 0 {
		return "No tools were found."
	}
	return "These tools can now be called: " + strings.Join(names, ", ")
}

func (m *Map) flatNames(tools []conv.Tool, namespace string) (names []string) {
	for _, tool := range tools {
		if tool.Type == "namespace" {
			names = append(names, m.flatNames(tool.Members, tool.Name)...)
		} else if tool.Name != "" {
			names = append(names, m.Flat(conv.ToolName{Namespace: namespace, Name: tool.Name}, conv.FunctionShape))
		}
	}
	return names
}

// Used returns a stand-in for each function that a history calls, for gateways
// that refuse tool history in a request without tools.
func Used(turns []conv.Turn) (functions []conv.Function) {
	seen := map[string]bool{}
	for _, turn := range turns {
		for _, item := range turn.Items {
			if name := item.Call.Name; item.Kind == conv.CallItem && !seen[name] {
				seen[name] = true
				description := []rawjson.Text{rawjson.Text("No longer available. Do not call it.")}
				functions = append(functions, conv.Function{Name: name, Description: description, Parameters: rawjson.Value(emptySchema)})
			}
		}
	}
	return functions
}
