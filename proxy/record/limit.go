package record

import "time"

// Limit is how much of a ChatGPT plan's allowance for one period is used, as the plan last reported it.
type Limit struct {
	UsedPercent float64   `json:"used_percent"`
	Minutes     int       `json:"window_minutes,omitzero"` // the period's length
	ResetsAt    time.Time `json:"resets_at,omitzero"`
}
