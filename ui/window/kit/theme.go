// Package kit holds the window's look: the theme, layouts, and Fyne's widgets as the
// pages use them. It knows nothing about gateways or Codex. Use it on the UI thread only.
package kit

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Tone is a colour of the palette. As a color.Color it follows the current theme.
type Tone uint8

// The palette.
const (
	Ink Tone = iota
	Muted
	Faint
	Clear
	Page
	Sidebar
	Surface
	Sunken
	Raised
	Line
	Outline
	InputEdge
	Hover
	Scrim
	Accent
	AccentSoft
	AccentPale
	OnAccent
	Good
	GoodSoft
	Warn
	WarnSoft
	Bad
	BadSoft
	Teal
)

// palette holds 0xRRGGBBAA for the light and the dark theme.
var palette = [...][2]uint32{
	Ink:        {0x1B1B24FF, 0xECECF2FF},
	Muted:      {0x60606EFF, 0xA0A0AEFF},
	Faint:      {0x82828FFF, 0x858593FF},
	Clear:      {0, 0},
	Page:       {0xF8F8FAFF, 0x18181DFF},
	Sidebar:    {0xEFEFF4FF, 0x111115FF},
	Surface:    {0xFFFFFFFF, 0x212128FF},
	Sunken:     {0xF0F0F4FF, 0x2B2B34FF},
	Raised:     {0xFFFFFFFF, 0x41414DFF},
	Line:       {0xE4E4EAFF, 0x2F2F39FF},
	Outline:    {0xCFCFD9FF, 0x43434FFF},
	InputEdge:  {0xACACBAFF, 0x5E5E6CFF},
	Hover:      {0x1B1B400F, 0xFFFFFF12},
	Scrim:      {0x14141E38, 0x00000080},
	Accent:     {0x5148E5FF, 0xA29DFFFF},
	AccentSoft: {0xE5E3FCFF, 0x2B2952FF},
	AccentPale: {0xBEBAF7FF, 0x403C86FF},
	OnAccent:   {0xFFFFFFFF, 0x15142BFF},
	Good:       {0x157A3CFF, 0x52D189FF},
	GoodSoft:   {0xE1F5E8FF, 0x193326FF},
	Warn:       {0x9A5806FF, 0xF5BB4BFF},
	WarnSoft:   {0xFDF1D6FF, 0x392E17FF},
	Bad:        {0xC22828FF, 0xFF8A85FF},
	BadSoft:    {0xFDE9E9FF, 0x3F2023FF},
	Teal:       {0x14B0A0FF, 0x2DC7B5FF},
}

// RGBA implements color.Color.
func (t Tone) RGBA() (r, g, b, a uint32) { return theme.Color(fyne.ThemeColorName(rune(t))).RGBA() }

// importance is what gives a Fyne Label this tone.
func (t Tone) importance() widget.Importance {
	switch t {
	case Muted, Faint:
		return widget.LowImportance
	case Accent:
		return widget.HighImportance
	case Good:
		return widget.SuccessImportance
	case Warn:
		return widget.WarningImportance
	case Bad:
		return widget.DangerImportance
	}
	return widget.MediumImportance
}

// soft is the background that goes with text of this tone.
func (t Tone) soft() Tone {
	switch t {
	case Good, Warn, Bad, Accent:
		return t + 1
	}
	return Sunken
}

// Theme is Patchbay's Fyne theme. The zero value follows the system.
type Theme struct {
	// Appearance is "light" or "dark" to override the system.
	Appearance string
}

// Color implements fyne.Theme.
func (t Theme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	tone, ok := toneFor(name)
	if !ok {
		return theme.DefaultTheme().Color(name, variant)
	}
	c := palette[tone][0]
	if t.Appearance == "dark" || t.Appearance != "light" && variant == theme.VariantDark {
		c = palette[tone][1]
	}
	return color.NRGBA{R: uint8(c >> 24), G: uint8(c >> 16), B: uint8(c >> 8), A: uint8(c)}
}

