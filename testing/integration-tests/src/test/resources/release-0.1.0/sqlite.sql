CREATE TABLE paused (id INT, v VARCHAR(9));
CREATE TABLE halted (id INT, v VARCHAR(9));
CREATE TABLE loaded (id INT, v VARCHAR(9));
CREATE TABLE finished (id INT, v VARCHAR(9));
CREATE TABLE unfinished (id INT, v VARCHAR(9));
CREATE TRIGGER millrace_mark_be9efa148c472a63 AFTER UPDATE OF millrace_mark_be9efa148c472a63 ON "paused" BEGIN SELECT 1; END;
CREATE TABLE millrace_progress (
    job_id BIGINT NOT NULL,
    split TEXT NOT NULL,
    claim TEXT NOT NULL,
    next_position TEXT NOT NULL,
    loaded BIGINT NOT NULL,
    filtered BIGINT NOT NULL,
    ignored BIGINT NOT NULL,
    rejected BIGINT NOT NULL,
    nulled BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    batches BIGINT NOT NULL,
    batch_ms BIGINT NOT NULL,
    window_since_ms BIGINT NOT NULL,
    window_rows BIGINT NOT NULL,
    window_errors BIGINT NOT NULL,
    skip_next BOOLEAN NOT NULL,
    pending TEXT NOT NULL,
    PRIMARY KEY (job_id, split));
CREATE TABLE millrace_rejects (
    job_id BIGINT NOT NULL,
    rejected_ms BIGINT NOT NULL,
    reject_id TEXT NOT NULL,
    split TEXT NOT NULL,
    location TEXT NOT NULL,
    line BIGINT NOT NULL,
    "raw" BLOB NOT NULL,
    head BLOB,
    envelope TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (job_id, reject_id));
CREATE TABLE millrace_jobs (
    job_id BIGINT NOT NULL PRIMARY KEY,
    format INTEGER NOT NULL,
    name TEXT NOT NULL,
    live_name TEXT NOT NULL UNIQUE,
    revision BIGINT NOT NULL,
    created_ms BIGINT NOT NULL,
    state TEXT NOT NULL,
    state_since_ms BIGINT NOT NULL,
    reason TEXT NOT NULL,
    blocked_split TEXT,
    definition TEXT NOT NULL,
    original TEXT NOT NULL,
    lease_owner TEXT,
    lease_beat_ms BIGINT NOT NULL,
    lease_trouble TEXT NOT NULL);
