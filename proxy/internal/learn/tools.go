package learn

import (
	"regexp"
	"sync"

	"patchbay/proxy/internal/conv"
)

// usualMostTools is tried when a gateway says that there are too many and names no limit.
const usualMostTools = "128"

var toolLimit = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:maximum|\bmax|at most|more than|up to|limit|exceeds?|allowed|<=|最多|超过)[^\d.]{0,30}?\b([1-9]\d{0,3})\b`)
})

// toolListHints reads a complaint about the number of tools, or about references in their schemas.
func toolListHints(text string) (hints []hint) {
	if conv.Mentions(text, "$ref", "$defs", "recursive", "recursion", "circular ref", "self-referenc", "ref loop") {
		hints = append(hints, hint{"inline_refs", "true"})
	}
	aboutTheList := conv.Mentions(text, "'tools'", `"tools"`, "`tools`", "tools:", " tools", "function declarations", "functions", "工具")
	aboutNumber := conv.Mentions(text, "too many", "array too long", "number of", "at most", "more than", "tools limit", "maximum of", "up to", "数量")
	if !aboutTheList || !aboutNumber || conv.Mentions(text, "token", "characters", "too many states", "nesting", "properties", "enum") {
		return hints
	}
	if limit := toolLimit().FindStringSubmatch(text); limit != nil {
		return append(hints, hint{"max_tools", limit[1]})
	}
	return append(hints, hint{"max_tools", usualMostTools})
}

// refusesToolSchema finds any complaint about a tool's schema. It is met last, when no narrower change is left.
func refusesToolSchema(text string) bool {
	aboutTools := conv.Mentions(text, "tool", "function") && conv.Mentions(text, "schema", ".parameters", "function parameters")
	aboutSchemas := conv.Mentions(text, "too many states", "schema conversion failed", "recursive json schema", "nesting depth", "levels of nesting", "schema is too")
	return (aboutTools || aboutSchemas) && !conv.Mentions(text, "response_format", "text.format", "output_config", "tool call validation")
}
