// Fetches the jobs, derives their displayed state, and keeps their recent samples for the plots.

import {callEndpoint} from './api.js';
import {formatCount} from './format.js';

/** The displayed states, most urgent first. */
export const STATES = {
  failed: {label: 'Failed', severity: 'error'},
  retrying: {label: 'Retrying', severity: 'warning'},
  unassigned: {label: 'Unassigned', severity: 'warning'},
  paused: {label: 'Paused', severity: 'neutral'},
  running: {label: 'Running', severity: 'success'},
  stopped: {label: 'Stopped', severity: 'neutral'},
};
export const HISTORY_MILLIS = 120_000;
/** Longer than a batch interval, so that the rate does not fluctuate with each commit. */
const RATE_WINDOW_MILLIS = 4_000;
const MIN_RATE_WINDOW_MILLIS = 1_500;
const LAG_UNITS = {kafka: 'messages', kinesis: 'ms', file: 'bytes'};
/** A status that release 0.1.0 stored has an error code but no remediations. */
const DEFAULT_ACTIONS_BY_ERROR_CODE = {INVALID_ROW: ['SKIP_ROW'], UNRESOLVED_BATCH: ['RESOLVE_BATCH']};

let historiesByJobKey = new Map();

export const formatJobUrl = name => `#${new URLSearchParams({job: name})}`;

export async function fetchJobs() {
  const {jobs: summaries, warnings} = await callEndpoint('jobs', {});
  const time = performance.now();
  const jobs = summaries.map(summary => addHistory(createJob(summary), time));
  historiesByJobKey = new Map(jobs.map(job => [job.key, job.history]));
  return {jobs, warnings};
}

function createJob(summary) {
  const actions = summary.status.remediations.map(remediation => remediation.action);
  return {
    ...summary,
    key: `${summary.id} ${summary.name}`,
    route: `${summary.source} → ${summary.table ?? formatCount(summary.tableCount, 'table')}`,
    displayState: getDisplayState(summary),
    warnings: [
      summary.isLedgerReadOnly && 'The database is read-only, so no process can load this job.',
      summary.isUnassigned && 'No process is running this job.',
      summary.lastError,
    ].filter(Boolean),
    remediationActions: actions.length > 0 ? actions : DEFAULT_ACTIONS_BY_ERROR_CODE[summary.errorCode] ?? [],
    lagUnit: LAG_UNITS[summary.source] ?? '',
  };
}

function getDisplayState({state, isUnassigned, isLedgerReadOnly, lastError}) {
  if (state !== 'RUNNING') return {HALTED: STATES.failed, PAUSED: STATES.paused, STOPPED: STATES.stopped}[state];
  if (isUnassigned) return STATES.unassigned;
  return isLedgerReadOnly || lastError ? STATES.retrying : STATES.running;
}

function addHistory(job, time) {
  const samples = (historiesByJobKey.get(job.key) ?? []).filter(sample => time - sample.time < HISTORY_MILLIS);
  const baseline = samples.findLast(sample => time - sample.time >= RATE_WINDOW_MILLIS) ?? samples[0];
  const rowCount = job.counters.read;
  const elapsedMillis = time - (baseline?.time ?? time);
  const rate = elapsedMillis < MIN_RATE_WINDOW_MILLIS ? null : Math.max(0, Math.round((rowCount - baseline.rowCount) * 1000 / elapsedMillis));
  return {...job, rate, history: [...samples, {time, rowCount, rate, lag: job.lag}]};
}
