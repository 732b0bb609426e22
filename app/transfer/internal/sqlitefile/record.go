package sqlitefile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// cursor reads through bytes. Past their end it gives zeros and sets overrun.
type cursor struct {
	rest    []byte
	overrun bool
}

func (c *cursor) take(size uint64) (taken []byte) {
	if size > uint64(len(c.rest)) {
		c.rest, c.overrun = nil, true
		return nil
	}
	taken, c.rest = c.rest[:size], c.rest[size:]
	return taken
}

func (c *cursor) number(size uint64) (value uint64) {
	for _, b := range c.take(size) {
		value = value<<8 | uint64(b)
	}
	return value
}

func (c *cursor) varint() (value uint64) {
	for range 8 {
		b := c.number(1)
		value = value<<7 | b&0x7f
		if b < 0x80 {
			return value
		}
	}
	return value<<8 | c.number(1)
}

// readRecord reads a list of types followed by their values.
func readRecord(record []byte) (values []string, ok bool) {
	body := &cursor{rest: record}
	types := &cursor{rest: body.take((&cursor{rest: record}).varint())}
	types.varint() // the length of this list
	for len(types.rest) > 0 {
		values = append(values, body.value(types.varint()))
	}
	return values, !body.overrun && !types.overrun
}

func (c *cursor) value(serialType uint64) string {
	switch {
	case serialType >= 12: // text or a blob
		return string(c.take((serialType - 12) / 2))
	case serialType == 8, serialType == 9: // the constants 0 and 1
		return strconv.FormatUint(serialType-8, 10)
	case serialType == 7: // a float
		c.take(8)
	case serialType >= 1 && serialType <= 6:
		size := [...]uint64{0, 1, 2, 3, 4, 6, 8}[serialType]
		unused := 64 - 8*size
		return strconv.FormatInt(int64(c.number(size)<<unused)>>unused, 10)
	}
	return ""
}

// find looks a table up in the schema, which is itself a table on the first page.
func (db *database) find(table string) (root uint32, columns []string, err error) {
	err = db.walk(1, func(values []string) {
		if len(values) == 5 && values[0] == "table" && values[1] == table {
			page, _ := strconv.ParseUint(values[3], 10, 32)
			root, columns = uint32(page), columnsOf(values[4])
		}
	})
	if err == nil && root == 0 {
		err = fmt.Errorf("the database has no table named %s", table)
	}
	return root, columns, err
}

// columnsOf reads the names from a CREATE TABLE statement.
func columnsOf(statement string) (columns []string) {
	_, definitions, _ := strings.Cut(statement, "(")
	// Comments, strings and brackets can hold commas that end no column.
	definitions = regexp.MustCompile(`--.*|'[^']*'|\([^()]*\)`).ReplaceAllString(definitions, " ")
	for definition := range strings.SplitSeq(definitions, ",") {
		name, _, _ := strings.Cut(strings.Join(strings.Fields(definition), " "), " ")
		switch strings.ToUpper(name) {
		case "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "CONSTRAINT":
		default:
			columns = append(columns, strings.Trim(name, "\"`[])"))
		}
	}
	return columns
}
