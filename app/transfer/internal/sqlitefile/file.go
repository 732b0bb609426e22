// Package sqlitefile reads the text columns of one table from an SQLite file,
// as https://www.sqlite.org/fileformat.html describes it. It takes no lock and
// writes nothing, and it spares the program an SQL engine's size and start-up.
package sqlitefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// Magic is how every SQLite file starts.
const Magic = "SQLite format 3\x00"

const (
	fileHeaderSize = 100
	interiorPage   = 5
	leafPage       = 13
	// mostBytes bounds the pages that are read for one table.
	mostBytes = 64 << 20
)

var errDamaged = errors.New("the database is damaged, or is being written; try again")

type database struct {
	file     io.ReaderAt
	pageSize int
	usable   int // bytes of a page that hold data
	visited  map[uint32]bool
}

// Rows returns a table's rows by column name. Integers are given as decimal text, and null as "".
func Rows(path, table string) ([]map[string]string, error) {
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		return nil, errors.New("the database has changes that are not in its file yet; quit the program that uses it and try again")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readTable(file, table)
}

func readTable(file io.ReaderAt, table string) ([]map[string]string, error) {
	db, err := open(file)
	if err != nil {
		return nil, err
	}
	root, columns, err := db.find(table)
	if err != nil {
		return nil, err
	}
	var rows []map[string]string
	err = db.walk(root, func(values []string) {
		row := map[string]string{}
		// A row that is older than a column has no value for it.
		for i := range min(len(columns), len(values)) {
			row[columns[i]] = values[i]
		}
		rows = append(rows, row)
	})
	return rows, err
}

func open(file io.ReaderAt) (*database, error) {
	header := make([]byte, fileHeaderSize)
	if _, err := file.ReadAt(header, 0); err != nil || !bytes.HasPrefix(header, []byte(Magic)) {
		return nil, errors.New("it is not an SQLite database")
	}
	db := &database{file: file, pageSize: int(binary.BigEndian.Uint16(header[16:])), visited: map[uint32]bool{}}
	if db.pageSize == 1 {
		db.pageSize = 1 << 16
	}
	const smallestUsable, utf8 = 480, 1
	if db.usable = db.pageSize - int(header[20]); db.usable < smallestUsable || binary.BigEndian.Uint32(header[56:]) > utf8 {
		return nil, errDamaged
	}
	return db, nil
}

// page reads each page once, which ends any loop in a damaged file.
func (db *database) page(number uint32) ([]byte, error) {
	if number == 0 || db.visited[number] {
		return nil, errDamaged
	}
	db.visited[number] = true
	if len(db.visited)*db.pageSize > mostBytes {
		return nil, fmt.Errorf("the table is larger than %d MiB", mostBytes>>20)
	}
	page := make([]byte, db.usable)
	if _, err := db.file.ReadAt(page, int64(number-1)*int64(db.pageSize)); err != nil {
		return nil, errDamaged
	}
	return page, nil
}

// walk visits the rows under a page of a table's tree, in order.
func (db *database) walk(number uint32, visit func([]string)) error {
	page, err := db.page(number)
	if err != nil {
		return err
	}
	header := &cursor{rest: page}
	if number == 1 {
		header.take(fileHeaderSize)
	}
	kind, _, count, _ := header.number(1), header.take(2), header.number(2), header.take(3)
	var lastChild uint64
	if kind == interiorPage {
		lastChild = header.number(4)
	} else if kind != leafPage {
		return errDamaged
	}
	for range count {
		cell := &cursor{rest: page}
		cell.take(header.number(2))
		if kind == interiorPage {
			err = db.walk(uint32(cell.number(4)), visit)
		} else {
			err = db.readRow(cell, visit)
		}
		if err != nil {
			return err
		}
	}
	if kind == interiorPage {
		return db.walk(uint32(lastChild), visit)
	}
	return nil
}

func (db *database) readRow(cell *cursor, visit func([]string)) error {
	size, _ := cell.varint(), cell.varint() // The second is the row's id.
	record := bytes.Clone(cell.take(db.sizeInCell(size)))
	for next := cell; uint64(len(record)) < size; {
		// The cell ends with the number of an overflow page, and each of those starts with the next one's.
		page, err := db.page(uint32(next.number(4)))
		if err != nil {
			return err
		}
		record, next = append(record, page[4:]...), &cursor{rest: page}
	}
	values, ok := readRecord(record[:size])
	if !ok || cell.overrun {
		return errDamaged
	}
	visit(values)
	return nil
}

// sizeInCell is the format's rule for how much of a record stays in its page.
func (db *database) sizeInCell(size uint64) uint64 {
	usable := uint64(db.usable)
	most, least := usable-35, (usable-12)*32/255-23
	if size <= most {
		return size
	}
	if filling := least + (size-least)%(usable-4); filling <= most {
		return filling
	}
	return least
}