func toneFor(name fyne.ThemeColorName) (Tone, bool) {
	if len(name) == 1 {
		return Tone(name[0]), true
	}
	switch name {
	case theme.ColorNameBackground:
		return Page, true
	case theme.ColorNameForeground:
		return Ink, true
	case theme.ColorNamePrimary, theme.ColorNameHyperlink:
		return Accent, true
	case theme.ColorNameForegroundOnPrimary, theme.ColorNameForegroundOnError:
		return OnAccent, true
	case theme.ColorNameSuccess:
		return Good, true
	case theme.ColorNameWarning:
		return Warn, true
	case theme.ColorNameError:
		return Bad, true
	case theme.ColorNameDisabled: // Labels of low importance have this colour too.
		return Muted, true
	case theme.ColorNameDisabledButton:
		return Sunken, true
	case theme.ColorNameMenuBackground:
		return Raised, true
	case theme.ColorNameInputBackground, theme.ColorNameOverlayBackground:
		return Surface, true
	case theme.ColorNameInputBorder:
		return InputEdge, true
	case theme.ColorNameScrollBar:
		return Outline, true
	case theme.ColorNamePlaceHolder:
		return Faint, true
	case theme.ColorNameSeparator:
		return Line, true
	case theme.ColorNameHover, theme.ColorNamePressed:
		return Hover, true
	case theme.ColorNameFocus:
		return AccentSoft, true
	case theme.ColorNameSelection:
		return AccentPale, true
	case theme.ColorNameScrollBarBackground, theme.ColorNameButton:
		return Clear, true
	case theme.ColorNameShadow:
		return Scrim, true
	}
	return 0, false
}

// Size implements fyne.Theme. Names that are new in Fyne 2.8 are spelled out, so that 2.7 still builds.
func (Theme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return 13
	case theme.SizeNameCaptionText:
		return 12
	case theme.SizeNameSubHeadingText:
		return 16
	case theme.SizeNameHeadingText:
		return 21
	case theme.SizeNamePadding:
		return 6
	case "popupRadius":
		return cardRadius
	case "modalBlurRadius": // A blur is slow where there is no graphics card.
		return 0
	case theme.SizeNameInlineIcon:
		return iconSize
	case theme.SizeNameInputRadius, theme.SizeNameSelectionRadius, "buttonRadius", "menuRadius":
		return controlRadius
	case theme.SizeNameScrollBar:
		return 10
	case theme.SizeNameScrollBarSmall:
		return 4
	}
	return theme.DefaultTheme().Size(name)
}

// Font implements fyne.Theme.
func (Theme) Font(style fyne.TextStyle) fyne.Resource { return theme.DefaultTheme().Font(style) }

// Icon implements fyne.Theme. Fyne's check boxes leave a margin that makes them hard to see at this size.
func (Theme) Icon(name fyne.ThemeIconName) fyne.Resource {
	const (
		box  = "M5 0H19C22 0 24 2 24 5V19C24 22 22 24 19 24H5C2 24 0 22 0 19V5C0 2 2 0 5 0Z"
		hole = "M5 2C3 2 2 3 2 5V19C2 21 3 22 5 22H19C21 22 22 21 22 19V5C22 3 21 2 19 2Z"
		tick = "M4.5 12.5L10 18L19.5 8L17.5 6L10 14L6.5 10.5Z"
	)
	outline, redrawn := map[fyne.ThemeIconName]string{
		theme.IconNameCheckButton: box + hole, theme.IconNameCheckButtonFill: box, theme.IconNameCheckButtonChecked: box + tick,
	}[name]
	if !redrawn {
		return theme.DefaultTheme().Icon(name)
	}
	return fyne.NewStaticResource("kit-"+string(name)+".svg", []byte(`<svg width="24" height="24" viewBox="0 0 24 24"><path d="`+outline+`"/></svg>`))
}

const (
	iconSize      = 16
	controlHeight = 34
	controlRadius = 7
	cardRadius    = 10
)
