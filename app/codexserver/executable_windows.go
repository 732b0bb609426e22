package codexserver

import "golang.org/x/sys/windows"

func executableOf(pid int) (string, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return "", err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	path := make([]uint16, windows.MAX_LONG_PATH)
	length := uint32(len(path))
	err = windows.QueryFullProcessImageName(process, 0, &path[0], &length)
	return windows.UTF16ToString(path), err
}
