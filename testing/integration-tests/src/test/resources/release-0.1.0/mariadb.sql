CREATE TABLE `paused` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(9) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='millrace_mark_a6ea1749f847e36a';
CREATE TABLE `halted` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(9) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='millrace_mark_a37f543bff8519cc';
CREATE TABLE `loaded` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(9) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='millrace_mark_bc39db4150c1b906';
CREATE TABLE `finished` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(9) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='millrace_mark_bae8bfda03b266f9';
CREATE TABLE `unfinished` (
  `id` int(11) DEFAULT NULL,
  `v` varchar(9) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='millrace_mark_824181e1c9279184';
CREATE TABLE `millrace_progress` (
  `job_id` bigint(20) NOT NULL,
  `split` varbinary(3000) NOT NULL,
  `claim` varbinary(3000) NOT NULL,
  `next_position` longtext NOT NULL,
  `loaded` bigint(20) NOT NULL,
  `filtered` bigint(20) NOT NULL,
  `ignored` bigint(20) NOT NULL,
  `rejected` bigint(20) NOT NULL,
  `nulled` bigint(20) NOT NULL,
  `bytes` bigint(20) NOT NULL,
  `batches` bigint(20) NOT NULL,
  `batch_ms` bigint(20) NOT NULL,
  `window_since_ms` bigint(20) NOT NULL,
  `window_rows` bigint(20) NOT NULL,
  `window_errors` bigint(20) NOT NULL,
  `skip_next` tinyint(1) NOT NULL,
  `pending` longtext NOT NULL,
  PRIMARY KEY (`job_id`,`split`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
CREATE TABLE `millrace_rejects` (
  `job_id` bigint(20) NOT NULL,
  `rejected_ms` bigint(20) NOT NULL,
  `reject_id` varbinary(3000) NOT NULL,
  `split` varbinary(3000) NOT NULL,
  `location` longtext NOT NULL,
  `line` bigint(20) NOT NULL,
  `raw` longblob NOT NULL,
  `head` longblob DEFAULT NULL,
  `envelope` longtext NOT NULL,
  `reason` longtext NOT NULL,
  PRIMARY KEY (`job_id`,`reject_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
CREATE TABLE `millrace_jobs` (
  `job_id` bigint(20) NOT NULL,
  `format` int(11) NOT NULL,
  `name` varbinary(3000) NOT NULL,
  `live_name` varbinary(3000) NOT NULL,
  `revision` bigint(20) NOT NULL,
  `created_ms` bigint(20) NOT NULL,
  `state` varbinary(3000) NOT NULL,
  `state_since_ms` bigint(20) NOT NULL,
  `reason` longtext NOT NULL,
  `blocked_split` varbinary(3000) DEFAULT NULL,
  `definition` longtext NOT NULL,
  `original` longtext NOT NULL,
  `lease_owner` varbinary(3000) DEFAULT NULL,
  `lease_beat_ms` bigint(20) NOT NULL,
  `lease_trouble` longtext NOT NULL,
  PRIMARY KEY (`job_id`),
  UNIQUE KEY `live_name` (`live_name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci ROW_FORMAT=DYNAMIC;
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
INSERT INTO millrace_progress VALUES (1, '<DIRECTORY>/rows.csv', '', '12:4:3951350237:12:3598774724415639:0', 2, 0, 0, 1, 0, 12, 2, 25, 1799387400647, 3, 1, false, '');
INSERT INTO millrace_progress VALUES (2, '<DIRECTORY>/rows.csv', '', '4:2:343191627:4:0:0', 1, 0, 0, 0, 0, 4, 2, 16, 1799387400689, 1, 0, false, '');
INSERT INTO millrace_progress VALUES (3, '<DIRECTORY>/loaded.csv', '', '13:4:1372073378:13:3598774724415639:0', 2, 0, 0, 0, 0, 8, 1, 8, 1799387401948, 2, 0, false, '');
INSERT INTO millrace_progress VALUES (4, '(steps)', '', 'POST_SQL 0 false', 0, 0, 0, 0, 0, 0, 0, 0, 1799387403053, 0, 0, false, '');
INSERT INTO millrace_progress VALUES (4, '<DIRECTORY>/rows.csv', '', '12:4:3951350237:12:3598774724415639:0', 2, 0, 0, 1, 0, 12, 2, 23, 1799387403053, 3, 1, false, '');
INSERT INTO millrace_progress VALUES (5, '(steps)', '', 'LOADING 0 false', 0, 0, 0, 0, 0, 0, 0, 0, 1799387403865, 0, 0, false, '');
INSERT INTO millrace_progress VALUES (5, '<DIRECTORY>/rows.csv', '', '4:2:343191627:4:0:0', 1, 0, 0, 0, 0, 4, 2, 24, 1799387403865, 1, 0, false, '');
INSERT INTO millrace_rejects VALUES (1, 1799387400767, '1799387400767c2273d44f7dd00000000', '<DIRECTORY>/rows.csv', 'byte 4', 2, X'782c62', X'', '', 'column id: ''x'' is not a number.');
INSERT INTO millrace_rejects VALUES (4, 1799387403129, '17993874031298e92199f13f200000000', '<DIRECTORY>/rows.csv', 'byte 4', 2, X'782c62', X'', '', 'column id: ''x'' is not a number.');
INSERT INTO millrace_jobs VALUES (1, 1, 'run:paused', 'run:paused', 1, 1799387400647, 'PAUSED', 1799387401320, 'Paused by a user.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_a6ea1749f847e36a
bound.table=paused
bound.table.schema=<DATABASE>
clause.columns[]=
clause.partitions[]=
comment=
format=csv
format.CSV_RULES=OCEANBASE
format.EMPTY_FIELD_AS_NULL=FALSE
format.ENCODING=UTF8MB4
format.ESCAPE=\\\\
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY=
format.LINE_DELIMITER=\\n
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
name=run\\:paused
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
name=run\\:paused
property.max_error_number=1
source=file
source.path=<DIRECTORY>/rows.csv
table=paused
', NULL, 1799387400713, '');
INSERT INTO millrace_jobs VALUES (2, 1, 'load_halted', 'load_halted', 1, 1799387400689, 'HALTED', 1799387400779, '<DIRECTORY>/rows.csv byte 4, line 2, column id: ''x'' is not a number. To set this message''s bad rows aside and go on: RESUME ROUTINE LOAD FOR load_halted SKIP ERROR', '<DIRECTORY>/rows.csv', 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_a37f543bff8519cc
bound.table=halted
bound.table.schema=<DATABASE>
clause.columns[]=
clause.partitions[]=
comment=
format=csv
format.CSV_RULES=OCEANBASE
format.EMPTY_FIELD_AS_NULL=FALSE
format.ENCODING=UTF8MB4
format.ESCAPE=\\\\
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY=
format.LINE_DELIMITER=\\n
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
', NULL, 1799387400708, '');
INSERT INTO millrace_jobs VALUES (3, 1, 'load_loaded_csv_<HASH>', 'load_loaded_csv_<HASH>', 1, 1799387401948, 'PAUSED', 1799387402068, 'Paused by a user.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_bc39db4150c1b906
bound.table=loaded
bound.table.schema=<DATABASE>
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
format.LINE_DELIMITER=\\n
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
table.schema=<DATABASE>
', 'clause.columns[0]=id
clause.columns[1]=v
clause.partitions[]=
comment=millrace load
format=csv
format.ENCODING=UTF-8
format.ESCAPE=
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY="
format.LINE_DELIMITER=\\n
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
table.schema=<DATABASE>
', NULL, 1799387402012, '');
INSERT INTO millrace_jobs VALUES (4, 1, 'run:job@first:0d2b7299', '(stopped job 4)', 7, 1799387402957, 'STOPPED', 1799387403161, 'Finished.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_bae8bfda03b266f9
bound.table=finished
bound.table.schema=<DATABASE>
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
format.LINE_DELIMITER=\\n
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
name=run\\:job@first\\:0d2b7299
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
name=run\\:job@first\\:0d2b7299
property.max_error_number=1
source=file
source.path=<DIRECTORY>/rows.csv
table=finished
', NULL, 1799387403081, '');
INSERT INTO millrace_jobs VALUES (5, 1, 'run:job:89afad56', 'run:job:89afad56', 6, 1799387403778, 'HALTED', 1799387403939, '<DIRECTORY>/rows.csv byte 4, line 2, column id: ''x'' is not a number. To set this message''s bad rows aside and go on: RESUME ROUTINE LOAD FOR `run:job:89afad56` SKIP ERROR', '<DIRECTORY>/rows.csv', 'bound.columns.known[0]=id
bound.columns.known[1]=v
bound.columns.loaded[0]=id
bound.columns.loaded[1]=v
bound.id=millrace_mark_824181e1c9279184
bound.table=unfinished
bound.table.schema=<DATABASE>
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
format.LINE_DELIMITER=\\n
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
name=run\\:job\\:89afad56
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
name=run\\:job\\:89afad56
property.max_error_number=0
source=file
source.path=<DIRECTORY>/rows.csv
table=unfinished
', NULL, 1799387403882, '');
