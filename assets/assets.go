// Package assets holds Patchbay's icons. After editing icon.svg or generate.go,
// run `go generate ./assets`.
package assets

import "embed"

//go:generate go run generate.go

// Icon is the app icon as a PNG.
//
//go:embed icon.png
var Icon []byte

// Tray holds tray/STATE.png, tray/STATE.ico and tray/STATE-template.png for the
// states ready, working and attention.
//
//go:embed tray
var Tray embed.FS
