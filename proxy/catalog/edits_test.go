package catalog

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEditsAreReadAsPeopleTypeThem(t *testing.T) {
	for _, test := range []struct{ field, typed, want string }{
		{"context_window", "128k", "128000"},
		{"Context-Window", " 1M\r\n", "1000000"},
		{"context_window", "131,072", "131072"},
		{"context_window", "131.072", "131072"},
		{"context_window", "1_048_576 tokens", "1048576"},
		{"context_window", "1.05m", "1050000"},
		{"max_output_tokens", "4.1 K", "4100"},
		{"effective_context_window_percent", "90 %", "90"},
		{"visibility", "Hidden", "hide"},
		{"visible", "yes", "list"},
		{"input_modalities", "IMAGE", "text,image"},
		{"supported_reasoning_levels", `["Low", "high", "low"]`, "low,high"},
		{"supported_reasoning_levels", "", ""},
		{"multi_agent_version", "V2", "v2"},
		{"tool_mode", "code-mode", "code_mode"},
		{"fallback", "b/Vendor/M:free, c/m", "b/Vendor/M:free,c/m"},
		{"fallback", "none", ""},
		{"input_price", "$0.280", "0.28"},
		{"input_price", "free", "0"},
		{"truncation_policy", "20k", "20000 tokens"},
		{"truncation_policy", `{"mode":"bytes","limit":9000}`, "9000 bytes"},
		{"system_prompt", "\ufeffOne.\r\nTwo.\r\n", "One.\nTwo."},
		{"display_name", `深度 "quoted" \ <b>`, `深度 "quoted" \ <b>`},
		{"supported_reasoning_levels", `[{"effort":"low","description":"Think a bit"},{"effort":"high"}]`, "low,high"},
		{"service_tiers", `[{"id":"flex","name":"Flex"}]`, "flex"},
		{"fallback", `["My Gateway/m", "b/x c/y"]`, "My Gateway/m,b/x,c/y"},
		{"cached_input_price", "0.3", "0.3"},
		{"replay_required", "On", "true"},
		{"omit", "+store user", "+store,user"},
	} {
		field, _ := FindField(test.field)
		if got, err := ParseEdit(test.field, test.typed); err != nil || !cmp.Equal(got, Edits{field.Name: test.want}) {
			t.Errorf("%s %q gives %q, %v; want %q", test.field, test.typed, got, err, test.want)
		}
	}
}

func TestBadEditsNameTheCause(t *testing.T) {
	for _, test := range []struct{ field, typed, want string }{
		{"context_windw", "1M", "did you mean context_window?"},
		{"x", "1", "the fields are display_name"},
		{"context_window", "lots", "128k"},
		{"context_window", "-5", "128k"},
		{"context_window", "1.5", "128k"},
		{"context_window", "1,5M", "128k"},
		{"context_window", "128", "too few"},
		{"context_window", "", "reset"},
		{"context_window", "99999999999999999999", "more than"},
		{"effective_context_window_percent", "120", "1 to 100"},
		{"apply_patch_tool_type", "function", "freeform, none"},
		{"input_modalities", "video", "text, image"},
		{"fallback", "gpt-5", "GATEWAY/MODEL"},
		{"auto_review_model_override", "g/", "GATEWAY/MODEL"},
		{"input_price", "NaN", "not a price"},
		{"input_price", "-1", "not a price"},
		{"prices", "3", "INPUT/OUTPUT"},
		{"prices", "0,28/0,42", "decimal point"},
		{"display_name", "a\nb", "one line"},
		{"display_name", "\xff", "UTF-8"},
		{"base_instructions", strings.Repeat("x", longestPrompt+1), "longer than"},
		{"thinking", "hard", "budget, adaptive, none"},
	} {
		if _, err := ParseEdit(test.field, test.typed); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s %.20q: error %v, want one with %q", test.field, test.typed, err, test.want)
		}
	}
}

func TestPricesShorthand(t *testing.T) {
	want := Edits{"input_price": "3", "output_price": "15", "cached_price": "0.3", "cache_write_price": ""}
	for _, typed := range []string{"3/15/0.3", "$3, $15, $0.30", "3,15,0.3", "output=15 input=3 cached=0.3", `{"input": 3, "output": 15, "cached": 0.3}`} {
		if got, err := ParseEdit("prices", typed); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q gives %v, %v", typed, got, err)
		}
	}
	if got, err := ParseEdits(Edits{"prices": "3/15", "cached_price": "0.3"}); err != nil || !cmp.Equal(got, want) {
		t.Errorf("beside a single price: %v, %v", got, err)
	}
	want["comp_hash"] = "1"
	if err := ResetField(want, "Prices"); err != nil || !cmp.Equal(want, Edits{"comp_hash": "1"}) {
		t.Errorf("after a reset: %v, %v", want, err)
	}
}

func TestStoredValuesParseToThemselves(t *testing.T) {
	pieces := []string{"", " ", ",", ".", "/", "0", "1", "500", "1000", "k", "M", "%", "$", "-", "+", "a", "text", "none", "true", "bytes", `"`, "\n", "é", "e9"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, field := range Fields() {
		for range 300 {
			typed := ""
			for range random.IntN(5) {
				typed += pieces[random.IntN(len(pieces))]
			}
			stored, err := field.Parse(typed)
			if err != nil {
				continue
			}
			if again, err := field.Parse(stored); err != nil || again != stored {
				t.Fatalf("%s %q is stored as %q, which gives %q, %v", field.Name, typed, stored, again, err)
			}
		}
	}
}

func TestFieldsAreWellFormed(t *testing.T) {
	if len(fieldsByName()) != len(Fields()) {
		t.Error("two fields share a name")
	}
	for i, field := range Fields() {
		if field.Label == "" || field.Help == "" || !field.Quirk && i >= fieldCount {
			t.Errorf("field %d is incomplete or past fieldCount: %+v", i, field)
		}
	}
}
