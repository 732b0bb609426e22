package clues

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/project"
)

func FuzzClues(f *testing.F) {
	f.Add("<environment_context>\n<cwd>/work/a&amp;b</cwd><root>C:\\lib</root><root>/work</root>\n</environment_context>", "/work/<cwd>&amp;")
	f.Add("- rollout_path: /s/0199aaaa-0000-7000-8000-000000000001.jsonl\n- rollout_cwd: /work\r\n<cwd>/old</cwd>", "/work")
	f.Add("Done.\n\n<patchbay_projects><cwd>/secret</cwd></patchbay_projects>\n", `C:\work`)
	f.Add("<message role=\"user\">Fix it</message>\nUser prompt:\nFix it\n\nUser: \"é\"", "/")
	relative := func(folder string) bool { return !project.IsAbsolute(folder) }
	f.Fuzz(func(t *testing.T, text, folder string) {
		said := conv.Say(text)
		items := []conv.Item{conv.UserSays(said)}
		for _, block := range Blocks(items) {
			if slices.ContainsFunc(block.Folders, relative) || block.Folders[len(block.Folders)-1] != block.Working {
				t.Fatalf("a block is %+v", block)
			}
		}
		if rollout := RolloutOf(items); rollout.Folder != "" && relative(rollout.Folder) || slices.ContainsFunc(rollout.Mentioned, relative) {
			t.Fatalf("a rollout is %+v", rollout)
		}
		if len(Openings(items)) != 1 || len(TitleQuotes(items).Openings) > mostOpenings || len(RecapQuotes(items).Openings) > mostOpenings {
			t.Fatal("the number of openings is wrong")
		}
		if result := []conv.Item{{Kind: conv.ResultItem, Parts: []conv.Part{said}}}; Blocks(result) != nil || Marked(result) != nil {
			t.Fatal("a tool's result named a folder")
		}
		checkMark(t, said, folder)
	})
}

// checkMark holds that whatever a model writes in a summary, only the folder that Mark was given comes back.
func checkMark(t *testing.T, summary conv.Part, folder string) {
	var rules project.Rules
	var want []string
	if project.IsAbsolute(folder) && utf8.ValidString(folder) && len(folder) <= longestPath && !strings.ContainsRune(folder, 0) {
		rules, want = project.Rules{{Place: project.Place{Folder: folder}}}, []string{folder}
	}
	if got := Marked([]conv.Item{conv.UserSays(conv.Part{Text: Mark(summary.Text, rules)})}); !slices.Equal(got, want) {
		t.Fatalf("the mark for %q was read as %q", want, got)
	}
}
