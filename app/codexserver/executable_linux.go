package codexserver

import (
	"fmt"
	"os"
)

func executableOf(pid int) (string, error) { return os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)) }
