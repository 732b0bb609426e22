//go:build ruleguard

// Package lint holds the project's own rules for golangci-lint.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

// unrelatedOpening finds an if or a switch that opens with an assignment whose
// variables its condition does not use. The check initClause finds openings that
// are no assignment at all. A pattern cannot range over a list of variables, so
// there is one for each length.
func unrelatedOpening(m dsl.Matcher) {
	const advice = "the condition does not use this assignment; give the assignment a line of its own"
	m.Match(
		`if $a := $*_; $cond { $*_ }`,
		`if $a := $*_; $cond { $*_ } else { $*_ }`,
		`if $a := $*_; $cond { $*_ } else if $*_ { $*_ }`,
		`if $a := $*_; $cond { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $a := $*_; $cond { $*_ }`,
		`if $a = $*_; $cond { $*_ }`,
		`if $a = $*_; $cond { $*_ } else { $*_ }`,
		`if $a = $*_; $cond { $*_ } else if $*_ { $*_ }`,
		`if $a = $*_; $cond { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $a = $*_; $cond { $*_ }`,
		`if $a += $_; $cond { $*_ }`,
		`if $a -= $_; $cond { $*_ }`,
	).Where(!m["cond"].Contains(`$a`)).Report(advice)
	m.Match(
		`if $a, $b := $*_; $cond { $*_ }`,
		`if $a, $b := $*_; $cond { $*_ } else { $*_ }`,
		`if $a, $b := $*_; $cond { $*_ } else if $*_ { $*_ }`,
		`if $a, $b := $*_; $cond { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $a, $b := $*_; $cond { $*_ }`,
		`if $a, $b = $*_; $cond { $*_ }`,
		`if $a, $b = $*_; $cond { $*_ } else { $*_ }`,
		`if $a, $b = $*_; $cond { $*_ } else if $*_ { $*_ }`,
		`if $a, $b = $*_; $cond { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $a, $b = $*_; $cond { $*_ }`,
	).Where(!m["cond"].Contains(`$a`) && !m["cond"].Contains(`$b`)).Report(advice)
	m.Match(
		`if $a, $b, $c := $*_; $cond { $*_ }`,
		`if $a, $b, $c := $*_; $cond { $*_ } else { $*_ }`,
		`if $a, $b, $c := $*_; $cond { $*_ } else if $*_ { $*_ }`,
		`if $a, $b, $c := $*_; $cond { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $a, $b, $c := $*_; $cond { $*_ }`,
		`if $a, $b, $c = $*_; $cond { $*_ }`,
		`if $a, $b, $c = $*_; $cond { $*_ } else { $*_ }`,
		`if $a, $b, $c = $*_; $cond { $*_ } else if $*_ { $*_ }`,
		`if $a, $b, $c = $*_; $cond { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $a, $b, $c = $*_; $cond { $*_ }`,
	).Where(!m["cond"].Contains(`$a`) && !m["cond"].Contains(`$b`) && !m["cond"].Contains(`$c`)).Report(advice)
}
