// Package markup finds the tool calls that a model wrote as text, in the markup
// of its chat template, because the gateway did not parse them.
package markup

import (
	"regexp"
	"sync"
)

// dialect is one way to write calls. Patterns are regular expressions.
type dialect struct {
	// openers are the exact texts with which the markup can begin.
	openers []string
	// frame matches a token that only stands around calls. Models often leave these out.
	frame string
	// call matches the start of a call and captures its name. If it is empty,
	// each call is a JSON object with a name and arguments.
	call string
	// argument matches the start of an argument, and captures its name and then a
	// mark that its value is JSON. If it is empty, the arguments are one JSON object.
	argument string
	// argumentEnd and callEnd match what closes each.
	argumentEnd, callEnd string
	// padded is set if the template puts a line end before and after each value.
	padded bool
}

const (
	toolName = `([\w.:/-]+)`
	dsml     = `[｜|]{1,2} ?DSML ?[｜|]{1,2} ?`
	miniMax  = `(?:\]<\]minimax\[>\[)`
	// endOfTurn matches the tokens with which templates end a reply or its reasoning.
	endOfTurn = `<\|(?:im_end|endoftext|eot_id|observation|end|end_of_msg|return)\|>|<｜end▁of▁sentence｜>|</s>|</think>`
)

var dialects = []dialect{
	{ // Qwen3-Coder, and Qwen from 3.5
		openers: []string{"<tool_call>", "<function="},
		frame:   `</?tool_call>`,
		call:    `<function=` + toolName + `>`, callEnd: `</function>`,
		argument: `<parameter=([^>\n]+)>`, argumentEnd: `</parameter>`, padded: true,
	},
	{ // Hermes, and earlier Qwen
		openers: []string{"<tool_call>"},
		frame:   `</?tool_call>`,
	},
	{ // GLM
		openers: []string{"<tool_call>"},
		call:    `<tool_call>\s*` + toolName, callEnd: `</tool_call>`,
		argument: `<arg_key>([^<]+)</arg_key>\s*<arg_value>`, argumentEnd: `</arg_value>`,
	},
	{ // DeepSeek from V3.2
		openers: []string{"<｜DSML｜", "<｜｜DSML｜｜", "<|DSML|", "<||DSML||"},
		frame:   `</?` + dsml + `(?:_?tool_|function_)?calls>`,
		call:    `<` + dsml + `invoke name="` + toolName + `">`, callEnd: `</` + dsml + `invoke>`,
		argument: `<` + dsml + `parameter name="([^"]+)"(?: string="(?:true|(false))")?>`, argumentEnd: `</` + dsml + `parameter>`,
	},
	{ // DeepSeek V3 and R1, which fence the arguments, and V3.1
		openers: []string{"<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>"},
		frame:   `<｜tool▁calls▁(?:begin|end)｜>`,
		call:    `<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?` + toolName + "(?:<｜tool▁sep｜>|\\s*```json)",
		callEnd: "(?:```\\s*)?<｜tool▁call▁end｜>",
	},
	{ // Kimi K2
		openers: []string{"<|tool_calls_section_begin|>", "<|tool_call_begin|>"},
		frame:   `<\|tool_calls_section_(?:begin|end)\|>`,
		call:    `<\|tool_call_begin\|>\s*([\w./-]+)(?::\d+)?\s*<\|tool_call_argument_begin\|>`, callEnd: `<\|tool_call_end\|>`,
	},
	{ // Kimi K3
		openers: []string{"<|open|>tools", "<|open|>call ", "<|close|>response<|sep|><|open|>tools"},
		frame:   `<\|(?:open|close)\|>(?:tools|response|message)<\|sep\|>`,
		call:    `<\|open\|>call tool="` + toolName + `"(?: index="\d+")?<\|sep\|>`, callEnd: `<\|close\|>call<\|sep\|>`,
		argument: `<\|open\|>argument key="([^"]+)"(?: type="(?:string|(\w+))")?<\|sep\|>`, argumentEnd: `<\|close\|>argument<\|sep\|>`,
	},
	{ // MiniMax M2, whose tags other models borrow
		openers: []string{"<minimax:tool_call>", "<function_calls>", "<invoke name="},
		frame:   `</?(?:minimax:tool_call|function_calls)>`,
		call:    `<invoke name="?` + toolName + `"?>`, callEnd: `</invoke>`,
		argument: `<parameter name="?([^">]+)"?>`, argumentEnd: `</parameter>`,
	},
	{ // MiniMax M3
		openers: []string{"]<]minimax[>[<tool_call>", "]<]minimax[>[<invoke"},
		frame:   miniMax + `?</?tool_call>`,
		call:    miniMax + `<invoke name="` + toolName + `">`, callEnd: miniMax + `</invoke>`,
		argument: miniMax + `<([\w-]+)>`, argumentEnd: miniMax + `</[\w-]+>`,
	},
	{ // Harmony
		openers: []string{
			"<|start|>assistant to=", "<|start|>assistant<|channel|>commentary to=", "<|start|>assistant<|channel|>analysis to=",
			"<|channel|>commentary to=", "<|channel|>analysis to=",
		},
		frame: `<\|call\|>`,
		call:  `(?:<\|start\|>assistant)?(?:<\|channel\|>\w+)? to=` + toolName + `(?:<\|channel\|>\w+)? ?(?:<\|constrain\|>)? ?(?:json|code)?<\|message\|>`,
	},
	{ // Mistral, from its version 11 tokenizer
		openers: []string{"[TOOL_CALLS]"},
		call:    `\[TOOL_CALLS\]\s*` + toolName + `(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?`,
	},
	{ // earlier Mistral
		openers: []string{"[TOOL_CALLS]"},
		frame:   `\[TOOL_CALLS\]`,
	},
}

// signs are the words by which a text shows that it holds markup, however it is escaped.
var signs = []string{"tool_call", "TOOL_CALLS", "DSML", "tool▁call", `tool\u2581call`, "function=", "invoke name", "call tool=", " to="}

// grammar is a dialect with its patterns compiled. Those that it lacks are nil.
type grammar struct {
	dialect
	// These match at the start of a text, after any space.
	frames, call, argument, callEnd *regexp.Regexp
	// These match anywhere.
	argumentEnd, nested *regexp.Regexp
}

var grammars = sync.OnceValue(func() []grammar {
	compile := func(before, pattern string) *regexp.Regexp {
		if pattern == "" {
			return nil
		}
		return regexp.MustCompile(before + `(?:` + pattern + `)`)
	}
	const atStart = `^\s*`
	all := make([]grammar, len(dialects))
	for i, d := range dialects {
		all[i] = grammar{
			dialect: d, frames: regexp.MustCompile(`^(?:\s|` + endOfTurn + `|` + d.frame + `)*`),
			call: compile(atStart, d.call), argument: compile(atStart, d.argument), callEnd: compile(atStart, d.callEnd),
			argumentEnd: compile("", d.argumentEnd), nested: compile("", d.argument),
		}
	}
	return all
})
