// Package words holds what the tray and the window both say, so that they say it alike.
package words

import (
	"path/filepath"

	"patchbay/proxy/record"
	"patchbay/ui/i18n"
)

// Fault names why a request failed, in a word or two.
func Fault(fault record.Fault) string {
	switch fault {
	case record.BadKey:
		return i18n.T("Key problem")
	case record.Certificate:
		return i18n.T("Certificate")
	case record.Quota:
		return i18n.T("Out of quota")
	case record.RateLimit:
		return i18n.T("Rate limited")
	case record.Outage:
		return i18n.T("Unreachable")
	case record.Overflow:
		return i18n.T("Too long")
	case record.Refused:
		return i18n.T("Refused")
	}
	return i18n.T("Failed")
}

// Project names a project by its folder, or is empty if there is none.
func Project(folder string) string {
	if folder == "" {
		return ""
	}
	return filepath.Base(folder)
}

// Wait says what requests are waiting for.
func Wait(w record.Wait) string {
	return i18n.T("Waiting for %s (%s), next try at %s", w.Gateway, Fault(w.Fault), w.Until.Local().Format("15:04:05"))
}
