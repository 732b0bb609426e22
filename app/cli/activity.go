package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"patchbay/app/activity"
	"patchbay/app/health"
	"patchbay/app/usage"
	"patchbay/proxy/record"
)

// activityRow has fixed columns, because --follow cannot see the rows to come.
const activityRow = "%5v  %-8s  %-10s  %-10s  %6s  %6s  %6s  %5s  %5s  %s"

// listedRequest is a record with the figures that follow from it. Nil is unknown.
type listedRequest struct {
	record.Record
	Speed      *float64 `json:"tokens_per_second"`
	CacheShare *float64 `json:"cache_share"`
}

func listRequest(r record.Record) listedRequest {
	return listedRequest{r, ifKnown(activity.Speed(r)), ifKnown(activity.CacheShare(r))}
}

func ifKnown(figure float64, known bool) *float64 {
	if !known {
		return nil
	}
	return &figure
}

func activityCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use: "activity", Short: "List the latest requests, with each repair, retry and error", Args: takes(0, 0),
		Long: fmt.Sprintf("List the latest requests, oldest first. Patchbay remembers up to %d, and no prompts.", activity.Kept),
	}
	cmd.AddCommand(activityShowCommand(e))
	asJSON := jsonFlag(cmd)
	follow := cmd.Flags().BoolP("follow", "f", false, "go on printing requests as they end; with --json, one on each line")
	last := cmd.Flags().UintP("last", "n", 0, "how many to list (default 20, or all with --json)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *last == 0 && !*asJSON {
			*last = 20
		}
		if *follow {
			remark(cmd, "Following requests; Ctrl-C stops.")
			printer := activityFollower{cmd: cmd, asJSON: *asJSON, last: *last}
			return e.app.Client.Follow(cmd.Context(), printer.update)
		}
		live := e.app.Client.Live(cmd.Context())
		if !live.Status.Running {
			remark(cmd, "The proxy is not running.")
		} else if len(live.Requests) == 0 && !*asJSON {
			remark(cmd, "No requests yet.")
		}
		if *asJSON {
			return printJSON(cmd, each(latest(live.Requests, *last), listRequest))
		}
		for i, r := range latest(live.Requests, *last) {
			printRequest(cmd, r, i == 0)
		}
		return nil
	}
	return cmd
}

// latest returns the last count requests, or with a count of zero all.
func latest(all []record.Record, count uint) []record.Record {
	if count == 0 || count > uint(len(all)) {
		return all
	}
	return all[len(all)-int(count):]
}

// activityFollower prints each request once, when it has ended.
type activityFollower struct {
	cmd    *cobra.Command
	asJSON bool
	last   uint // how many earlier requests to begin with

	ended      map[uint64]bool // by id; nil before the first update
	hasHeading bool
}

func (f *activityFollower) update(live health.Live) {
	candidates := live.Requests
	if f.ended == nil {
		candidates = latest(candidates, f.last)
	}
	for _, r := range candidates {
		if r.State != record.Running && !f.ended[r.ID] {
			f.print(r)
		}
	}
	f.ended = map[uint64]bool{}
	for _, r := range live.Requests {
		f.ended[r.ID] = r.State != record.Running
	}
}

func (f *activityFollower) print(r record.Record) {
	if f.asJSON {
		_ = json.MarshalEncode(jsontext.NewEncoder(f.cmd.OutOrStdout(), activity.JSON()), listRequest(r), activity.JSON()) // A closed pipe ends the process.
		return
	}
	printRequest(f.cmd, r, !f.hasHeading)
	f.hasHeading = true
}

func printRequest(cmd *cobra.Command, r record.Record, withHeading bool) {
	if withHeading {
		say(cmd, activityRow, "ID", "TIME", "KIND", "STATE", "FIRST", "IN", "OUT", "TOK/S", "CACHE", "MODEL")
	}
	in, out, cache := absent, absent, absent
	if r.Usage != nil {
		totals := usage.Sum(r)
		in, out = totals.CountText(r.Usage.Input), totals.CountText(r.Usage.Output)
	}
	if share, known := activity.CacheShare(r); known {
		cache = fmt.Sprintf("%.0f%%", 100*share)
	}
	say(cmd, activityRow, r.ID, r.Start.Local().Format(time.TimeOnly), r.Kind, r.State, secondsText(r.FirstToken), in, out, speedText(activity.Speed(r)), cache, activity.Model(r))
	const indent = "       "
	if r.FallbackFor != "" {
		say(cmd, indent+"fallback for %s", r.FallbackFor)
	}
	for _, note := range r.Notes {
		if !activity.Routine(note) {
			say(cmd, indent+"%s: %s", strings.ReplaceAll(string(note.Kind), "_", " "), note.Text)
		}
	}
	if r.Error != "" {
		say(cmd, indent+"error: %s", r.Error)
	}
}
