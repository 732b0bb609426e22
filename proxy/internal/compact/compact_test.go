package compact

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

const task = "Catalogue the birds."

// model keeps the facts that it reads. Its real count of tokens is density times the estimate.
type model struct {
	t           *testing.T
	window      int
	density     float64
	namesWindow bool
	mostFacts   int // in one answer, before its output limit cuts it
	refusals    int
}

func (m *model) ask(_ context.Context, request *conv.Request) ([]conv.Item, *conv.Error) {
	var prompt strings.Builder
	for _, item := range request.Items {
		prompt.WriteString(slices.Concat(conv.Lines(item.Parts)...).String() + "\n")
	}
	if !strings.Contains(prompt.String(), task) || !strings.HasSuffix(prompt.String(), "Summarise.\n") {
		m.t.Errorf("a request lacks the task or the instruction: %.300s", prompt.String())
	}
	facts := regexp.MustCompile(`事实-\d+;`).FindAllString(prompt.String(), -1)
	switch {
	case float64(request.Tokens())*m.density > float64(m.window):
		m.refusals++
		overflow := conv.Errorf(record.Overflow, "too long")
		if m.namesWindow {
			overflow.Window = m.window
		}
		return nil, overflow
	case len(facts) > m.mostFacts:
		return nil, CutShort()
	}
	return []conv.Item{{Kind: conv.AssistantItem, Parts: []conv.Part{conv.Say("Facts: " + strings.Join(facts, " "))}}}, nil
}

func TestEveryFactReachesTheSummary(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		request := &conv.Request{Items: []conv.Item{conv.UserSays(conv.Say(task))}}
		for i := range 40 {
			// Some results are longer than a whole window.
			filler := strings.Repeat("\"é\" line\n", random.IntN(1<<random.IntN(13)))
			result := conv.Say(fmt.Sprintf("%s 事实-%d; %s", filler, i, filler))
			request.Items = append(request.Items, conv.Item{Kind: conv.CallItem}, conv.Item{Kind: conv.ResultItem, Parts: []conv.Part{result}})
		}
		request.Items = append(request.Items, conv.UserSays(conv.Say("Summarise.")))
		m := &model{t: t, window: 8000, density: 0.8 + 2*random.Float64(), namesWindow: seed%2 == 0, mostFacts: 20 + random.IntN(40)}

		summary, failure := Summarise(t.Context(), request, m.ask, func(record.NoteKind, string, ...any) {})

		if failure != nil || m.refusals > 8 {
			t.Fatalf("seed %d: %v, after %d refusals", seed, failure, m.refusals)
		}
		for i := range 40 {
			if !strings.Contains(summary.String(), fmt.Sprintf("事实-%d;", i)) {
				t.Fatalf("seed %d: fact %d is not in %s", seed, i, summary)
			}
		}
	}
}

func TestModelThatTakesNothingIsNotLeftToCodex(t *testing.T) {
	request := &conv.Request{Items: []conv.Item{conv.UserSays(conv.Say(task)), conv.UserSays(conv.Say("Summarise."))}}
	m := &model{t: t, window: 1, density: 1}
	if _, failure := Summarise(t.Context(), request, m.ask, nil); failure == nil || !failure.Final {
		t.Errorf("got %+v, after which Codex would drop the oldest items", failure)
	}
}
