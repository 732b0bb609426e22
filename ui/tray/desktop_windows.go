package tray

import (
	"context"
	"errors"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

const iconSuffix = ".ico"

// desktop is the session that shows the icon. Windows always has a tray.
type desktop struct{}

func openDesktop(view) desktop { return desktop{} }
func (desktop) alive() bool    { return true }
func (desktop) hasTray() bool  { return true }

// notifyIconData is NOTIFYICONDATAW.
type notifyIconData struct {
	size                uint32
	window              windows.HWND
	id, flags, callback uint32
	icon                windows.Handle
	tip                 [128]uint16
	state, stateMask    uint32
	info                [256]uint16
	version             uint32
	title               [64]uint16
	infoFlags           uint32
	guid                windows.GUID
	balloonIcon         windows.Handle
}

// How systray names its hidden window and its icon.
const (
	systrayClass  = "SystrayClass"
	systrayIconID = 100
)

// notify shows a balloon on the tray icon, which Windows turns into a toast.
func (desktop) notify(_ context.Context, title, body string) error {
	const nimModify, nifInfo, niifWarning = 1, 0x10, 2
	data := notifyIconData{window: ownWindow(), id: systrayIconID, flags: nifInfo, infoFlags: niifWarning}
	data.size = uint32(unsafe.Sizeof(data))
	copy(data.title[:len(data.title)-1], utf16.Encode([]rune(title)))
	copy(data.info[:len(data.info)-1], utf16.Encode([]rune(body)))
	shown, _, _ := windows.NewLazySystemDLL("shell32.dll").NewProc("Shell_NotifyIconW").Call(nimModify, uintptr(unsafe.Pointer(&data)))
	if shown == 0 {
		return errors.New("the shell refused the notification")
	}
	return nil
}

// ownWindow finds this process's among all windows of systray's class.
func ownWindow() windows.HWND {
	findNext := windows.NewLazySystemDLL("user32.dll").NewProc("FindWindowExW")
	class := windows.StringToUTF16Ptr(systrayClass)
	for window := uintptr(0); ; {
		if window, _, _ = findNext.Call(0, window, uintptr(unsafe.Pointer(class)), 0); window == 0 {
			return 0
		}
		var process uint32
		if _, err := windows.GetWindowThreadProcessId(windows.HWND(window), &process); err == nil && process == windows.GetCurrentProcessId() {
			return windows.HWND(window)
		}
	}
}
