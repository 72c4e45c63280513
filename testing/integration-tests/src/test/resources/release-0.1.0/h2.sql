CREATE CACHED TABLE "public"."paused"(
    "id" INTEGER,
    "v" CHARACTER VARYING(9)
);
CREATE CACHED TABLE "public"."halted"(
    "id" INTEGER,
    "v" CHARACTER VARYING(9)
);
CREATE CACHED TABLE "public"."loaded"(
    "id" INTEGER,
    "v" CHARACTER VARYING(9)
);
CREATE CACHED TABLE "public"."finished"(
    "id" INTEGER,
    "v" CHARACTER VARYING(9)
);
CREATE CACHED TABLE "public"."unfinished"(
    "id" INTEGER,
    "v" CHARACTER VARYING(9)
);
CREATE CACHED TABLE "public"."millrace_progress"(
    "job_id" NUMERIC(19) NOT NULL,
    "split" CHARACTER VARYING(880) NOT NULL,
    "claim" CHARACTER VARYING(880),
    "next_position" CHARACTER LARGE OBJECT,
    "loaded" NUMERIC(19) NOT NULL,
    "filtered" NUMERIC(19) NOT NULL,
    "ignored" NUMERIC(19) NOT NULL,
    "rejected" NUMERIC(19) NOT NULL,
    "nulled" NUMERIC(19) NOT NULL,
    "bytes" NUMERIC(19) NOT NULL,
    "batches" NUMERIC(19) NOT NULL,
    "batch_ms" NUMERIC(19) NOT NULL,
    "window_since_ms" NUMERIC(19) NOT NULL,
    "window_rows" NUMERIC(19) NOT NULL,
    "window_errors" NUMERIC(19) NOT NULL,
    "skip_next" SMALLINT NOT NULL,
    "pending" CHARACTER LARGE OBJECT
);
ALTER TABLE "public"."millrace_progress" ADD CONSTRAINT "public"."CONSTRAINT_E" PRIMARY KEY("job_id", "split");
CREATE CACHED TABLE "public"."millrace_rejects"(
    "job_id" NUMERIC(19) NOT NULL,
    "rejected_ms" NUMERIC(19) NOT NULL,
    "reject_id" CHARACTER VARYING(880) NOT NULL,
    "split" CHARACTER VARYING(880) NOT NULL,
    "location" CHARACTER LARGE OBJECT,
    "line" NUMERIC(19) NOT NULL,
    "raw" BINARY LARGE OBJECT,
    "head" BINARY LARGE OBJECT,
    "envelope" CHARACTER LARGE OBJECT,
    "reason" CHARACTER LARGE OBJECT
);
ALTER TABLE "public"."millrace_rejects" ADD CONSTRAINT "public"."CONSTRAINT_6" PRIMARY KEY("job_id", "reject_id");
CREATE CACHED TABLE "public"."millrace_jobs"(
    "job_id" NUMERIC(19) NOT NULL,
    "format" INTEGER NOT NULL,
    "name" CHARACTER VARYING(880) NOT NULL,
    "live_name" CHARACTER VARYING(880) NOT NULL,
    "revision" NUMERIC(19) NOT NULL,
    "created_ms" NUMERIC(19) NOT NULL,
    "state" CHARACTER VARYING(880) NOT NULL,
    "state_since_ms" NUMERIC(19) NOT NULL,
    "reason" CHARACTER LARGE OBJECT,
    "blocked_split" CHARACTER VARYING(880),
    "definition" CHARACTER LARGE OBJECT,
    "original" CHARACTER LARGE OBJECT,
    "lease_owner" CHARACTER VARYING(880),
    "lease_beat_ms" NUMERIC(19) NOT NULL,
    "lease_trouble" CHARACTER LARGE OBJECT
);
ALTER TABLE "public"."millrace_jobs" ADD CONSTRAINT "public"."CONSTRAINT_1" PRIMARY KEY("job_id");
ALTER TABLE "public"."millrace_jobs" ADD CONSTRAINT "public"."CONSTRAINT_1E" UNIQUE NULLS DISTINCT ("live_name");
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
INSERT INTO millrace_progress VALUES (2, '<DIRECTORY>/rows.csv', '', '4:2:343191627:4:0:0', 1, 0, 0, 0, 0, 4, 2, 19, 1799387410045, 1, 0, 0, '');
INSERT INTO millrace_progress VALUES (1, '<DIRECTORY>/rows.csv', '', '12:4:3951350237:12:3598774724415639:0', 2, 0, 0, 1, 0, 12, 2, 11, 1799387409996, 3, 1, 0, '');
INSERT INTO millrace_progress VALUES (3, '<DIRECTORY>/loaded.csv', '', '13:4:1372073378:13:3598774724415639:0', 2, 0, 0, 0, 0, 8, 1, 4, 1799387411465, 2, 0, 0, '');
INSERT INTO millrace_progress VALUES (4, '(steps)', '', 'POST_SQL 0 false', 0, 0, 0, 0, 0, 0, 0, 0, 1799387412313, 0, 0, 0, '');
INSERT INTO millrace_progress VALUES (4, '<DIRECTORY>/rows.csv', '', '12:4:3951350237:12:3598774724415639:0', 2, 0, 0, 1, 0, 12, 2, 18, 1799387412313, 3, 1, 0, '');
INSERT INTO millrace_progress VALUES (5, '(steps)', '', 'LOADING 0 false', 0, 0, 0, 0, 0, 0, 0, 0, 1799387413238, 0, 0, 0, '');
INSERT INTO millrace_progress VALUES (5, '<DIRECTORY>/rows.csv', '', '4:2:343191627:4:0:0', 1, 0, 0, 0, 0, 4, 2, 13, 1799387413238, 1, 0, 0, '');
INSERT INTO millrace_rejects VALUES (1, 1799387410090, '179938741009002ce1fc6bb0d00000000', '<DIRECTORY>/rows.csv', 'byte 4', 2, X'782c62', X'', '', 'column id: ''x'' is not a number.');
INSERT INTO millrace_rejects VALUES (4, 1799387412380, '1799387412380ef94884576f800000000', '<DIRECTORY>/rows.csv', 'byte 4', 2, X'782c62', X'', '', 'column id: ''x'' is not a number.');
INSERT INTO millrace_jobs VALUES (1, 1, 'run:paused', 'run:paused', 1, 1799387409996, 'PAUSED', 1799387410745, 'Paused by a user.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=
bound.table=paused
bound.table.schema=public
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
', NULL, 1799387410062, '');
INSERT INTO millrace_jobs VALUES (2, 1, 'load_halted', 'load_halted', 1, 1799387410045, 'HALTED', 1799387410104, '<DIRECTORY>/rows.csv byte 4, line 2, column id: ''x'' is not a number. To set this message''s bad rows aside and go on: RESUME ROUTINE LOAD FOR load_halted SKIP ERROR', '<DIRECTORY>/rows.csv', 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=
bound.table=halted
bound.table.schema=public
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
', NULL, 1799387410059, '');
INSERT INTO millrace_jobs VALUES (3, 1, 'load_loaded_csv_<HASH>', 'load_loaded_csv_<HASH>', 1, 1799387411465, 'PAUSED', 1799387411545, 'Paused by a user.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=
bound.table=loaded
bound.table.schema=public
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
table.schema=public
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
table.schema=public
', NULL, 1799387411516, '');
INSERT INTO millrace_jobs VALUES (4, 1, 'run:job@first:0d2b7299', '(stopped job 4)', 7, 1799387412234, 'STOPPED', 1799387412431, 'Finished.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=
bound.table=finished
bound.table.schema=public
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
', NULL, 1799387412345, '');
INSERT INTO millrace_jobs VALUES (5, 1, 'run:job:89afad56', 'run:job:89afad56', 6, 1799387413138, 'HALTED', 1799387413304, '<DIRECTORY>/rows.csv byte 4, line 2, column id: ''x'' is not a number. To set this message''s bad rows aside and go on: RESUME ROUTINE LOAD FOR `run:job:89afad56` SKIP ERROR', '<DIRECTORY>/rows.csv', 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=
bound.table=unfinished
bound.table.schema=public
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
', NULL, 1799387413271, '');
