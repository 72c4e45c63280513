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
INSERT INTO "millrace_jobs" VALUES(1,1,'unresolved','unresolved',1,1799400236041,'HALTED',1799400236444,'The batch datax_doris_writer_2bd235ad-a486-4e9c-996e-2506f43c5880, with 2 rows of <DIRECTORY>/loaded.csv from [0:1:0:0:0:0] to [13:4:1372073378:13:3598800469053503:0], may be loaded or not, and Doris at jdbc:mysql://127.0.0.1:36555/db no longer knows. Look in the table. Then run one of: RESUME ROUTINE LOAD FOR unresolved ASSUME LOADED; RESUME ROUTINE LOAD FOR unresolved ASSUME NOT LOADED',NULL,'bound.columns.known[0]=id
bound.columns.known[1]=name
bound.columns.loaded[0]=id
bound.columns.loaded[1]=name
bound.id=
bound.table=t
bound.table.schema=db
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
format.SKIP_HEADER=1
format.STRICT_QUOTES=FALSE
format.TRIM_SPACE=FALSE
format.UNQUOTED_NULL=TRUE
format.allow_extra_columns=FALSE
format.allow_missing_columns=FALSE
format.trim_double_quotes=FALSE
mode=INSERT
name=unresolved
property.datasource=doris
property.desired_concurrent_number=1
property.exec_mem_limit=2147483648
property.implicit_op=false
property.ledger=target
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
source.path=<DIRECTORY>/loaded.csv
table=t
','clause.columns[]=
clause.partitions[]=
comment=
format=csv
format.FIELD_DELIMITER=,
format.SKIP_HEADER=1
mode=INSERT
name=unresolved
property.datasource=doris
property.ledger=target
source=file
source.path=<DIRECTORY>/loaded.csv
table=t
',NULL,1799400236122,'');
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
INSERT INTO "millrace_progress" VALUES(1,'<DIRECTORY>/loaded.csv','','0:1:0:0:0:0',0,0,0,0,0,0,0,0,1799400236041,0,0,0,'setting.counts0[0]=2
setting.counts0[10]=0
setting.counts0[1]=0
setting.counts0[2]=0
setting.counts0[3]=0
setting.counts0[4]=0
setting.counts0[5]=8
setting.counts0[6]=1
setting.counts0[7]=27
setting.counts0[8]=1799400236041
setting.counts0[9]=2
setting.parcels[0]=datax_doris_writer_2bd235ad-a486-4e9c-996e-2506f43c5880
setting.parcels[1]=2
setting.parcels[2]=datax_doris_writer_f94d20bc-5848-438c-93fa-18f64f101f05\ncolumn_separator\n\\x09\ncolumns\n`id`,`name`\nformat\ncsv\nline_delimiter\n\\x0a
setting.parcels[3]=d4892222-9c8e-38ca-8b49-b9dfb8857636-1-7203271027301176937
setting.split0[0]=<DIRECTORY>/loaded.csv
setting.split0[1]=13\:4\:1372073378\:13\:3598800469053503\:0
setting.split0[2]=false
setting.state[0]=true
setting.state[1]=ASKED
setting.state[2]=1
');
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
