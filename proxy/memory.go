package proxy

import (
	"cmp"
	"sync/atomic"

	"patchbay/proxy/budget"
	"patchbay/proxy/internal/health"
	"patchbay/proxy/internal/images"
	"patchbay/proxy/internal/learn"
	"patchbay/proxy/internal/promptdiff"
	"patchbay/proxy/internal/replay"
	"patchbay/proxy/internal/threads"
	"patchbay/proxy/internal/vision"
)

// memory is what the server keeps between requests. All of it is bounded, and none of it is conversation.
type memory struct {
	lessons   learn.Book
	health    health.Board
	threads   *threads.Memory
	ledger    *budget.Ledger
	prompts   *promptdiff.Memory
	replay    *replay.Memory
	images    *images.Memory
	describer *vision.Describer
	// budgetNotice waits for the next turn of any thread.
	budgetNotice atomic.Pointer[string]
	planLimits   planLimits
}

func newMemory(s *Server) *memory {
	return &memory{
		lessons:   learn.Book{OnLearn: s.learn},
		threads:   threads.NewMemory(s.Disk),
		ledger:    cmp.Or(s.Ledger, &budget.Ledger{}),
		prompts:   promptdiff.NewMemory(),
		replay:    replay.NewMemory(s.Origins),
		images:    images.NewMemory(),
		describer: vision.NewDescriber(s.Descriptions),
	}
}
