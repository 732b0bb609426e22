package markup

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

const qwen = "<tool_call>\n<function=shell>\n<parameter=cmd>\nrm -r build\n</parameter>\n</function>\n</tool_call>"

// spellings has the same call in each dialect.
var spellings = map[string]string{
	"qwen":           qwen,
	"qwen, bare":     "<function=shell><parameter=cmd>rm -r build</parameter></function>\n</tool_call><|im_end|>",
	"hermes":         "<tool_call>\n{\"name\": \"shell\", \"arguments\": {\"cmd\":\"rm -r build\"}}\n</tool_call>",
	"hermes, open":   `<tool_call>{"arguments":"{\"cmd\":\"rm -r build\"}","name":"shell"}`,
	"glm":            "<tool_call>shell\n<arg_key>cmd</arg_key>\n<arg_value>rm -r build</arg_value>\n</tool_call>",
	"deepseek v4":    "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"shell\">\n<｜DSML｜parameter name=\"cmd\" string=\"true\">rm -r build</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>",
	"deepseek v4.1":  `<｜｜DSML｜｜ calls> <｜｜DSML｜｜ invoke name="shell"> <｜｜DSML｜｜ parameter name="cmd" string="true">rm -r build</｜｜DSML｜｜ parameter></｜｜DSML｜｜ invoke></｜｜DSML｜｜ calls>`,
	"deepseek, bare": `<|DSML|invoke name="shell"><|DSML|parameter name="cmd">rm -r build</|DSML|parameter></|DSML|invoke>`,
	"deepseek v3":    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>shell\n```json\n{\"cmd\":\"rm -r build\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
	"deepseek v3.1":  `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>shell<｜tool▁sep｜>{"cmd":"rm -r build"}<｜tool▁call▁end｜><｜tool▁calls▁end｜><｜end▁of▁sentence｜>`,
	"kimi k2":        `<|tool_calls_section_begin|> <|tool_call_begin|> functions.shell:0 <|tool_call_argument_begin|> {"cmd":"rm -r build"} <|tool_call_end|> <|tool_calls_section_end|>`,
	"kimi k3":        `<|open|>tools<|sep|><|open|>call tool="shell" index="1"<|sep|><|open|>argument key="cmd" type="string"<|sep|>rm -r build<|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|>`,
	"minimax m2":     "<minimax:tool_call>\n<invoke name=\"shell\">\n<parameter name=\"cmd\">rm -r build</parameter>\n</invoke>\n</minimax:tool_call>",
	"minimax m3":     "]<]minimax[>[<tool_call>\n]<]minimax[>[<invoke name=\"shell\">]<]minimax[>[<cmd>rm -r build]<]minimax[>[</cmd>]<]minimax[>[</invoke>\n]<]minimax[>[</tool_call>",
	"harmony":        `<|start|>assistant<|channel|>commentary to=functions.shell <|constrain|>json<|message|>{"cmd":"rm -r build"}<|call|>`,
	"harmony, role":  `<|start|>assistant to=functions.shell<|channel|>commentary json<|message|>{"cmd":"rm -r build"}`,
	"mistral":        `[TOOL_CALLS]shell[ARGS]{"cmd":"rm -r build"}`,
	"mistral, list":  `[TOOL_CALLS] [{"name":"shell","arguments":{"cmd":"rm -r build"}}]</s>`,
}

// passed is what came out of a filter.
type passed struct {
	text, reasoning, calls string
	verdict                Verdict
}

func (p *passed) filter(f Filter) *Filter {
	f.Declared = func(name string) bool { return strings.TrimPrefix(name, "functions.") == "shell" }
	f.Next = func(e conv.Event) {
		switch e.Kind {
		case conv.TextDelta:
			p.text += e.Text.String()
		case conv.ReasoningDelta:
			p.reasoning += e.Text.String()
		case conv.CallFragment:
			p.calls += e.Text.String()
		}
	}
	return &f
}

func stream(f *Filter, kind conv.EventKind, text string, size int) {
	for piece := range slices.Chunk([]rune(text), size) {
		f.Emit(conv.Event{Kind: kind, Text: rawjson.Quote(string(piece))})
	}
}

// want checks a reply, cut into pieces of several sizes.
func want(t *testing.T, settings Filter, kind conv.EventKind, reply string, expected passed) {
	t.Helper()
	for _, size := range []int{1, 7, 1 << 20} {
		var got passed
		f := got.filter(settings)
		stream(f, kind, reply, size)
		got.verdict = f.Finish(conv.Stop)
		if got != expected {
			t.Errorf("%q in pieces of %d:\n got %+v\nwant %+v", reply, size, got, expected)
			return
		}
	}
}

func TestEveryDialectBecomesACall(t *testing.T) {
	const arguments = `{"cmd":"rm -r build"}`
	for _, markup := range spellings {
		want(t, Filter{}, conv.TextDelta, "\n\n"+markup+"\n", passed{calls: arguments, verdict: Called})
		want(t, Filter{}, conv.TextDelta, markup+"\n"+markup, passed{calls: arguments + arguments, verdict: Called})
		want(t, Filter{}, conv.ReasoningDelta, "Clean first. "+markup, passed{reasoning: "Clean first. " + markup, calls: arguments, verdict: Called})
		for _, leadIn := range []string{"I found it. Let me check the `dir` contents:\n", "```sh\nls\n```\nNow \"clean\" it.", "我来清理一下。", "Found it.", "Checking the output:\n"} {
			want(t, Filter{}, conv.TextDelta, leadIn+markup, passed{text: leadIn, calls: arguments, verdict: Called})
		}
	}
}

func TestValuesKeepTheirText(t *testing.T) {
	for markup, arguments := range map[string]string{
		"<function=shell><parameter=cmd>\n\n  a <b> &amp; \"c\"\\n\n\n</parameter><parameter=n>\n5\n</parameter></function>": `{"cmd":"\n  a <b> &amp; \"c\"\\n\n","n":"5"}`,
		`<|DSML|invoke name="shell"><|DSML|parameter name="n" string="false">[1, 2]</|DSML|parameter></|DSML|invoke>`:        `{"n":[1, 2]}`,
		`<tool_call>{"name":"shell","arguments":{"cmd":"echo '</tool_call>'"}}</tool_call>`:                                  `{"cmd":"echo '</tool_call>'"}`,
		"<tool_call>shell</tool_call>": `{}`,
	} {
		want(t, Filter{}, conv.TextDelta, markup, passed{calls: arguments, verdict: Called})
	}
}

func TestMarkupInCodeOrQuotationStaysText(t *testing.T) {
	for _, markup := range spellings {
		oneLine := strings.NewReplacer("\n", "", "`", "").Replace(markup)
		for _, reply := range []string{
			"````xml\n" + markup + "\n````", "Unclosed:\n~~~~\n\n" + markup, "````\n```\n" + markup, "Use `" + oneLine + "`", "Use ``a ` " + oneLine,
			"> " + strings.ReplaceAll(markup, "\n", "\n> "), "> It says\n" + markup, "Look.\n\n    " + markup, "It has “" + oneLine,
		} {
			want(t, Filter{}, conv.TextDelta, reply, passed{text: reply})
		}
	}
}

