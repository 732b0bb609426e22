package conv

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// Error is a failure that knows its kind.
type Error struct {
	Fault   record.Fault
	Message string
	// Status is the HTTP status that it came with, or 0.
	Status int
	// Code and Param are the gateway's own, if it gave them.
	Code, Param string
	RetryAfter  time.Duration
	// Garbled is set when the reply was not in the wire's format at all.
	Garbled bool
	// Unanswered is set when nothing showed that a gateway is at the address.
	Unanswered bool
	// LostCall is set when the gateway threw the model's tool call away as malformed.
	LostCall bool
	// BadAnswer is set when the gateway works, but this one answer of its model is of no use.
	BadAnswer bool
	// Final is set when Codex should show the message and not try again.
	Final bool

	// Window is the context window that an overflow named, or zero.
	Window int
	// TooManyBytes marks an overflow of the body's size, and Silent one that the server tried to hide.
	TooManyBytes, Silent bool
}

// BadAnswer returns the failure of one answer that is worth asking for again.
func BadAnswer(message string) *Error {
	return &Error{Fault: record.Outage, Message: message, BadAnswer: true}
}

// WithStatus returns the message, followed by the HTTP status if there was one.
func (e *Error) WithStatus() string {
	if e.Status == 0 {
		return e.Message
	}
	return fmt.Sprintf("%s (HTTP %d)", strings.TrimRight(e.Message, ". "), e.Status)
}

// IsRefusal reports whether a gateway took the key and objected to the request.
func (e *Error) IsRefusal() bool {
	return e.Fault == record.Refused && (e.Status == http.StatusBadRequest || e.Status == http.StatusUnprocessableEntity || e.Status == 0 && e.Code != "")
}

// LacksEndpoint reports whether the server does not seem to serve the path that was asked for.
func (e *Error) LacksEndpoint() bool {
	return e.Garbled || e.Status == http.StatusNotFound || e.Status == http.StatusMethodNotAllowed || e.Status == http.StatusNotImplemented
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error of our own making.
func Errorf(fault record.Fault, format string, args ...any) *Error {
	return &Error{Fault: fault, Message: fmt.Sprintf(format, args...)}
}

// Unreadable returns the error for a message that is not in the wire's format.
func Unreadable(data []byte) *Error {
	if rawjson.Value(data).Array() != nil {
		return ParseError(0, data) // Gemini wraps its errors in a list
	}
	if rawjson.Value(data).Kind() == '{' && !rawjson.Value(data).Valid() {
		return Errorf(record.Outage, "its answer broke off in the middle of an event")
	}
	// An error in another wire's form, such as MiniMax's, still says what is wrong.
	var e Error
	e.read(data, 0)
	if e.Message != "" {
		if failure := ParseError(0, data); failure.Fault != record.Outage && failure.Fault != record.Refused {
			return failure
		}
	}
	return &Error{Fault: record.Outage, Message: "its reply is not in the expected format: " + summarise(data), Garbled: true}
}

// summarise reduces a web page, such as a load balancer's, to its title.
func summarise(body []byte) string {
	text := strings.TrimSpace(string(body))
	if _, rest, found := strings.Cut(text, "<title>"); found {
		title, _, _ := strings.Cut(rest, "</title>")
		return "a web page titled “" + strings.TrimSpace(title) + "”"
	}
	return text
}

// Passing reports whether another gateway, or the same one later, may do better.
func (e *Error) Passing() bool {
	return e.Fault == record.Outage || e.Fault == record.RateLimit || e.Fault == record.Quota
}

// errorBody has every place where gateways put an error.
type errorBody struct {
	Error    rawjson.Value `json:"error"`
	Message  rawjson.Text  `json:"message"`
	Msg      rawjson.Text  `json:"msg"`
	Detail   rawjson.Text  `json:"detail"`
	Code     rawjson.Text  `json:"code"`
	Type     rawjson.Text  `json:"type"`
	Status   rawjson.Text  `json:"status"`
	Param    rawjson.Text  `json:"param"`
	Metadata rawjson.Value `json:"metadata"`
	Details  rawjson.Value `json:"details"`
	BaseResp struct {
		Code    rawjson.Text `json:"status_code"`
		Message rawjson.Text `json:"status_msg"`
	} `json:"base_resp"`
}

// ParseError reads a gateway's error. Status is 0 for one inside a stream.
func ParseError(status int, body []byte) *Error {
	e, _ := parseError(status, body)
	return e
}

func parseError(status int, body []byte) (*Error, errorRule) {
	e := &Error{Status: status}
	labels := e.read(body, 0)
	e.Message = withoutEchoes(cmp.Or(e.Message, summarise(body), http.StatusText(status), "it gave no reason"))
	if strings.Contains(e.Param, " ") {
		e.Message += ": " + e.Param // MiMo explains itself there
	}
	if code, _ := strconv.Atoi(e.Code); status == 0 && code >= 400 && code < 600 {
		e.Status = code
	}
	text := strings.ToLower(labels + " " + e.Message)
	rule := classify(e, text)
	e.Fault, e.TooManyBytes = rule.fault, rule.tooManyBytes
	if e.Passing() {
		e.RetryAfter = waitIn(body, text)
	} else if e.Fault == record.Overflow && !e.TooManyBytes {
		e.Window = windowIn(text)
	}
	return e, rule
}

var validationFault = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`["']loc["']: ?[[(](.*?)[\])], ?["']msg["']: ?(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')`)
})

// withoutEchoes reduces a Python server's validation errors to their places and
// causes. They quote the prompt, whose words must be neither logged nor taken for the complaint.
func withoutEchoes(message string) string {
	if !Mentions(message, `"input":`, `'input':`) {
		return message
	}
	var faults []string
	place := strings.NewReplacer(`"`, "", "'", "", " ", "", ",", ".")
	for _, match := range validationFault().FindAllStringSubmatch(message, 20) {
		faults = append(faults, place.Replace(match[1])+": "+match[2]+match[3])
	}
	return cmp.Or(strings.Join(faults, "; "), message)
}

// read fills in the message and returns the codes and types that it met.
func (e *Error) read(data rawjson.Value, depth int) (labels string) {
	if wrapped := data.Array(); len(wrapped) > 0 {
		data = wrapped[0]
	}
	var body errorBody
	if depth > 4 || rawjson.Decode(data, &body) != nil {
		return ""
	}
	e.Code = cmp.Or(body.Code.String(), body.BaseResp.Code.String(), e.Code)
	e.Param = cmp.Or(body.Param.String(), e.Param)
	e.Message = cmp.Or(body.Message.String(), body.Msg.String(), body.Detail.String(), body.BaseResp.Message.String(), e.Message)
	labels = e.Code + " " + body.Type.String() + " " + body.Status.String() + " "
	labels += body.Metadata.Object().Get("reason").Text().String() + " "
	rawjson.Walk(body.Details, func(name string, leaf rawjson.Value) {
		// Only the id of Gemini's quota tells a daily limit from one that passes in a minute.
		if name == "quotaId" {
			labels += leaf.Text().String() + " "
		}
	})
	if body.Error.Kind() == '"' && e.Message == "" {
		e.Message = body.Error.Text().String()
	}
	if cause := body.Metadata.Object().Get("raw").Text().String(); cause != "" {
		var inner Error
		labels += inner.read(rawjson.Value(cause), depth+1)
		e.Message += ": " + cmp.Or(inner.Message, cause)
	}
	return labels + e.read(body.Error, depth+1)
}
