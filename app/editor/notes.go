package editor

import (
	"fmt"

	"patchbay/app/remedy"
)

// Note is a whole sentence for the user about an operation that succeeded. Its
// format and arguments stay apart, so that an interface can translate it.
type Note struct {
	Format string
	Args   []any
	Remedy remedy.Remedy
}

// String returns the sentence in English, without the remedy.
func (n Note) String() string { return fmt.Sprintf(n.Format, n.Args...) }

// Notes are what an operation has to add to its success.
type Notes []Note

// NotesOf makes notes of sentences that are worded already.
func NotesOf(sentences ...string) (notes Notes) {
	for _, sentence := range sentences {
		notes.add("%s", sentence)
	}
	return notes
}

// Strings returns the sentences in English, without their remedies.
func (n Notes) Strings() (sentences []string) {
	for _, note := range n {
		sentences = append(sentences, note.String())
	}
	return sentences
}

// add takes the remedy from an error among args, if there is one.
func (n *Notes) add(format string, args ...any) {
	var suggested remedy.Remedy
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			suggested = remedy.Of(err)
		}
	}
	n.advise(suggested, format, args...)
}

func (n *Notes) advise(r remedy.Remedy, format string, args ...any) {
	*n = append(*n, Note{Format: format, Args: args, Remedy: r})
}