func TestMarkupThatTheModelHasReadNeverRuns(t *testing.T) {
	for _, markup := range spellings {
		for _, source := range []string{
			markup, "1\t" + strings.ReplaceAll(markup, "\n", "\n2\t"), fmt.Sprintf("%+q", markup), strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(markup),
		} {
			read := Filter{History: []conv.Item{{Kind: conv.ResultItem, Parts: []conv.Part{conv.Say("Notes\n" + source)}}}}
			want(t, read, conv.TextDelta, markup, passed{text: markup})
			want(t, read, conv.TextDelta, markup+"\nThat is all.", passed{text: markup + "\nThat is all."})
			want(t, read, conv.ReasoningDelta, markup, passed{reasoning: markup})
		}
	}
	other := Filter{History: []conv.Item{conv.UserSays(conv.Say(strings.Replace(qwen, "rm -r build", "ls", 1)))}}
	want(t, other, conv.TextDelta, qwen, passed{calls: `{"cmd":"rm -r build"}`, verdict: Called})
}

func TestMarkupAfterAPictureIsConfirmedFirst(t *testing.T) {
	picture := conv.Item{Kind: conv.ResultItem, Parts: []conv.Part{{Kind: conv.ImagePart}}}
	want(t, Filter{History: []conv.Item{picture}}, conv.TextDelta, qwen, passed{text: qwen, verdict: Doubtful})
	asked := conv.Item{Kind: conv.DeveloperItem, State: conv.State{Kind: conv.NudgeState}}
	want(t, Filter{History: []conv.Item{picture, asked}}, conv.TextDelta, qwen, passed{calls: `{"cmd":"rm -r build"}`, verdict: Called})
}

func TestUnclearMarkupIsDoubtful(t *testing.T) {
	for _, reply := range []string{
		qwen + "\nIt printed nothing.", qwen + " and then " + qwen, strings.Replace(qwen, "shell", "bash", 1), qwen + strings.Replace(qwen, "shell", "bash", 1),
		qwen[:len(qwen)-30], qwen + qwen[:40], "Next.\n<｜DSML｜tool_calls", `<tool_call>{"name":"shell","arguments":{"cmd":"a}}</tool_call>`,
		"The file contains:\n" + qwen, "Here is the page.\n\n" + qwen, "Let me quote it:\n" + qwen, "文件内容如下：\n" + qwen,
		"<function=shell><parameter=cmd>a<parameter=dir>b</parameter></function>", "<function=shell><parameter=cmd>a</parameter><parameter=cmd>b</parameter></function>",
	} {
		want(t, Filter{}, conv.TextDelta, reply, passed{text: reply, verdict: Doubtful})
	}
}

