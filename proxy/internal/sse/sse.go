// Package sse reads a gateway's reply as a series of JSON messages.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// maxMessage is the longest event, or whole JSON reply, in bytes.
const maxMessage = 64 << 20

func errTooLong() error {
	return conv.Errorf(record.Refused, "one of its events passed the limit of 64 MiB")
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

// Each calls handle with the data of each event, on one line, until handle
// reports that the answer is over. Relays mislabel their bodies, so it goes by
// the first byte: what is not an event stream is one whole message. The data is
// valid only during the call. An event that is framed as an error is returned as one.
func Each(body io.Reader, handle func(data []byte) (over bool, err error)) error {
	reader := readers.Get().(*bufio.Reader)
	reader.Reset(body)
	defer func() {
		reader.Reset(nil)
		readers.Put(reader)
	}()
	first, err := firstRune(reader)
	if err != nil {
		return ignoreEOF(err)
	}
	if first == '{' || first == '[' || first == '<' {
		return whole(reader, handle)
	}
	return events(reader, handle)
}

func firstRune(reader *bufio.Reader) (rune, error) {
	for {
		r, _, err := reader.ReadRune()
		if err != nil {
			return 0, err
		}
		if r != '\ufeff' && r > ' ' {
			return r, reader.UnreadRune()
		}
	}
}

func whole(reader io.Reader, handle func([]byte) (bool, error)) error {
	data, err := io.ReadAll(io.LimitReader(reader, maxMessage+1))
	if err != nil {
		return err
	}
	if len(data) > maxMessage {
		return errTooLong()
	}
	_, err = handle(rawjson.Value(data).OneLine())
	return err
}

func events(reader *bufio.Reader, handle func([]byte) (bool, error)) error {
	var e event
	var long []byte
	for {
		line, readErr := readLine(reader, &long)
		if ignoreEOF(readErr) != nil {
			return readErr
		}
		if e.endsAt(line) {
			if over, err := e.dispatch(handle); over || err != nil {
				return err
			}
		}
		e.add(line)
		if len(e.data) > maxMessage {
			return errTooLong()
		}
		if readErr != nil {
			_, err := e.dispatch(handle)
			return err
		}
	}
}

// event is the event being read.
type event struct {
	data    []byte
	isError bool
}

// endsAt reports whether line is past the event's end. Some relays leave out the empty line.
func (e *event) endsAt(line []byte) bool {
	if len(line) == 0 || !bytes.HasSuffix(e.data, []byte("}")) {
		return len(line) == 0
	}
	if more, isData := bytes.CutPrefix(line, []byte("data:")); isData {
		// After a closing brace, JSON can go on with nothing else.
		more = bytes.TrimSpace(more)
		return len(more) > 0 && more[0] != ',' && more[0] != '}' && more[0] != ']'
	}
	return bytes.HasPrefix(line, []byte("event:")) || bytes.HasPrefix(line, []byte("error:"))
}

func (e *event) add(line []byte) {
	value, isData := bytes.CutPrefix(line, []byte("data:"))
	if !isData {
		if name, isName := bytes.CutPrefix(line, []byte("event:")); isName {
			e.isError = string(bytes.TrimSpace(name)) == "error"
		}
		// Older llama-servers have a field for errors, and then send [DONE].
		if value, isData = bytes.CutPrefix(line, []byte("error:")); !isData {
			return
		}
		e.isError = true
	}
	e.data = append(e.data, rawjson.Value(bytes.TrimSpace(value)).OneLine()...)
}

func (e *event) dispatch(handle func([]byte) (bool, error)) (over bool, err error) {
	data, isError := e.data, e.isError
	e.data, e.isError = data[:0], false
	switch {
	case isError:
		return true, conv.ParseError(0, data)
	case len(data) == 0:
		return false, nil
	}
	return handle(data)
}

// readLine returns the next line, using long only if it outgrows the reader's buffer.
func readLine(reader *bufio.Reader, long *[]byte) ([]byte, error) {
	line, err := reader.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		*long = append((*long)[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			if len(*long) > maxMessage {
				return nil, errTooLong()
			}
			line, err = reader.ReadSlice('\n')
			*long = append(*long, line...)
		}
		line = *long
	}
	return bytes.TrimRight(line, "\r\n"), err
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
