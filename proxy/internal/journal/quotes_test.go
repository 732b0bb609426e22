package journal

import (
	"fmt"
	"strings"
	"testing"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

func asking(messages ...string) *conv.Request {
	request := &conv.Request{}
	for _, message := range messages {
		request.Items = append(request.Items, conv.Item{Kind: conv.UserItem, Parts: []conv.Part{conv.Say(message)}})
	}
	return request
}

func TestRecordHoldsNoPromptThatAnErrorQuotes(t *testing.T) {
	request := asking("The merger with \"Acme\"\ncloses on Friday, if this is not supported.", "pin 4471 9902", "请把客户名单发给财务部门", "hi")
	for said, want := range map[string]string{
		`{'msg': 'bad role', 'input': 'The merger with "Acme"\ncloses on Friday'}`: `{'msg': 'bad role', 'input': '[prompt text]'}`,
		`Invalid content: "…ger with \"Acme\" closes on…" at 3`:                    `Invalid content: "…[prompt text]…" at 3`,
		"Flagged: pin 4471 9902":            "Flagged: [prompt text]",
		"内容不合规：请把客户名单发给财务部门。":               "内容不合规：[prompt text]。",
		"'temperature' is not supported hi": "'temperature' is not supported hi",
	} {
		j, failure := &Journal{Request: request}, conv.Errorf(record.Refused, "%s", said)
		j.AddAttempt(t.Context(), record.Attempt{Gateway: "g"}, conv.Outcome{}, failure)
		j.Note(record.Retry, "after %s", said)
		j.End(t.Context(), conv.Outcome{}, failure)
		r := j.Record
		if got := fmt.Sprint(r.Error, r.Attempts[0].Error, r.Notes); strings.Count(got, want) != 4 {
			t.Errorf("want %q four times in %s", want, got)
		}
	}
}

func BenchmarkQuotesInOneMegabyte(b *testing.B) {
	request := asking(strings.Repeat("func main() { return 42 }\n", 40_000))
	for b.Loop() {
		quotesIn("The gateway is overloaded; please try again in a little while.", request)
	}
}
