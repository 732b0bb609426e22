package loops

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

func made(id int, tool, arguments, output string) []conv.Item {
	call := conv.Call{ID: fmt.Sprint(id), ToolName: conv.ToolName{Name: tool}, Arguments: rawjson.Value(arguments)}
	heading := fmt.Sprintf("Chunk ID: %x\nWall time: 0.%d seconds\n", id, id)
	return []conv.Item{{Kind: conv.CallItem, Call: call}, {Kind: conv.ResultItem, Call: call, Parts: []conv.Part{conv.Say(heading + output)}}}
}

func ran(id int, command, output string) []conv.Item {
	return made(id, "exec_command", fmt.Sprintf(`{"cmd":%q}`, command), "Process exited with code 0\nOutput:\n"+output)
}

func repeat(n int, round func(i int) []conv.Item) []conv.Item {
	items := []conv.Item{conv.UserSays(conv.Say("Go."))}
	for i := range n {
		items = append(items, round(i)...)
	}
	return items
}

func TestLoopsAreCounted(t *testing.T) {
	for name, round := range map[string]func(int) []conv.Item{
		"one call":       func(i int) []conv.Item { return ran(i, "ls", "pending.txt wait.go") },
		"two in turn":    func(i int) []conv.Item { return append(ran(i, "ls", "a"), ran(i+100, "cat a", "b")...) },
		"a dead session": func(i int) []conv.Item { return made(i, "write_stdin", `{"session_id":1}`, "Unknown process id 1") },
	} {
		if _, loop := Check(repeat(WarnAt-1, round)); loop.Times != 0 {
			t.Errorf("%s: got %+v too early", name, loop)
		}
		if _, loop := Check(repeat(StopAt+1, round)); loop.Times < StopAt {
			t.Errorf("%s: got %+v", name, loop)
		}
	}
}

func TestProgressAndWaitingAreNoLoop(t *testing.T) {
	for name, round := range map[string]func(int) []conv.Item{
		"new results": func(i int) []conv.Item { return ran(i, "date", fmt.Sprint(i)) },
		"edits and tests": func(i int) []conv.Item {
			return append(ran(i, fmt.Sprint("edit ", i), ""), ran(i+100, "test", "FAIL")...)
		},
		"the user asks": func(i int) []conv.Item { return append(ran(i, "ls", "a"), conv.UserSays(conv.Say("Again."))) },
		"a live session": func(i int) []conv.Item {
			return made(i, "write_stdin", `{"session_id":1}`, "Process running with session ID 1\nOutput:\n")
		},
		"a sub-agent":     func(i int) []conv.Item { return made(i, "wait_agent", `{}`, `{"timed_out":true}`) },
		"sleep and check": func(i int) []conv.Item { return ran(i, "sleep 30; curl localhost", "refused") },
		"sleep apart":     func(i int) []conv.Item { return append(ran(i, "Start-Sleep 5", ""), ran(i+100, "ls out", "")...) },
		"a running job":   func(i int) []conv.Item { return ran(i, "gh run view", `{"status": "in_progress"}`) },
	} {
		history := repeat(40, round)
		if warned, loop := Check(history); loop.Times != 0 || !reflect.DeepEqual(warned, history) {
			t.Errorf("%s: got %+v", name, loop)
		}
	}
}

func TestCallsOfOneReplyCountOnce(t *testing.T) {
	history := repeat(20, func(i int) []conv.Item { return ran(i, "ls", "a") })
	slices.SortStableFunc(history, func(a, b conv.Item) int { return int(a.Kind) - int(b.Kind) })
	if _, loop := Check(history); loop.Times != 0 {
		t.Errorf("got %+v", loop)
	}
}

func TestWarningsStayWhereTheyWereGiven(t *testing.T) {
	history := repeat(WarnAt, func(i int) []conv.Item { return ran(i, "ls", "a") })
	last := len(history) - 1
	warned, _ := Check(history)
	if len(warned[last].Parts) != 2 || len(warned[last-2].Parts) != 1 || len(history[last].Parts) != 1 {
		t.Fatal("want a warning on a copy of the last result alone")
	}
	later, loop := Check(append(history, conv.UserSays(conv.Say("Go on."))))
	if loop.Times != 0 || !reflect.DeepEqual(later[:last+1], warned) {
		t.Errorf("got %+v, or a changed history", loop)
	}
}

func BenchmarkCheck(b *testing.B) {
	history := repeat(1000, func(i int) []conv.Item { return ran(i, fmt.Sprint("cat ", i%700), "text") })
	for b.Loop() {
		Check(history)
	}
}
