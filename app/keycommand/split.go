package keycommand

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
)

// Split divides a command line into a program and its arguments. Quotes group words, and
// a leading ~ is the home folder. Nothing else has the meaning that a shell would give it.
func Split(line string) ([]string, error) {
	// Windows separates folders with the backslash, so it escapes nothing there.
	return split(line, runtime.GOOS != "windows")
}

func split(line string, backslashEscapes bool) ([]string, error) {
	line = strings.TrimSpace(line)
	if info, err := os.Stat(line); err == nil && filepath.IsAbs(line) && !info.IsDir() {
		return []string{line}, nil // A pasted path may hold spaces without quotes.
	}
	var words []string
	for rest := []rune(line); len(rest) > 0; {
		if unicode.IsSpace(rest[0]) {
			rest = rest[1:]
			continue
		}
		word, length, err := readWord(rest, backslashEscapes)
		if err != nil {
			return nil, err
		}
		words, rest = append(words, ExpandHome(word)), rest[length:]
	}
	if len(words) == 0 || words[0] == "" {
		return nil, errors.New("the command names no program")
	}
	return words, nil
}

func readWord(text []rune, backslashEscapes bool) (word string, length int, err error) {
	var read strings.Builder
	var quote rune
	for ; length < len(text) && (quote != 0 || !unicode.IsSpace(text[length])); length++ {
		switch r := text[length]; {
		case r == '\\' && backslashEscapes && length+1 < len(text) && isEscapable(text[length+1], quote):
			length++
			read.WriteRune(text[length])
		case strings.ContainsRune(closersOf(quote), r):
			quote = 0
		case quote == 0 && closersOf(r) != "":
			quote = r
		default:
			read.WriteRune(r)
		}
	}
	if quote != 0 {
		return "", 0, errors.New("the command has a quote that is not closed")
	}
	return read.String(), length, nil
}

// closersOf returns the marks that end what a quotation mark begins, or "" for another character. Editors curl
// the quotes of a pasted command, but a curled mark inside other quotes is part of a name, as in "Ann’s keys".
func closersOf(opener rune) string {
	switch opener {
	case '"', '\'':
		return string(opener)
	case '“', '”':
		return `”“"`
	case '‘':
		return `’'`
	}
	return ""
}

func isEscapable(r, quote rune) bool {
	return quote == 0 || quote == '"' && strings.ContainsRune("\"\\$`", r)
}

// ExpandHome replaces a leading ~ with the home folder.
func ExpandHome(word string) string {
	home, err := os.UserHomeDir()
	if err != nil || !strings.HasPrefix(word, "~/") && !strings.HasPrefix(word, `~\`) {
		return word
	}
	return home + word[1:]
}