CREATE TRIGGER millrace_mark_921e27537f8e5903 AFTER UPDATE OF millrace_mark_921e27537f8e5903 ON "halted" BEGIN SELECT 1; END;
CREATE TRIGGER millrace_mark_82db39a57558c11f AFTER UPDATE OF millrace_mark_82db39a57558c11f ON "loaded" BEGIN SELECT 1; END;
CREATE TRIGGER millrace_mark_a4434f35798c30d9 AFTER UPDATE OF millrace_mark_a4434f35798c30d9 ON "finished" BEGIN SELECT 1; END;
CREATE TRIGGER millrace_mark_97c70e95a6caa26c AFTER UPDATE OF millrace_mark_97c70e95a6caa26c ON "unfinished" BEGIN SELECT 1; END;
INSERT INTO paused VALUES (1, 'a');
INSERT INTO paused VALUES (3, 'c');
INSERT INTO halted VALUES (1, 'a');
INSERT INTO loaded VALUES (1, 'a');
INSERT INTO loaded VALUES (2, 'b');
INSERT INTO finished VALUES (0, 'pre');
INSERT INTO finished VALUES (1, 'a');
INSERT INTO finished VALUES (3, 'c');
INSERT INTO unfinished VALUES (0, 'pre');
INSERT INTO unfinished VALUES (1, 'a');
INSERT INTO millrace_progress VALUES (2, '<DIRECTORY>/rows.csv', '', '4:2:343191627:4:0:0', 1, 0, 0, 0, 0, 4, 2, 49, 1799387362875, 1, 0, 0, '');
INSERT INTO millrace_progress VALUES (1, '<DIRECTORY>/rows.csv', '', '12:4:3951350237:12:3598774724415639:0', 2, 0, 0, 1, 0, 12, 2, 31, 1799387362841, 3, 1, 0, '');
INSERT INTO millrace_progress VALUES (3, '<DIRECTORY>/loaded.csv', '', '13:4:1372073378:13:3598774724415639:0', 2, 0, 0, 0, 0, 8, 1, 7, 1799387364180, 2, 0, 0, '');
INSERT INTO millrace_progress VALUES (4, '(steps)', '', 'POST_SQL 0 false', 0, 0, 0, 0, 0, 0, 0, 0, 1799387364960, 0, 0, 0, '');
INSERT INTO millrace_progress VALUES (4, '<DIRECTORY>/rows.csv', '', '12:4:3951350237:12:3598774724415639:0', 2, 0, 0, 1, 0, 12, 2, 20, 1799387364960, 3, 1, 0, '');
INSERT INTO millrace_progress VALUES (5, '(steps)', '', 'LOADING 0 false', 0, 0, 0, 0, 0, 0, 0, 0, 1799387365736, 0, 0, 0, '');
INSERT INTO millrace_progress VALUES (5, '<DIRECTORY>/rows.csv', '', '4:2:343191627:4:0:0', 1, 0, 0, 0, 0, 4, 2, 26, 1799387365736, 1, 0, 0, '');
INSERT INTO millrace_rejects VALUES (1, 1799387362954, '17993873629540783da4e081700000000', '<DIRECTORY>/rows.csv', 'byte 4', 2, X'782c62', X'', '', 'column id: ''x'' is not a number.');
INSERT INTO millrace_rejects VALUES (4, 1799387365022, '17993873650223fca50cfeb0600000000', '<DIRECTORY>/rows.csv', 'byte 4', 2, X'782c62', X'', '', 'column id: ''x'' is not a number.');
INSERT INTO millrace_jobs VALUES (1, 1, 'run:paused', 'run:paused', 1, 1799387362841, 'PAUSED', 1799387363530, 'Paused by a user.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_be9efa148c472a63
bound.table=paused
clause.columns[]=
clause.partitions[]=
comment=
format=csv
format.CSV_RULES=OCEANBASE
format.EMPTY_FIELD_AS_NULL=FALSE
format.ENCODING=UTF8MB4
format.ESCAPE=\\
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY=
format.LINE_DELIMITER=\n
format.NULL_IF[]=
format.PARSE_HEADER=FALSE
format.SKIP_BLANK_LINES=FALSE
format.SKIP_EMPTY_ROWS=FALSE
format.SKIP_HEADER=0
format.STRICT_QUOTES=FALSE
format.TRIM_SPACE=FALSE
format.UNQUOTED_NULL=TRUE
format.allow_extra_columns=FALSE
format.allow_missing_columns=FALSE
format.trim_double_quotes=FALSE
mode=INSERT
name=run\:paused
property.desired_concurrent_number=1
property.exec_mem_limit=2147483648
property.implicit_op=false
property.load_to_single_tablet=false
property.max_batch_interval=60
property.max_batch_rows=10000000
property.max_batch_size=1073741824
property.max_error_number=1
property.max_filter_ratio=1.0
property.merge_condition=
property.partial_columns=false
property.replace_on_key=false
property.send_batch_parallelism=1
property.skip_unknown_fields=false
property.strict_mode=true
property.timezone=UTC
property.tombstones=skip
source=file
source.file_offsets=OFFSET_BEGINNING
source.path=<DIRECTORY>/rows.csv
table=paused
', 'clause.columns[]=
clause.partitions[]=
comment=
format=csv
format.FIELD_DELIMITER=,
mode=INSERT
name=run\:paused
property.max_error_number=1
source=file
source.path=<DIRECTORY>/rows.csv
table=paused
', NULL, 1799387362899, '');
INSERT INTO millrace_jobs VALUES (2, 1, 'load_halted', 'load_halted', 1, 1799387362875, 'HALTED', 1799387362977, '<DIRECTORY>/rows.csv byte 4, line 2, column id: ''x'' is not a number. To set this message''s bad rows aside and go on: RESUME ROUTINE LOAD FOR load_halted SKIP ERROR', '<DIRECTORY>/rows.csv', 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_921e27537f8e5903
bound.table=halted
clause.columns[]=
clause.partitions[]=
comment=
format=csv
format.CSV_RULES=OCEANBASE
format.EMPTY_FIELD_AS_NULL=FALSE
format.ENCODING=UTF8MB4
format.ESCAPE=\\
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY=
format.LINE_DELIMITER=\n
format.NULL_IF[]=
format.PARSE_HEADER=FALSE
format.SKIP_BLANK_LINES=FALSE
format.SKIP_EMPTY_ROWS=FALSE
format.SKIP_HEADER=0
format.STRICT_QUOTES=FALSE
format.TRIM_SPACE=FALSE
format.UNQUOTED_NULL=TRUE
format.allow_extra_columns=FALSE
format.allow_missing_columns=FALSE
format.trim_double_quotes=FALSE
mode=INSERT
name=load_halted
property.desired_concurrent_number=1
property.exec_mem_limit=2147483648
property.implicit_op=false
property.load_to_single_tablet=false
property.max_batch_interval=60
property.max_batch_rows=10000000
property.max_batch_size=1073741824
property.max_filter_ratio=1.0
property.merge_condition=
property.partial_columns=false
property.replace_on_key=false
property.send_batch_parallelism=1
property.skip_unknown_fields=false
property.strict_mode=true
property.timezone=UTC
property.tombstones=skip
source=file
source.file_offsets=OFFSET_BEGINNING
source.path=<DIRECTORY>/rows.csv
table=halted
', 'clause.columns[]=
clause.partitions[]=
comment=
format=csv
format.FIELD_DELIMITER=,
mode=INSERT
name=load_halted
source=file
source.path=<DIRECTORY>/rows.csv
table=halted
', NULL, 1799387362895, '');
INSERT INTO millrace_jobs VALUES (3, 1, 'load_loaded_csv_<HASH>', 'load_loaded_csv_<HASH>', 1, 1799387364180, 'PAUSED', 1799387364269, 'Paused by a user.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_82db39a57558c11f
bound.table=loaded
clause.columns[0]=id
clause.columns[1]=v
clause.partitions[]=
comment=millrace load
format=csv
format.CSV_RULES=OCEANBASE
format.EMPTY_FIELD_AS_NULL=FALSE
format.ENCODING=UTF-8
format.ESCAPE=
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY="
format.LINE_DELIMITER=\n
format.NULL_IF[]=
format.PARSE_HEADER=TRUE
format.SKIP_BLANK_LINES=FALSE
format.SKIP_EMPTY_ROWS=TRUE
format.SKIP_HEADER=0
format.STRICT_QUOTES=TRUE
format.TRIM_SPACE=FALSE
format.UNQUOTED_NULL=FALSE
format.allow_extra_columns=FALSE
format.allow_missing_columns=FALSE
format.trim_double_quotes=FALSE
mode=INSERT
name=load_loaded_csv_<HASH>
property.desired_concurrent_number=1
property.exec_mem_limit=2147483648
property.implicit_op=false
property.load_to_single_tablet=false
property.max_batch_interval=60
property.max_batch_rows=10000000
property.max_batch_size=1073741824
property.max_error_number=0
property.max_filter_ratio=1.0
property.merge_condition=
property.partial_columns=false
property.replace_on_key=false
property.send_batch_parallelism=1
property.skip_unknown_fields=false
property.strict_mode=true
property.timezone=UTC
property.tombstones=skip
source=file
source.file_offsets=OFFSET_BEGINNING
source.path=<DIRECTORY>/loaded.csv
table=loaded
', 'clause.columns[0]=id
clause.columns[1]=v
clause.partitions[]=
comment=millrace load
format=csv
format.ENCODING=UTF-8
format.ESCAPE=
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY="
format.LINE_DELIMITER=\n
format.PARSE_HEADER=TRUE
format.SKIP_EMPTY_ROWS=TRUE
format.SKIP_HEADER=0
format.STRICT_QUOTES=TRUE
format.UNQUOTED_NULL=FALSE
mode=INSERT
name=load_loaded_csv_<HASH>
property.max_error_number=0
property.timezone=UTC
source=file
source.path=<DIRECTORY>/loaded.csv
table=loaded
', NULL, 1799387364229, '');
INSERT INTO millrace_jobs VALUES (4, 1, 'run:job@first:0d2b7299', '(stopped job 4)', 7, 1799387364884, 'STOPPED', 1799387365049, 'Finished.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_a4434f35798c30d9
bound.table=finished
clause.columns[0]=id
clause.columns[1]=v
clause.partitions[]=
comment=From d41d8cd9-8f00-3204-a980-0998ecf8427e
format=csv
format.CSV_RULES=OCEANBASE
format.EMPTY_FIELD_AS_NULL=FALSE
format.ENCODING=UTF-8
format.ESCAPE=
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY="
format.LINE_DELIMITER=\n
format.NULL_IF[]=
format.PARSE_HEADER=FALSE
format.SKIP_BLANK_LINES=true
format.SKIP_EMPTY_ROWS=FALSE
format.SKIP_HEADER=0
format.STRICT_QUOTES=FALSE
format.TRIM_SPACE=false
format.UNQUOTED_NULL=FALSE
format.allow_extra_columns=false
format.allow_missing_columns=FALSE
format.trim_double_quotes=FALSE
mode=INSERT
name=run\:job@first\:0d2b7299
property.desired_concurrent_number=1
property.exec_mem_limit=2147483648
property.implicit_op=false
property.load_to_single_tablet=false
property.max_batch_interval=60
property.max_batch_rows=10000000
property.max_batch_size=1073741824
property.max_error_number=1
property.max_filter_ratio=1.0
property.merge_condition=
property.partial_columns=false
property.replace_on_key=false
property.send_batch_parallelism=1
property.skip_unknown_fields=false
property.strict_mode=true
property.timezone=UTC
property.tombstones=skip
source=file
source.file_offsets=OFFSET_BEGINNING
source.path=<DIRECTORY>/rows.csv
table=finished
', 'clause.columns[0]=id
clause.columns[1]=v
clause.partitions[]=
comment=From d41d8cd9-8f00-3204-a980-0998ecf8427e
format=csv
format.ENCODING=UTF-8
format.ESCAPE=
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY="
format.NULL_IF[]=
format.SKIP_BLANK_LINES=true
format.SKIP_HEADER=0
format.TRIM_SPACE=false
format.UNQUOTED_NULL=FALSE
format.allow_extra_columns=false
mode=INSERT
name=run\:job@first\:0d2b7299
property.max_error_number=1
source=file
source.path=<DIRECTORY>/rows.csv
table=finished
', NULL, 1799387364985, '');
INSERT INTO millrace_jobs VALUES (5, 1, 'run:job:89afad56', 'run:job:89afad56', 6, 1799387365662, 'HALTED', 1799387365816, '<DIRECTORY>/rows.csv byte 4, line 2, column id: ''x'' is not a number. To set this message''s bad rows aside and go on: RESUME ROUTINE LOAD FOR `run:job:89afad56` SKIP ERROR', '<DIRECTORY>/rows.csv', 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_97c70e95a6caa26c
bound.table=unfinished
clause.columns[0]=id
clause.columns[1]=v
clause.partitions[]=
comment=From d41d8cd9-8f00-3204-a980-0998ecf8427e
format=csv
format.CSV_RULES=OCEANBASE
format.EMPTY_FIELD_AS_NULL=FALSE
format.ENCODING=UTF-8
format.ESCAPE=
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY="
format.LINE_DELIMITER=\n
format.NULL_IF[]=
format.PARSE_HEADER=FALSE
format.SKIP_BLANK_LINES=true
format.SKIP_EMPTY_ROWS=FALSE
format.SKIP_HEADER=0
format.STRICT_QUOTES=FALSE
format.TRIM_SPACE=false
format.UNQUOTED_NULL=FALSE
format.allow_extra_columns=false
format.allow_missing_columns=FALSE
format.trim_double_quotes=FALSE
mode=INSERT
name=run\:job\:89afad56
property.desired_concurrent_number=1
property.exec_mem_limit=2147483648
property.implicit_op=false
property.load_to_single_tablet=false
property.max_batch_interval=60
property.max_batch_rows=10000000
property.max_batch_size=1073741824
property.max_error_number=0
property.max_filter_ratio=1.0
property.merge_condition=
property.partial_columns=false
property.replace_on_key=false
property.send_batch_parallelism=1
property.skip_unknown_fields=false
property.strict_mode=true
property.timezone=UTC
property.tombstones=skip
source=file
source.file_offsets=OFFSET_BEGINNING
source.path=<DIRECTORY>/rows.csv
table=unfinished
', 'clause.columns[0]=id
clause.columns[1]=v
clause.partitions[]=
comment=From d41d8cd9-8f00-3204-a980-0998ecf8427e
format=csv
format.ENCODING=UTF-8
format.ESCAPE=
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY="
format.NULL_IF[]=
format.SKIP_BLANK_LINES=true
format.SKIP_HEADER=0
format.TRIM_SPACE=false
format.UNQUOTED_NULL=FALSE
format.allow_extra_columns=false
mode=INSERT
name=run\:job\:89afad56
property.max_error_number=0
source=file
source.path=<DIRECTORY>/rows.csv
table=unfinished
', NULL, 1799387365764, '');
