package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/text/width"

	"patchbay/app/activity"
	"patchbay/app/editor"
	"patchbay/app/store"
)

// plain keeps text from a gateway on one line, and from driving the terminal.
func plain(text string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text), " ")
}

// say prints a line of a command's result.
func say(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.OutOrStdout(), plain(fmt.Sprintf(format, args...)))
}

// sayLines prints a result of any length.
func sayLines(cmd *cobra.Command, text string) {
	out := bufio.NewWriter(cmd.OutOrStdout())
	defer out.Flush()
	for line := range strings.Lines(text) {
		fmt.Fprintln(out, plain(line))
	}
}

// remark prints lines that are not the result, so that they stay out of a pipe.
func remark(cmd *cobra.Command, notes ...string) {
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), plain(note))
	}
}

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

func printJSON(cmd *cobra.Command, value any) error {
	encoder := jsontext.NewEncoder(cmd.OutOrStdout(), jsontext.WithIndent("  "), activity.JSON())
	return json.MarshalEncode(encoder, value, activity.JSON())
}

// displayWidth counts the cells that a terminal gives to text: two for a Chinese
// character, and none for an accent that joins the letter before it.
func displayWidth(text string) (cells int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		case !unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
			cells++
		}
	}
	return cells
}

// printTable aligns rows in columns.
func printTable(cmd *cobra.Command, rows [][]string) error {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = plain(cell)
			widths[i] = max(widths[i], displayWidth(row[i]))
		}
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	for _, row := range rows {
		for i := range len(row) - 1 {
			row[i] += strings.Repeat(" ", widths[i]-displayWidth(row[i]))
		}
		fmt.Fprintln(out, strings.Join(row, "  "))
	}
	return out.Flush()
}

// printList prints items as JSON or as a table, or says why there are none.
func printList[T any](cmd *cobra.Command, asJSON bool, items []T, none string, heading []string, row func(T) []string) error {
	if asJSON {
		return printJSON(cmd, items)
	}
	if len(items) == 0 {
		remark(cmd, none)
		return nil
	}
	rows := [][]string{heading}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return printTable(cmd, rows)
}

// showing runs a listing on the last good settings, and fails afterwards if the files are invalid.
func (e *env) showing(list func(*cobra.Command, []string, *store.State) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		state := e.app.Store.State()
		return cmp.Or(state.SettingsErr, state.DataErr, list(cmd, args, state))
	}
}

func marker(active bool) string {
	if active {
		return "* "
	}
	return "  "
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return text
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// done reports an operation's outcome.
func done(cmd *cobra.Command, notes editor.Notes, err error, format string, args ...any) error {
	if err == nil {
		say(cmd, format, args...)
		remarkNotes(cmd, notes)
	}
	return err
}
