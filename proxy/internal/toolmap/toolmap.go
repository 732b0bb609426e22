// Package toolmap turns Codex's tools into the plain functions that every
// gateway has, and a model's calls of them back.
package toolmap

import (
	"cmp"
	"slices"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/profile"
	"patchbay/proxy/record"
)

// Options says what a gateway can do with tools.
type Options struct {
	Profile *profile.Profile
	// Hosts is set when the gateway may run hosted tools.
	Hosts bool
	// Search is set when Patchbay runs web searches.
	Search bool
	Note   conv.Noter
}

// Map holds one request's tools under their flat names.
type Map struct {
	Functions []conv.Function
	Hosted    []rawjson.Value
	// OtherTools describes the tools that are not among Functions, for the system prompt. It is usually empty.
	OtherTools rawjson.Text

	options Options
	entries []*entry
	byFlat  map[string]*entry
	byName  map[conv.ToolName]*entry
	// otherTools is the function through which folded tools are called, or nil.
	otherTools *entry
	// inherited counts the bytes of descriptions that namespaces lend to their members.
	inherited int
}

const mostInherited = 64 << 20

type entry struct {
	conv.ToolName
	tool  conv.Tool
	flat  string
	path  []string // the namespaces around it, outermost first
	shape conv.Shape
	// helper marks a sub-agent tool, and collapsed the stand-in for an empty namespace.
	helper, collapsed bool
	plaintext         bool
	folded            bool
}

// defaultNamespace is where Codex puts plain tools when it declares them in an item.
const defaultNamespace = "functions"

// New maps a request's tools.
func New(tools []conv.Tool, options Options) (*Map, *conv.Error) {
	m := &Map{options: options, byFlat: map[string]*entry{}, byName: map[conv.ToolName]*entry{}}
	if err := m.collect(tools, nil, nil); err != nil {
		return nil, err
	}
	// Plain tools choose first, so that a namespace never takes their names.
	for _, plain := range []bool{true, false} {
		for _, e := range m.entries {
			if plain == (len(e.path) == 0 && e.shape != conv.WebSearchShape) {
				m.claimName(e)
			}
		}
	}
	m.Functions = make([]conv.Function, 0, len(m.entries))
	for _, e := range m.entries {
		m.Functions = append(m.Functions, m.function(e))
	}
	m.fold()
	return m, nil
}

func (m *Map) collect(tools []conv.Tool, path []string, parent *conv.Tool) *conv.Error {
	for _, tool := range tools {
		e := &entry{tool: tool, path: path, ToolName: conv.ToolName{Name: tool.Name}}
		if parent != nil {
			e.tool.Source = parent.Source
			e.Namespace, e.helper = parent.Name, isAgentNamespace(parent)
			if len(tool.Description) == 0 {
				e.tool.Description = parent.Description
				m.inherited += len(parent.Description)
			}
		}
		if m.inherited > mostInherited {
			return conv.Errorf(record.BadRequest, "The descriptions that tools inherit from their namespaces come to more than 64 MiB.")
		}
		if tool.Type != "namespace" {
			m.addTool(e)
		} else if err := m.addNamespace(e); err != nil {
			return err
		}
	}
	return nil
}

func (m *Map) addNamespace(e *entry) *conv.Error {
	if err := checkAgentNamespace(&e.tool); err != nil {
		return err
	}
	path := e.path
	if e.Name != defaultNamespace {
		path = append(slices.Clip(path), e.Name)
	}
	if len(e.tool.Members) > 0 {
		return m.collect(e.tool.Members, path, &e.tool)
	}
	e.ToolName, e.collapsed = conv.ToolName{Namespace: e.Name}, true
	m.add(e)
	return nil
}

func (m *Map) addTool(e *entry) {
	switch kind := e.tool.Type; {
	case kind == "function":
	case kind == "custom":
		e.shape = conv.CustomShape
	case kind == "tool_search":
		e.Name, e.shape = conv.ToolSearchName, conv.ToolSearchShape
	case isWebSearch(kind) && m.options.Search:
		e.ToolName, e.shape = conv.ToolName{Name: conv.WebSearchName}, conv.WebSearchShape
	case m.options.Hosts && !Refused(m.options.Profile, kind):
		m.Hosted = append(m.Hosted, e.tool.Raw)
		return
	default:
		m.options.Note(record.Drop, DropNote, kind)
		return
	}
	m.add(e)
}

