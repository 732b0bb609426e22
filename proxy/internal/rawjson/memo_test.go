package rawjson

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

// transcript lists all that a reader returns, and how many bytes the memo hid from it.
func transcript(read func([]byte, func(*Reader)) error, document string) (seen []string, hidden int) {
	var visit func(*Reader)
	visit = func(r *Reader) {
		switch r.Kind() {
		case '{':
			for name := range r.Members() {
				value := r.Span(visit)
				seen = append(seen, string(name), string(value))
			}
		case '[':
			for range r.Elements() {
				visit(r)
			}
		default:
			seen = append(seen, string(r.Value()))
		}
		hidden = r.shift
	}
	err := read([]byte(document), visit)
	return append(seen, fmt.Sprint(err)), hidden
}

func wantSameAsPlain(t *testing.T, memo *Memo, document string) (hidden int) {
	t.Helper()
	got, hidden := transcript(memo.Read, document)
	if want, _ := transcript(Read, document); !slices.Equal(got, want) {
		t.Errorf("with the memo: %.200q\nwithout: %.200q\nin %.2000s", got[len(got)-1], want[len(want)-1], document)
	}
	return hidden
}

func longText(random *rand.Rand) string {
	var text strings.Builder
	for size := random.IntN(8 * longString); text.Len() < size; {
		text.WriteString([]string{"some words ", `\"`, `\\`, `\n`, `\ud83d`, "配置", `\",\"`, "}]"}[random.IntN(8)])
	}
	return `"` + text.String() + `"`
}

func randomItem(random *rand.Rand) string {
	shape := []string{`{"output":%s}`, ` { "content" : [ {"text": %s}, null, "" ] }`, `{%s:1}`, `%s`}[random.IntN(4)]
	return fmt.Sprintf(shape, longText(random))
}

func thread(items []string) string {
	return `{"input":[` + strings.Join(items, ",") + `],"tools":["` + strings.Repeat("t", longString) + `"]}`
}

func TestGrowingThreadsAreCheckedOnce(t *testing.T) {
	var memo Memo
	var threads sync.WaitGroup
	for seed := range uint64(4) {
		threads.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			items := []string{`"` + strings.Repeat("the same prompt ", 500) + `"`}
			// All the turns fit the memo, whatever order the threads run in.
			for turn := range len(memo.recent) / 4 {
				items = append(items, randomItem(random))
				document := thread(items)
				if hidden := wantSameAsPlain(t, &memo, document); turn > 0 && hidden < len(document)*2/3 {
					t.Errorf("turn %d: only %d bytes of %d were spared", turn, hidden, len(document))
				}
			}
		})
	}
	threads.Wait()
}

func TestAChangedThreadIsCheckedAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var items []string
	for range 12 {
		items = append(items, randomItem(random))
	}
	document, spared := thread(items), 0
	for range 1000 {
		var memo Memo
		wantSameAsPlain(t, &memo, document)
		at := random.IntN(len(document))
		edit := []string{`"`, `\`, "\n", "x", "}", ""}[random.IntN(6)]
		rest := []string{document[at+1:], document[at:], ""}[random.IntN(3)]
		if wantSameAsPlain(t, &memo, document[:at]+edit+rest) > 0 {
			spared++
		}
	}
	if spared == 0 {
		t.Error("the memo was never used")
	}
}

func TestTheSameBytesOutsideAStringAreChecked(t *testing.T) {
	var memo Memo
	text := strings.Repeat("x", longString)
	wantSameAsPlain(t, &memo, `[ "`+text+`"]`)
	wantSameAsPlain(t, &memo, `[""`+text+`"]`)
}

func TestMemoOfACrowdedDocumentIsBounded(t *testing.T) {
	var memo Memo
	document := thread(slices.Repeat([]string{`"` + strings.Repeat("x", longString) + `"`}, mostMarks+100))
	wantSameAsPlain(t, &memo, document)
	if hidden := wantSameAsPlain(t, &memo, document); hidden != mostMarks*longString {
		t.Errorf("%d bytes were spared", hidden)
	}
}