func TestProseIsNotDelayed(t *testing.T) {
	for _, prose := range []string{"If a < b, use x[0] or <div>.", "The <tool_call> tag is how Qwen does it", "It prints [TOOL_CALLS].", "用<tool_call>标签", "`<tool_call>"} {
		var got passed
		f := got.filter(Filter{})
		stream(f, conv.TextDelta, prose, 1)
		if got.text != prose || f.Finish(conv.Stop) != None {
			t.Errorf("got %q of %q before the end", got.text, prose)
		}
	}
}

func TestMarkupIsNoCallBesideARealOneOrWhenCutOff(t *testing.T) {
	real := conv.Event{Kind: conv.CallFragment, Text: rawjson.Text("{}")}
	for name, play := range map[string]func(*Filter) Verdict{
		"before": func(f *Filter) Verdict { stream(f, conv.TextDelta, qwen, 5); f.Emit(real); return f.Finish(conv.Stop) },
		"after":  func(f *Filter) Verdict { f.Emit(real); stream(f, conv.TextDelta, qwen, 5); return f.Finish(conv.Stop) },
		"cut":    func(f *Filter) Verdict { stream(f, conv.TextDelta, qwen, 5); return f.Finish(conv.Length) },
	} {
		var got passed
		if verdict := play(got.filter(Filter{})); verdict != None || got.text != qwen || len(got.calls) > len("{}") {
			t.Errorf("%s: got %+v and verdict %d", name, got, verdict)
		}
	}
}

func TestStrictAnswerIsWithheldIfItIsMarkup(t *testing.T) {
	undeclared := strings.Replace(qwen, "shell", "bash", 1)
	for _, reply := range []string{undeclared, "Let me look.\n" + undeclared, undeclared + "\nWaiting.", "```xml\n" + qwen + "\n```", qwen[:30]} {
		want(t, Filter{Strict: true}, conv.TextDelta, reply, passed{verdict: Withheld})
	}
	for _, reply := range []string{"Fix <tool_call> tag parsing", "We parse this:\n```\n" + qwen + "\n```\nIt works.", `{"rationale":"It has <function=shell></function> in it."}`} {
		want(t, Filter{Strict: true}, conv.TextDelta, reply, passed{text: reply})
	}
}

func BenchmarkFilter(b *testing.B) {
	for _, size := range []int{1 << 14, 1 << 20} {
		for name, reply := range map[string]string{
			"prose":    strings.Repeat("It reads a line.", size/16),
			"code":     strings.Repeat("Use a[i] < b.\n  ", size/16),
			"one call": strings.Replace(qwen, "build", strings.Repeat("a line of text.\n", size/16), 1),
			"calls":    strings.Repeat(qwen, size/len(qwen)),
			"openers":  strings.Repeat("<tool_call>?", size/12),
		} {
			for _, piece := range []int{8, size} {
				b.Run(fmt.Sprint(name, "/", size, "/", piece), func(b *testing.B) {
					b.SetBytes(int64(len(reply)))
					for b.Loop() {
						f := &Filter{Next: func(conv.Event) {}, Declared: func(string) bool { return true }}
						stream(f, conv.TextDelta, reply, piece)
						f.Finish(conv.Stop)
					}
				})
			}
		}
	}
}

// Whatever is mixed with whatever, no text is lost or changed unless it became a call, and nothing runs inside a fence.
func TestRandomRepliesLoseNoText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := append(slices.Sorted(maps.Values(spellings)), "\n", "\n\n", " word ", "`", "> ", "\"", "中文", "<", "[", "]", ".")
	for range 1500 {
		reply := "Text"
		for range 1 + random.IntN(4) {
			part := []rune(parts[random.IntN(len(parts))])
			reply += string(part[:min(len(part), 1+random.IntN(2*len(part)))])
		}
		for _, fence := range []string{"", "~~~\n"} {
			var got passed
			f := got.filter(Filter{})
			stream(f, conv.TextDelta, fence+reply, 1+random.IntN(40))
			called := f.Finish(conv.Stop) == Called
			if called && (fence != "" || !strings.HasPrefix(reply, got.text)) || !called && (got.text != fence+reply || got.calls != "") {
				t.Fatalf("%q gave %+v", fence+reply, got)
			}
		}
	}
}