func isWebSearch(kind string) bool { return strings.HasPrefix(kind, conv.WebSearchName) }

// DropNote is the format of the note on a dropped type of tool.
const DropNote = "dropped the hosted tool %s, which this gateway cannot run"

// Refused reports whether a gateway is known not to run a type of hosted tool.
func Refused(quirks *profile.Profile, kind string) bool {
	if isWebSearch(kind) {
		kind = conv.WebSearchName
	}
	return slices.Contains(quirks.NoHostedTools, kind)
}

func (m *Map) add(e *entry) {
	if twin := m.byName[key(e.ToolName, e.shape)]; twin != nil {
		if slices.Equal(twin.path, e.path) {
			return // declared again, as each tool search does
		}
		// Two nested namespaces share their last name.
		e.Namespace = strings.Join(e.path, ".")
	}
	m.byName[key(e.ToolName, e.shape)] = e
	m.entries = append(m.entries, e)
}

// key tells Patchbay's own search from a client's function of the same name.
func key(name conv.ToolName, shape conv.Shape) conv.ToolName {
	switch {
	case shape == conv.WebSearchShape:
		name.Namespace = "\x00"
	case name.Namespace == defaultNamespace:
		name.Namespace = ""
	}
	return name
}

// Only returns the functions for the named tools.
func (m *Map) Only(names []conv.ToolName) []conv.Function {
	allowed := make(map[string]bool, len(names))
	for _, name := range names {
		allowed[m.Choose(name)] = true
	}
	return slices.DeleteFunc(slices.Clone(m.Functions), func(function conv.Function) bool { return !allowed[function.Name] })
}

// WithoutSearch returns the functions but for Patchbay's own web search.
func (m *Map) WithoutSearch() []conv.Function {
	return slices.DeleteFunc(slices.Clone(m.Functions), func(function conv.Function) bool {
		return m.byFlat[function.Name].shape == conv.WebSearchShape
	})
}

func (m *Map) function(e *entry) conv.Function {
	function := conv.Function{Name: e.flat, Description: []rawjson.Text{e.tool.Description}}
	switch {
	case e.collapsed:
		function.Parameters = rawjson.Value(envelopeSchema)
	case e.shape == conv.CustomShape:
		function.Description, function.Parameters = describeCustom(e.tool), rawjson.Value(inputSchema)
	case e.shape == conv.WebSearchShape:
		function.Description, function.Parameters = []rawjson.Text{rawjson.Text(searchDescription)}, rawjson.Value(searchSchema)
	default:
		function.Strict = e.tool.Strict
		function.Parameters, e.plaintext = fitSchema(e.tool.Parameters, m.options.Profile)
	}
	return function
}

const (
	inputSchema       = `{"type":"object","properties":{"input":{"type":"string","description":"The tool's whole input, as raw text."}},"required":["input"],"additionalProperties":false}`
	envelopeSchema    = `{"type":"object","properties":{"tool":{"type":"string","description":"The name of the tool to call."},"arguments":{"type":"object","description":"The tool's arguments."}},"required":["tool"]}`
	searchSchema      = `{"type":"object","properties":{"query":{"type":"string","description":"What to search for."}},"required":["query"],"additionalProperties":false}`
	searchDescription = "Search the web. Returns titles, URLs and excerpts. Use it for what is recent or not in the workspace, and cite the URLs that you rely on."
)

// describeCustom adds the grammar, which is the only place where Codex gives the patch syntax.
func describeCustom(tool conv.Tool) []rawjson.Text {
	description := []rawjson.Text{tool.Description, rawjson.Text(`\n\nCall this tool as a function, with its whole freeform text in the string argument \"input\".`)}
	if len(tool.Grammar) > 0 {
		syntax := cmp.Or(tool.Syntax.String(), "lark")
		description = append(description, rawjson.Quote(" That text must follow this "+syntax+" grammar:\n"), tool.Grammar)
	}
	return description
}
