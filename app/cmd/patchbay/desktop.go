//go:build cgo

package main

import (
	"patchbay/app/cli"
	"patchbay/ui/tray"
	"patchbay/ui/window"
)

func desktop() cli.Desktop { return cli.Desktop{Tray: tray.Run, Window: window.Run} }
