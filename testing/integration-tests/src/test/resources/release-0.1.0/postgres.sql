CREATE TABLE public.finished (
    id integer,
    v character varying(9)
);
CREATE TABLE public.halted (
    id integer,
    v character varying(9)
);
CREATE TABLE public.loaded (
    id integer,
    v character varying(9)
);
CREATE TABLE public.millrace_jobs (
    job_id bigint NOT NULL,
    format integer NOT NULL,
    name text NOT NULL,
    live_name text NOT NULL,
    revision bigint NOT NULL,
    created_ms bigint NOT NULL,
    state text NOT NULL,
    state_since_ms bigint NOT NULL,
    reason text NOT NULL,
    blocked_split text,
    definition text NOT NULL,
    original text NOT NULL,
    lease_owner text,
    lease_beat_ms bigint NOT NULL,
    lease_trouble text NOT NULL
);
CREATE TABLE public.millrace_progress (
    job_id bigint NOT NULL,
    split text NOT NULL,
    claim text NOT NULL,
    next_position text NOT NULL,
    loaded bigint NOT NULL,
    filtered bigint NOT NULL,
    ignored bigint NOT NULL,
    rejected bigint NOT NULL,
    nulled bigint NOT NULL,
    bytes bigint NOT NULL,
    batches bigint NOT NULL,
    batch_ms bigint NOT NULL,
    window_since_ms bigint NOT NULL,
    window_rows bigint NOT NULL,
    window_errors bigint NOT NULL,
    skip_next boolean NOT NULL,
    pending text NOT NULL
);
CREATE TABLE public.millrace_rejects (
    job_id bigint NOT NULL,
    rejected_ms bigint NOT NULL,
    reject_id text NOT NULL,
    split text NOT NULL,
    location text NOT NULL,
    line bigint NOT NULL,
    raw bytea NOT NULL,
    head bytea,
    envelope text NOT NULL,
    reason text NOT NULL
);
CREATE TABLE public.paused (
    id integer,
    v character varying(9)
);
CREATE TABLE public.unfinished (
    id integer,
    v character varying(9)
);
ALTER TABLE ONLY public.millrace_jobs
    ADD CONSTRAINT millrace_jobs_live_name_key UNIQUE (live_name);
ALTER TABLE ONLY public.millrace_jobs
    ADD CONSTRAINT millrace_jobs_pkey PRIMARY KEY (job_id);
ALTER TABLE ONLY public.millrace_progress
    ADD CONSTRAINT millrace_progress_pkey PRIMARY KEY (job_id, split);
ALTER TABLE ONLY public.millrace_rejects
    ADD CONSTRAINT millrace_rejects_pkey PRIMARY KEY (job_id, reject_id);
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
INSERT INTO millrace_progress VALUES (5, '(steps)', '', 'LOADING 0 false', 0, 0, 0, 0, 0, 0, 0, 0, 1799387399980, 0, 0, false, '');
INSERT INTO millrace_progress VALUES (5, '<DIRECTORY>/rows.csv', '', '4:2:343191627:4:0:0', 1, 0, 0, 0, 0, 4, 2, 18, 1799387399980, 1, 0, false, '');
INSERT INTO millrace_progress VALUES (4, '(steps)', '', 'POST_SQL 0 false', 0, 0, 0, 0, 0, 0, 0, 0, 1799387398825, 0, 0, false, '');
INSERT INTO millrace_progress VALUES (4, '<DIRECTORY>/rows.csv', '', '12:4:3951350237:12:3598774724415639:0', 2, 0, 0, 1, 0, 12, 2, 22, 1799387398825, 3, 1, false, '');
INSERT INTO millrace_progress VALUES (2, '<DIRECTORY>/rows.csv', '', '4:2:343191627:4:0:0', 1, 0, 0, 0, 0, 4, 2, 26, 1799387396239, 1, 0, false, '');
INSERT INTO millrace_progress VALUES (1, '<DIRECTORY>/rows.csv', '', '12:4:3951350237:12:3598774724415639:0', 2, 0, 0, 1, 0, 12, 2, 24, 1799387396192, 3, 1, false, '');
INSERT INTO millrace_progress VALUES (3, '<DIRECTORY>/loaded.csv', '', '13:4:1372073378:13:3598774724415639:0', 2, 0, 0, 0, 0, 8, 1, 3, 1799387397663, 2, 0, false, '');
INSERT INTO millrace_rejects VALUES (1, 1799387396334, '1799387396334c2abf55f11a800000000', '<DIRECTORY>/rows.csv', 'byte 4', 2, decode('782c62', 'hex'), decode('', 'hex'), '', 'column id: ''x'' is not a number.');
INSERT INTO millrace_rejects VALUES (4, 1799387398901, '17993873989011c7e0011e92800000000', '<DIRECTORY>/rows.csv', 'byte 4', 2, decode('782c62', 'hex'), decode('', 'hex'), '', 'column id: ''x'' is not a number.');
INSERT INTO millrace_jobs VALUES (2, 1, 'load_halted', 'load_halted', 1, 1799387396239, 'HALTED', 1799387396359, '<DIRECTORY>/rows.csv byte 4, line 2, column id: ''x'' is not a number. To set this message''s bad rows aside and go on: RESUME ROUTINE LOAD FOR load_halted SKIP ERROR', '<DIRECTORY>/rows.csv', 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=<OID halted>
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
', NULL, 1799387396262, '');
INSERT INTO millrace_jobs VALUES (1, 1, 'run:paused', 'run:paused', 1, 1799387396192, 'PAUSED', 1799387396952, 'Paused by a user.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=<OID paused>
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
', NULL, 1799387396267, '');
INSERT INTO millrace_jobs VALUES (3, 1, 'load_loaded_csv_<HASH>', 'load_loaded_csv_<HASH>', 1, 1799387397663, 'PAUSED', 1799387397745, 'Paused by a user.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=<OID loaded>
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
', NULL, 1799387397705, '');
INSERT INTO millrace_jobs VALUES (4, 1, 'run:job@first:0d2b7299', '(stopped job 4)', 7, 1799387398721, 'STOPPED', 1799387398933, 'Finished.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=<OID finished>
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
', NULL, 1799387398855, '');
INSERT INTO millrace_jobs VALUES (5, 1, 'run:job:89afad56', 'run:job:89afad56', 6, 1799387399883, 'HALTED', 1799387400055, '<DIRECTORY>/rows.csv byte 4, line 2, column id: ''x'' is not a number. To set this message''s bad rows aside and go on: RESUME ROUTINE LOAD FOR `run:job:89afad56` SKIP ERROR', '<DIRECTORY>/rows.csv', 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=<OID unfinished>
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
', NULL, 1799387400007, '');
