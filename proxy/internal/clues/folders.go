// Package clues reads what a request of Codex shows of the folder and the thread that
// it belongs to. It looks only where Codex itself writes, and never in a tool's result.
package clues

import (
	"bytes"
	"html"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/project"
)

const (
	environmentTag = "environment_context"
	markTag        = "patchbay_projects"
	// edge is enough of a part's raw start or end to hold a tag, however it is escaped.
	edge = 64
	// longestPath is that of Windows. Anything longer is no folder.
	longestPath = 32 << 10
)

// Block is one of the descriptions of its environment that Codex puts in a thread.
type Block struct {
	// Folders has the working folder last, and before it any others that Codex may write to.
	Folders []string
	// Working is the working folder.
	Working string
}

// Blocks returns the blocks that name a working folder, oldest first. A block is a whole
// part of a user message; AGENTS.md is another part, which starts differently.
func Blocks(items []conv.Item) (blocks []Block) {
	for text := range userTexts(items) {
		if !bytes.Contains(text[:min(len(text), edge)], []byte(environmentTag)) {
			continue
		}
		plain := text.String()
		working := foldersIn(plain, "cwd")
		if !strings.HasPrefix(plain, "<"+environmentTag+">") || len(working) == 0 {
			continue
		}
		block := Block{Working: working[0]}
		for _, other := range slices.Concat(foldersIn(plain, "root"), working[1:]) {
			if !project.Within(block.Working, other) {
				block.Folders = append(block.Folders, other)
			}
		}
		block.Folders = append(block.Folders, block.Working)
		blocks = append(blocks, block)
	}
	return blocks
}

func userTexts(items []conv.Item) iter.Seq[rawjson.Text] {
	return func(yield func(rawjson.Text) bool) {
		for i := range items {
			if items[i].Kind != conv.UserItem {
				continue
			}
			for _, part := range items[i].Parts {
				if !part.IsMedia() && !yield(part.Text) {
					return
				}
			}
		}
	}
}

// foldersIn returns the absolute paths that stand in elements with that name.
func foldersIn(text, element string) (folders []string) {
	for _, rest := range strings.Split(text, "<"+element+">")[1:] {
		escaped, _, closed := strings.Cut(rest, "</"+element+">")
		if folder := html.UnescapeString(escaped); closed && len(folder) <= longestPath && project.IsAbsolute(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// Mark ends a compaction's summary with the folders of the projects that confine the
// thread. The blocks that named them are lost with the history, and a copy of the
// thread has another id, so only the summary can carry them everywhere.
func Mark(summary rawjson.Text, confining project.Rules) rawjson.Text {
	if len(confining) == 0 {
		if endsInMark(summary) {
			// A model can be talked into writing one, which must not count.
			return slices.Concat(summary, rawjson.Text(`\n.`))
		}
		return summary
	}
	mark := "\n\n<" + markTag + ">"
	for _, rule := range confining {
		mark += "<cwd>" + html.EscapeString(rule.Folder) + "</cwd>"
	}
	return slices.Concat(summary, rawjson.Quote(mark+"</"+markTag+">"))
}

func endsInMark(text rawjson.Text) bool {
	return bytes.Contains(text[max(len(text)-edge, 0):], []byte(markTag)) && strings.HasSuffix(strings.TrimSpace(text.String()), "</"+markTag+">")
}

// Marked returns the folders that Mark has put in a thread's summaries.
func Marked(items []conv.Item) (folders []string) {
	for text := range userTexts(items) {
		if endsInMark(text) {
			plain := text.String()
			folders = append(folders, foldersIn(plain[max(strings.LastIndex(plain, "<"+markTag+">"), 0):], "cwd")...)
		}
	}
	return folders
}

// Rollout is the old thread from which Codex asks for a memory to be made.
type Rollout struct {
	// Threads holds the ids in the name of its file, and Folder is where it last worked.
	Threads []string
	Folder  string
	// Mentioned has every working folder that its transcript seems to name.
	Mentioned []string
}

var (
	rolloutHeading = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[- ]*rollout_(path|cwd|primary_cwd_hint): (.+?)\r?$`)
	})
	threadID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`) })
)

// RolloutOf reads a request for a memory. Codex's own lines come before the transcript, so the first of each kind counts.
func RolloutOf(items []conv.Item) (rollout Rollout) {
	var whole []byte
	for text := range userTexts(items) {
		whole = text.AppendPlain(whole)
	}
	prompt := string(whole)
	for _, line := range rolloutHeading().FindAllStringSubmatch(prompt[:min(len(prompt), 2*longestPath)], 2) {
		if line[1] == "path" && rollout.Threads == nil {
			rollout.Threads = threadID().FindAllString(line[2], -1)
		} else if line[1] != "path" && rollout.Folder == "" && project.IsAbsolute(line[2]) {
			rollout.Folder = line[2]
		}
	}
	rollout.Mentioned = slices.Concat(foldersIn(prompt, "root"), foldersIn(prompt, "cwd"))
	return rollout
}
