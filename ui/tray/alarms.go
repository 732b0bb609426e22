package tray

import "patchbay/app"

// alarms remembers which problems the user has been told of. One that ends and
// comes back is told again.
type alarms map[app.Problem]bool

// fresh returns the problems that were not there last time.
func (a *alarms) fresh(problems []app.Problem) (news []app.Problem) {
	present := alarms{}
	for _, problem := range problems {
		// The text may hold a request id or a time, and so differ each time.
		same := app.Problem{Kind: problem.Kind, Gateway: problem.Gateway}
		if !(*a)[same] && !present[same] {
			news = append(news, problem)
		}
		present[same] = true
	}
	*a = present
	return news
}

func headline(problem app.Problem) string {
	switch problem.Kind {
	case app.ListenProblem:
		return "Patchbay cannot use its port"
	case app.SettingsProblem:
		return "The settings file has an error"
	case app.KeyProblem:
		return "The key for " + problem.Gateway + " does not work"
	case app.QuotaProblem:
		return "No quota is left at " + problem.Gateway
	case app.CodexProblem:
		return "Codex's configuration needs attention"
	}
	return "Patchbay cannot save its data"
}
