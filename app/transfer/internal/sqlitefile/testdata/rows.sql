-- rows.db is made with: sqlite3 rows.db < rows.sql
PRAGMA page_size = 512;
PRAGMA auto_vacuum = INCREMENTAL;
CREATE TABLE other (x);
CREATE TABLE things (
  "name" TEXT NOT NULL, -- a comment, with a comma
  body TEXT DEFAULT 'a,b', number DECIMAL(10, 2), PRIMARY KEY (name, number));
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 59)
INSERT INTO things SELECT '行' || i, replace(hex(zeroblob(i * 12)), '00', 'ab'), (i - 2) * i * i * i * i * i * i FROM n;
DELETE FROM things WHERE name = '行7';
ALTER TABLE things ADD COLUMN late TEXT;
INSERT INTO things VALUES ('last', NULL, 1.5, 'here');
