package tray

/*
#cgo LDFLAGS: -framework Cocoa
void patchbayWatchReopen(void);
*/
import "C"

var reopened func()

// onReopen calls open when the user opens the app while it runs. macOS then
// starts no second process, but sends this one an event. Call it once, after launch.
func onReopen(open func()) {
	reopened = open
	C.patchbayWatchReopen()
}

//export patchbayReopened
func patchbayReopened() { reopened() }
