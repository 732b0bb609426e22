//go:build !darwin

package tray

// onReopen has nothing to do where a second launch is a second process.
func onReopen(func()) {}
