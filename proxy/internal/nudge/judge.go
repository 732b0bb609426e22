package nudge

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// longestEnding is how much of a reply's end is read, and longestStep the longest sentence that announces a step, in bytes.
const longestEnding, longestStep = 4096, 400

// Announces reports whether a reply ends by saying what its writer is about to do.
// It answers no when unsure, since pushing a model that has finished costs more
// than leaving one that has not.
func Announces(reply string) bool {
	reply = strings.TrimSpace(reply[max(0, len(reply)-longestEnding):])
	shapes := textShapes()
	if strings.HasSuffix(reply, "}") && shapes.bareHarmonyCall.MatchString(reply) {
		return true
	}
	if strings.HasSuffix(reply, "```") {
		reply = shapes.commandShown.ReplaceAllString(reply, "$1")
	}
	lastLine := reply[strings.LastIndexByte(reply, '\n')+1:]
	if shapes.notProse.MatchString(lastLine) {
		return false
	}
	last := lastSentence(plainProse(lastLine))
	if len(last) > longestStep {
		return false
	}
	return slices.ContainsFunc(languages(), func(l language) bool { return l.announces(last) }) && !handsOver(reply)
}

// handsOver reports whether a reply ends with a question, an offer, a refusal or
// a final report, after which it is the user's turn.
func handsOver(reply string) bool {
	reply = plainProse(reply[max(0, len(reply)-longestEnding):])
	if strings.HasSuffix(reply, "?") || strings.HasSuffix(reply, "？") {
		return true
	}
	paragraphs := strings.Split(reply, "\n\n")
	ending := strings.Join(paragraphs[max(0, len(paragraphs)-2):], "\n")
	return slices.ContainsFunc(languages(), func(l language) bool {
		return l.handOvers.match(ending) || l.reports.MatchString(reply) || l.promises.MatchString(reply) && !l.atOnce.MatchString(reply)
	})
}

// language holds the patterns for one language. All read lower-case prose.
type language struct {
	// announcements match a last sentence that names a next step, and fragments one that does so
	// with no subject. Neither counts if one of notASteps matches, nor a fragment if statement does.
	announcements, fragments, notASteps patternList
	statement                           *regexp.Regexp
	// handOvers match near the end of a reply that leaves the next move to the user, and reports anywhere in it.
	handOvers patternList
	reports   *regexp.Regexp
	// promises matches a whole reply that takes up a standing instruction, unless atOnce matches too.
	promises, atOnce *regexp.Regexp
	// holdBacks match a user's request for words and no action.
	holdBacks patternList
}

var languages = sync.OnceValue(func() []language { return []language{english(), chinese()} })

func (l language) announces(sentence string) bool {
	names := l.announcements.match(sentence) || l.fragments.match(sentence) && !l.statement.MatchString(sentence)
	return names && !l.notASteps.match(sentence)
}

type patternList []*regexp.Regexp

func (list patternList) match(text string) bool {
	return slices.ContainsFunc(list, func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
}

func patterns(sources ...string) patternList {
	compiled := make(patternList, len(sources))
	for i, source := range sources {
		compiled[i] = regexp.MustCompile(source)
	}
	return compiled
}

type shapePatterns struct {
	bareHarmonyCall, commandShown, notProse, quoted *regexp.Regexp
}

var textShapes = sync.OnceValue(func() shapePatterns {
	return shapePatterns{
		// This is what is left of a Harmony call when the server removes its special tokens.
		bareHarmonyCall: regexp.MustCompile(`(?:commentary|analysis) ?to=functions\.[\w.-]+ ?(?:json|code)? ?\{.*\}$`),
		// A command that is shown in place of being run is judged by the words that lead up to it.
		commandShown: regexp.MustCompile("(?is)^(.*(?:run|execute|check|运行|执行|查看)[^\n]*[:：])\\s*```(?:bash|sh|shell|zsh|powershell)\n[^`]*```$"),
		notProse:     regexp.MustCompile("^(?:    |\t|\\s*(?:```|~~~|[>|<{}]|[-*+•] |\\d+[.)、]))"),
		quoted:       regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|「[^」\n]*」"),
	}
})

// plainProse lowers the case, and removes emphasis and whatever is quoted.
func plainProse(text string) string {
	text = textShapes().quoted.ReplaceAllString(strings.ToLower(text), "_")
	text = strings.NewReplacer("’", "'", "*", "", "\r", "", "e.g.", "such as", "i.e.", "that is", "...", "…").Replace(text)
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.So, unicode.Mn) })
}

func lastSentence(line string) string {
	start, body := 0, strings.TrimRight(line, ".!?。！？")
	for _, stop := range []string{". ", "! ", "? ", "。", "！", "？"} {
		if at := strings.LastIndex(body, stop); at >= 0 {
			start = max(start, at+len(stop))
		}
	}
	return strings.TrimSpace(line[start:])
}
