-- A ledger of format 1. It never changes: every later build must open it.
-- The test fills in what stands between < and >.

CREATE TABLE millrace_jobs (
    job_id BIGINT NOT NULL PRIMARY KEY,
    format INTEGER NOT NULL,
    name TEXT NOT NULL,
    live_name TEXT UNIQUE,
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
    raw <BINARY> NOT NULL,
    head <BINARY>,
    envelope TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (job_id, reject_id));

INSERT INTO millrace_jobs VALUES (1, 1, 'j', 'j', 2, 1799140780859, 'PAUSED', 1799140781126, 'Paused by a user.', NULL, 'bound.columns.known[0]=id
bound.columns.known[1]=name
bound.columns.loaded[0]=id
bound.columns.loaded[1]=name
bound.id=<TABLE_ID>
bound.table=t
bound.table.schema=public
clause.columns[0]=id
clause.columns[1]=name
clause.partitions[]=
comment=caf\u00E9
format=csv
format.EMPTY_FIELD_AS_NULL=FALSE
format.ENCODING=UTF8MB4
format.ESCAPE=\\
format.FIELD_DELIMITER=,
format.FIELD_OPTIONALLY_ENCLOSED_BY=
format.LINE_DELIMITER=\n
format.NULL_IF[]=
format.SKIP_BLANK_LINES=FALSE
format.TRIM_SPACE=FALSE
format.allow_missing_columns=FALSE
mode=IGNORE
name=j
property.desired_concurrent_number=2
property.exec_mem_limit=2147483648
property.load_to_single_tablet=false
property.max_batch_interval=60
property.max_batch_rows=10000000
property.max_batch_size=1073741824
property.max_error_number=1
property.max_filter_ratio=0.0
property.send_batch_parallelism=1
property.timezone=UTC
source=kafka
source.bootstrap.servers=<BROKER>
source.kafka_offsets=OFFSET_BEGINNING
source.kafka_topic=<TOPIC>
source.security.protocol=PLAINTEXT
source.ssl.key.password=${secret\:6cb03ffb-7e27-4ec3-85ac-e8ccc6be49af}
table=t
where=AND
where.0=GREATER
where.0.0=column id
where.0.1=number 0
where.1=NOT
where.1.0=LIKE
where.1.0.0=column name
where.1.0.1=text z%
', 'clause.columns[0]=id
clause.columns[1]=name
clause.partitions[]=
comment=caf\u00E9
format=csv
format.FIELD_DELIMITER=,
mode=IGNORE
name=j
property.desired_concurrent_number=2
property.max_error_number=1
property.max_filter_ratio=0.5
source=kafka
source.bootstrap.servers=<BROKER>
source.kafka_offsets=OFFSET_BEGINNING
source.kafka_topic=<TOPIC>
source.ssl.key.password=${secret\:6cb03ffb-7e27-4ec3-85ac-e8ccc6be49af}
table=t
where=AND
where.0=GREATER
where.0.0=column id
where.0.1=number 0
where.1=NOT
where.1.0=LIKE
where.1.0.0=column name
where.1.0.1=text z%
', NULL, 1799140780906, '');
INSERT INTO millrace_progress VALUES (1, '<TOPIC>-0', '', '3:0:<TOPIC_ID>', 1, 1, 0, 1, 0, 9, 2, 76, 1799140780859, 3, 1, false, '');
INSERT INTO millrace_progress VALUES (1, '<TOPIC>-1', '', '1:0:<TOPIC_ID>', 1, 0, 0, 0, 0, 3, 1, 84, 1799140780859, 1, 0, false, '');
INSERT INTO millrace_rejects VALUES (1, 1799140781055, '179914078105599fa83e8be6900000000', '<TOPIC>-0', 'offset 1', 1, <RAW>, NULL, 'topic=<TOPIC>&partition=0&offset=1', 'column id: ''x'' is not a number.');
