package nudge

import (
	"regexp"
	"strings"
)

// anyOf returns a pattern for the words in a list. An underscore stands for a space.
func anyOf(list string) string {
	return `(?:` + strings.ReplaceAll(strings.Join(strings.Fields(list), "|"), "_", " ") + `)`
}

// There is no end to the verbs for work, so "I'll" may be followed by any verb but these.
const (
	englishSpeech = `know say tell explain summari[sz]e sum recap clarify stress note mention point_out emphasi[sz]e flag admit confess concede
		grant warn remind repeat reiterate rephrase answer suggest recommend propose argue agree disagree apologi[sz]e thank ask talk discuss
		spare guess assume trust bet hope put_it_(?:another|this|simply|differently) show_you give_you walk_you conclude
		break_(?:it|that|this)_down add_(?:that[,:]|that_(?:the|this|it|i)|one_(?:caveat|note)) call_it be have not never always probably gladly happily`
	englishInaction = `leave skip stop pause hold defer refrain avoid stick stay stand remain keep remember bear treat follow respect honou?r
		let wait_(?:for|until|to) await pick_(?:this|it)_up revisit need_(?:a|an|the|your|you|more|some|access) do_my get_back circle take_(?:that_as|your_word|a_break) ship`
)

// englishWork has the verbs that can announce a step with no subject, as in "Running the tests now".
const englishWork = `add adjust apply build bump check clean commit compile configure convert copy correct create debug define delete deploy dig do
	download drop edit examine execute explore extract fetch find finish fix format generate get implement import inspect install investigate launch
	load look make merge migrate modify move open patch pull push put read refactor register remove rename replace resolve restore revert review run
	save scan search set split start swap switch test trace try update upgrade verify wire work wrap write`

func english() language {
	const (
		clause  = `(?:^|[,;:—–…-] ?|\b(?:so|and|but|now|next|then|first|ok|okay) )`
		adverbs = `(?:(?:now|next|then|first|also|just|still|\w+ly|go ahead and) )*`
		opening = `^(?:(?:ok|okay|alright|good|great|and|so|now|next|first|finally)[, —-]+)*`
		intends = `(?:let me|let's|let us|i'll|i will|i(?:'m| am) ` + adverbs + `(?:going|about) to|i ` + adverbs + `(?:need to|have to|want to|should|must))`
	)
	work := `(?:re-?)?` + anyOf(englishWork) + `\b`
	working := `(?:re-?)?` + anyOf(strings.ReplaceAll(strings.Join(strings.Fields(englishWork), " ")+" ", "e ", " ")) + `[bgnpt]?ing\b`
	return language{
		announcements: patterns(
			clause+intends+` \w`,
			clause+`(?:we'll|we will|we're going to|time to) `+adverbs+work,
			clause+`i(?:'m| am) `+adverbs+working,
			`\b(?:now|next)\b.*\b(?:i can|we need to) `+adverbs+work,
		),
		notASteps: patterns(
			`\b`+intends+` `+adverbs+anyOf(englishSpeech+" "+englishInaction)+`\b`,
			// The step is for another day, or waits for something.
			`^(?:if|once|when|after|as soon as|should|unless|otherwise)\b`,
			`\b(?:i'll|i will)\b.*\b(?:once|as soon as|whenever|until|(?:before|after|for|on) every|(?:every|each) time|if (?:needed|necessary|asked))\b`,
			`\b(?:from now on|going forward|in (?:the )?future|next time|later|tomorrow|some point|eventually|follow-up|(?:separate|next|another) (?:pr|session|turn))\b`,
			`\blet's see how\b|\bwith you\b`,
		),
		fragments: patterns(
			opening+working+`.*(?:[:…]|\b(?:now|next|first|again|accordingly|instead)[.!]?)$`,
			opening+`\w+ing (?:it|them|that|those|these|this)(?: now)?[.:]$`,
			opening+`\w+ing .* now[.:]$`,
			`^(?:now|next),? `+working,
			opening+`(?:moving (?:on|to)|continuing|proceeding|starting with|on to|onto|next up)\b`,
			`^(?:and )?(?:now|next),? .*:$`,
			`^(?:next:|now to `+work+`)`,
			opening+`(?:the |my )?next step(?: is to|:) `+work,
		),
		statement: regexp.MustCompile(`.\b` + anyOf(`you your was were are has had would will could should can works fails takes gives shows prints returns
			passes succeeds helps makes`) + `\b|\bis (?:[^t]|t[^o])|\w\wed (?:the|a|it|no|nothing)\b`),
		handOvers: patterns(
			// Offers and requests
			`\b(?:let me know|(?:tell|give|send|show|point|ping|ask) me|want me to|like me to|please|feel free|happy to|say the word|up to you|need you to)\b`,
			`(?:^|[.!,:] |\n)(?:just )?(?:paste|share|send|provide|confirm|reply|pick|choose|approve)\b|(?:^|[.!] |\n)`+`(?:drop|put|add|run|set) [^.]* and i'll\b`,
			// Questions
			`\b(?:(?:would|do|could|can|will) you|(?:should|shall|may) i)\b|\b(?:which|you|your|prefer)\b[^.!\n]*\?`,
			// Waiting
			`\b(?:if|once|when|after|until|unless|whenever|before|as soon as) you\b|\b(?:once|if|when|after) (?:approved|confirmed|needed|wanted|desired)\b`,
			`\byour (?:call|approval|confirmation|permission|go-ahead|sign-off|decision|answer|reply|input|review|ok)\b|\b(?:hold off|(?:stop|stopping|pause|pausing) here)\b`,
			// Refusals
			`\b(?:can't|cannot|won't|unable to|not able to) (?:help|assist|do that|do this|comply|provide|continue|proceed)\b|\b(?:was|were|been) (?:denied|declined)\b`,
		),
		reports: regexp.MustCompile(`(?m)^(?:#+ *)?(?:summary|final report|what changed|changes made)(?: of [\w ]+)?:?$|<proposed_plan>|` +
			`\b(?:all done|task (?:is )?(?:now )?(?:complete|done|finished)|everything(?: you asked for)? is (?:now )?(?:done|complete|finished))\b`),
		promises: regexp.MustCompile(`^(?:noted|got it|understood|will do|makes sense|fair enough|agreed|point taken)[.,!— -]+i(?:'ll| will) [^.:]*[.!]?$`),
		atOnce:   regexp.MustCompile(`\b(?:now|first|next|start|begin|right away|it|that|this)\b`),
		holdBacks: patterns(
			`\b(?:don't|do not|without) (?:actually )?(?:run|execut|do|chang|edit|modify|touch|start|implement|writ|us|call|mak)\w* `+
				`(?:anything|any (?:commands?|tools?|changes?|code|files?)(?:[.,;!]|$| yet)|tools|(?:it |this |that )?yet)`,
			`\b(?:(?:just|only) (?:tell|explain|describe|say|answer|plan|outline)|plan only|what (?:would|will) you do)\b`,
			`\b(?:wait for (?:me|my)|(?:ask|check with) me (?:first|before)|(?:then|and) (?:stop|wait)|one step at a time)\b`,
			`\b(?:(?:reply|respond|answer|say) (?:with )?(?:exactly|only)|translate|repeat after)\b`,
		),
	}
}
