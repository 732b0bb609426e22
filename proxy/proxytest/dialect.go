package proxytest

// Dialect is how a gateway departs from the plain form of a wire. The zero
// value is plain: OpenAI's or Anthropic's rules, with reasoning_content on Chat.
type Dialect struct {
	Rules      []Rule // checked after the wire's own
	KeyHeader  string // the only header that carries the key
	CallID     string // format of fresh call ids, given the gateway's identity and a count
	OpenAIList bool   // the models are listed in OpenAI's form, even if only Gemini is served
	HalfNative bool   // Responses with plain functions and messages only, and readable reasoning

	// How Chat answers are written.
	Reasoning     ReasoningForm
	WholeCalls    bool   // each call in one delta, with no index, and "stop" as the finish reason
	JoinedCalls   bool   // calls to one function as adjacent objects under one index
	RepeatsNulls  bool   // later deltas of a call carry a null id and name
	NoDone        bool   // no [DONE]
	NoFinish      bool   // no finish reason
	UsageInChoice bool   // usage inside the last choice
	CachedField   string // a top-level usage member that counts cached tokens
}

// Rule returns why a gateway refuses a request, or nil.
type Rule func(*Request) *Error

// ReasoningForm is where a Chat answer puts its reasoning.
type ReasoningForm int

// The forms of reasoning.
const (
	ReasoningContent ReasoningForm = iota // reasoning_content
	ReasoningField                        // reasoning
	ReasoningDetails                      // reasoning, and signed reasoning_details
	ThinkTags                             // <think> in the text, unless the request sets reasoning_split
	ThinkingParts                         // content as a list of thinking parts
	ThoughtSignature                      // no text; a signature on the first call
	HiddenReasoning                       // not shown at all
)

// NoSchemas is a Rule for gateways whose structured output stops at json_object.
func NoSchemas(r *Request) *Error {
	if r.Format != "json_schema" {
		return nil
	}
	refusal := invalid("", "This response_format type is unavailable now")
	refusal.anthropic = invalid("", "output_config.format: Extra inputs are not permitted")
	return refusal
}

// NoFields is a Rule that refuses top-level fields.
func NoFields(names ...string) Rule {
	return func(r *Request) *Error {
		for _, name := range names {
			if r.Fields[name] != nil {
				refusal := invalid(name, "Unsupported parameter: '%s' is not supported with this model.", name)
				refusal.Code, refusal.anthropic = "unsupported_parameter", invalid("", "%s: Extra inputs are not permitted", name)
				return refusal
			}
		}
		return nil
	}
}
