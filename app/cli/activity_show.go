package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"patchbay/app/activity"
	"patchbay/app/capture"
	"patchbay/app/usage"
	"patchbay/proxy/record"
)

// shownRequest is a request with the bodies that were captured for it.
type shownRequest struct {
	listedRequest
	Captures []capture.Body `json:"captures"`
}

func activityShowCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "show ID", Short: "Show one request: what was sent where, and what came of it", Args: takes(1, 1),
		Long:    "Show one request. ID is from `patchbay activity`, or last. Bodies are there only for\nrequests that ran after `patchbay set capture on`.",
		Example: "  patchbay activity show last\n  patchbay activity show 42 --bodies | less\n  patchbay activity show 42 --curl",
	}
	asJSON := jsonFlag(cmd)
	withBodies := cmd.Flags().Bool("bodies", false, "also print the captured bodies")
	asCurl := cmd.Flags().Bool("curl", false, "print a curl command that repeats the last attempt, with a variable for the key")
	cmd.MarkFlagsMutuallyExclusive("json", "bodies", "curl")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := findRequest(e.app.Client.Live(cmd.Context()).Requests, args[0])
		if err != nil {
			return err
		}
		bodies := capture.Of(e.home.CaptureFolder(), r)
		switch {
		case *asJSON:
			return printJSON(cmd, shownRequest{listRequest(r), bodies})
		case (*asCurl || *withBodies) && bodies == nil:
			return fmt.Errorf("no body of request %d is captured; run `patchbay set capture on`, and repeat the request", r.ID)
		case *asCurl:
			command, err := capture.Curl(e.app.Store.State(), r, bodies)
			sayLines(cmd, command)
			return err
		}
		if err := printTable(cmd, requestRows(r, bodies)); err != nil || !*withBodies {
			return err
		}
		return printBodies(cmd, bodies)
	}
	return cmd
}

func findRequest(requests []record.Record, typed string) (record.Record, error) {
	typed = strings.TrimPrefix(strings.TrimSpace(typed), "#")
	if strings.EqualFold(typed, "last") && len(requests) > 0 {
		return requests[len(requests)-1], nil
	}
	id, _ := strconv.ParseUint(typed, 10, 64) // No request has the id 0.
	if i := slices.IndexFunc(requests, func(r record.Record) bool { return r.ID == id }); i >= 0 {
		return requests[i], nil
	}
	return record.Record{}, fmt.Errorf("there is no request %q among the latest %d; `patchbay activity` lists them", typed, activity.Kept)
}

// factRows is a table of labelled facts that leaves out the empty ones.
type factRows [][]string

func (rows *factRows) add(label, value string) {
	if value != "" {
		*rows = append(*rows, []string{label, value})
	}
}

func requestRows(r record.Record, bodies []capture.Body) (rows factRows) {
	rows.add("Request", fmt.Sprintf("%d, at %s", r.ID, r.Start.Local().Format(time.DateTime)))
	rows.add("State", stateText(r.State, r.Fault))
	rows.add("Error", r.Error)
	rows.add("Project", r.Project)
	rows.add("Thread", r.Thread)
	rows.add("Role", string(r.Kind))
	rows.add("Asked for", r.Requested)
	rows.add("Model", activity.Model(r))
	rows.add("In place of", r.FallbackFor)
	rows.add("Timing", timingText(r.FirstToken, r.Duration))
	rows.add("Tokens", tokensText(r.Usage))
	rows.add("Cost", costText(r.Attempts))
	rows.add("Cache miss", cacheMissText(r.CacheMiss))
	for i, a := range r.Attempts {
		rows.add(fmt.Sprint("Attempt ", i+1), fmt.Sprintf("%s/%s (%s), %s", a.Gateway, a.Model, a.Wire, stateText(a.State, a.Fault)))
		rows.add("  URL", a.URL)
		rows.add("  Status", httpStatusText(a.Status))
		rows.add("  Request id", a.RequestID)
		rows.add("  Timing", "at "+a.Start.Local().Format("15:04:05.000")+", "+timingText(a.FirstToken, a.Duration))
		rows.add("  Tokens", tokensText(a.Usage))
		rows.add("  Cost", costText(r.Attempts[i:i+1]))
		rows.add("  Error", a.Error)
	}
	for _, note := range r.Notes {
		rows.add(noteLabel(note), note.Text)
	}
	for _, body := range bodies {
		rows.add("Captured", body.Path)
	}
	return rows
}

func cacheMissText(miss *record.CacheMiss) string {
	if miss == nil {
		return ""
	}
	place := fmt.Sprintf("%d (there were %d)", miss.Index, miss.Count)
	switch miss.Part {
	case record.ModelChanged:
		return "the thread's last request went to " + miss.Name
	case record.ToolsChanged:
		return strings.TrimSuffix("the prompt first differed at tool "+place+", "+miss.Name, ", ")
	case record.InstructionsChanged:
		return "the prompt first differed in the instructions, at part " + place
	case record.HistoryChanged:
		return "the prompt first differed in the history, at item " + place
	case record.EffortChanged:
		return "the reasoning effort changed"
	}
	return fmt.Sprintf("the prompt began as it did %s before, so the cache had expired or the gateway has none", miss.Idle.Round(time.Second))
}

func noteLabel(note record.Note) string {
	labels := map[record.NoteKind]string{record.Repair: "Repair", record.Retry: "Retry", record.Upstream: "Gateway error"}
	return cmp.Or(labels[note.Kind], "Note")
}

func stateText(state record.State, fault record.Fault) string {
	if fault == "" {
		return string(state)
	}
	return fmt.Sprintf("%s (%s)", state, strings.ReplaceAll(string(fault), "_", " "))
}

func httpStatusText(status int) string {
	if status == 0 {
		return "no reply"
	}
	return fmt.Sprintf("HTTP %d", status)
}

func timingText(firstToken, total time.Duration) string {
	var parts []string
	if firstToken > 0 {
		parts = append(parts, "first token after "+secondsText(firstToken))
	}
	if total > 0 {
		parts = append(parts, secondsText(total)+" in all")
	}
	return strings.Join(parts, ", ")
}

func tokensText(u *record.Usage) string {
	if u == nil {
		return ""
	}
	input, output := humanize.Comma(u.Input)+" in", humanize.Comma(u.Output)+" out"
	if u.Estimated {
		return input + ", " + output + " (estimated)"
	}
	if !u.CacheUnknown {
		input += " (" + humanize.Comma(u.Cached) + " cached)"
	}
	if !u.ReasoningUnknown {
		output += " (" + humanize.Comma(u.Reasoning) + " reasoning)"
	}
	return input + ", " + output
}

// costText has the marks of `patchbay usage`, and is empty if no tokens were used.
func costText(attempts []record.Attempt) string {
	totals := usage.Sum(record.Record{Attempts: attempts})
	if totals.Metered == 0 {
		return ""
	}
	return totals.CostText()
}

func printBodies(cmd *cobra.Command, bodies []capture.Body) error {
	for _, body := range bodies {
		text, err := body.Text()
		if err != nil {
			return err
		}
		sayLines(cmd, "\n== "+body.Part+"\n"+text)
	}
	return nil
}
