package words

import (
	"slices"
	"strings"
	"time"

	"patchbay/app/activity"
	"patchbay/proxy/catalog"
	"patchbay/ui/i18n"
)

// RecentThreadAge is how long a quiet thread still counts as one that the user has open.
const RecentThreadAge = time.Hour

// OtherModel is a model other than the active one that serves recent threads of one project.
type OtherModel struct {
	Model   string
	Project string // empty if Codex named none
	Reason  string
	Threads int
}

// OtherModels finds the threads whose code does not go to the active model.
func OtherModels(threads []activity.Thread, active string, now time.Time) (others []OtherModel) {
	for _, thread := range threads {
		found := OtherModel{Model: thread.Model, Project: Project(thread.Project), Reason: reasonForModel(thread, active), Threads: 1}
		if found.Model == active || found.Reason == "" || now.Sub(thread.At) > RecentThreadAge {
			continue
		}
		i := slices.IndexFunc(others, func(o OtherModel) bool {
			return o.Model == found.Model && o.Project == found.Project && o.Reason == found.Reason
		})
		if i >= 0 {
			others[i].Threads++
		} else {
			others = append(others, found)
		}
	}
	// The order is fixed, so that a request moves no row.
	slices.SortFunc(others, func(a, b OtherModel) int { return strings.Compare(a.Key(), b.Key()) })
	return others
}

// reasonForModel is empty for a thread that follows the active model, even if
// its latest request went to the model that was active then.
func reasonForModel(r activity.Thread, active string) string {
	pinned := r.Requested != catalog.ActiveSlug && (r.Requested == r.Model || r.Requested == r.FallbackFor || catalog.IsCodexModel(r.Requested))
	switch {
	case r.FallbackFor != "" && (pinned || r.ByProject || r.FallbackFor == active):
		return i18n.T("fallback for %s", r.FallbackFor)
	case r.ByProject:
		return i18n.T("by the project's rule")
	case pinned:
		return i18n.T("pinned in Codex")
	}
	return ""
}

// Key tells one from another, however many threads it has.
func (o OtherModel) Key() string { return o.Model + " " + o.Project + " " + o.Reason }

// Detail says whose threads the model serves, and why.
func (o OtherModel) Detail() string {
	if o.Project == "" {
		return i18n.Count(o.Threads, "%s thread, %s", "%s threads, %s", o.Reason)
	}
	return i18n.Count(o.Threads, "%s thread in %s, %s", "%s threads in %s, %s", o.Project, o.Reason)
}
