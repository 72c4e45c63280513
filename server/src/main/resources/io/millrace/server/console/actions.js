// The buttons that execute a job's statements, and the note with the outcome of the last one.

import {canWrite, quoteIdentifier} from './api.js';
import {executeScript} from './confirmation.js';
import {createButton, setText, setVisible} from './dom.js';
import {STATES} from './jobs.js';
import {createNote} from './note.js';

/** The remediations for which the job's page has a control. */
export const BUTTON_ACTIONS = ['RESUME', 'PAUSE', 'STOP', 'SKIP_ROW', 'RESOLVE_BATCH', 'FORCE_REPLAY', 'FORCE_DROP', 'SHOW_REJECTS'];

const isLive = job => job.state !== 'STOPPED';
const hasRemediation = action => job => job.remediationActions.includes(action);
const defineResumeAction = (label, action, suffix) =>
  ({label, isVisible: hasRemediation(action), formatScript: name => `RESUME ROUTINE LOAD FOR ${name} ${suffix}`, isStateChange: true});

/** One button both pauses and resumes, so that it keeps the focus. */
export const STATE_ACTIONS = [{
  label: job => job.state === 'RUNNING' ? 'Pause' : 'Resume',
  className: 'primary',
  isVisible: isLive,
  formatScript: (name, job) => `${job.state === 'RUNNING' ? 'PAUSE' : 'RESUME'} ROUTINE LOAD FOR ${name}`,
  isStateChange: true,
},
defineResumeAction('Skip invalid row', 'SKIP_ROW', 'SKIP ERROR'),
defineResumeAction('Assume loaded', 'RESOLVE_BATCH', 'ASSUME LOADED'),
defineResumeAction('Assume not loaded', 'RESOLVE_BATCH', 'ASSUME NOT LOADED'),
{
  label: 'Stop',
  className: 'destructive',
  isVisible: isLive,
  formatScript: name => `STOP ROUTINE LOAD FOR ${name}`,
}, {
  label: 'Drop',
  className: 'destructive',
  isVisible: job => !isLive(job),
  formatScript: (name, job) => `DROP ROUTINE LOAD FOR ${name}${job.rejectCount > 0 ? ' FORCE' : ''}`,
}, {
  label: 'Force drop',
  className: 'destructive',
  isVisible: hasRemediation('FORCE_DROP'),
  formatScript: name => `DROP ROUTINE LOAD FOR ${name} FORCE`,
}];

export const REJECT_ACTIONS = [{
  label: 'Replay',
  isVisible: job => isLive(job) && job.rejectCount > 0,
  formatScript: name => `REPLAY ROUTINE LOAD ERRORS FOR ${name}`,
}, {
  label: 'Force replay',
  className: 'destructive',
  isVisible: hasRemediation('FORCE_REPLAY'),
  formatScript: name => `REPLAY ROUTINE LOAD ERRORS FOR ${name} FORCE`,
}, {
  label: 'Purge',
  className: 'destructive',
  isVisible: job => job.rejectCount > 0,
  formatScript: name => `PURGE ROUTINE LOAD ERRORS FOR ${name}`,
}];

/** Creates a button for each of `actions`. `refreshPage` must call `updateActions` before it resolves. */
export function createActionGroup(noteId, actions, refreshPage) {
  const note = createNote(noteId, {buttonActions: BUTTON_ACTIONS});
  const buttons = actions.map(action => createButton('', () => executeAction(action), action.className));
  const getLabel = action => typeof action.label === 'string' ? action.label : action.label(job);
  const getJobVersion = () => `${job?.key} ${job?.revision}`;
  let job;
  let isExecuting = false;
  /** The outcome of the last action, until the job changes again. */
  let outcome;

  async function executeAction(action) {
    if (isExecuting) return;
    isExecuting = true;
    outcome = undefined;
    note.showMessages(['Executing…'], 'neutral pending');
    try {
      const response = await executeScript(action.formatScript(quoteIdentifier(job.name), job), getLabel(action));
      // A cancelled action needs no refresh, during which the buttons would ignore clicks.
      if (response) await showResponse(response, action.isStateChange);
    } catch (error) {
      await refreshPage();
      outcome = {messages: [error], severity: 'error', jobVersion: getJobVersion()};
    }
    isExecuting = false;
    updateActions(job);
  }

  async function showResponse(response, isStateChange = false) {
    await refreshPage();
    outcome = response ? {...describeResults(response.results), jobVersion: getJobVersion()} : undefined;
    if (outcome && isStateChange && job?.displayState === STATES.failed) {
      Object.assign(outcome, {messages: ['The job was resumed, and failed again.'], severity: 'warning'});
    }
    updateActions(job);
  }

  function updateActions(newJob) {
    job = newJob;
    if (outcome?.jobVersion !== getJobVersion()) outcome = undefined;
    const errorActions = outcome?.messages.flatMap(message => message.remediations ?? []).map(({action}) => action) ?? [];
    const jobWithActions = job && {...job, remediationActions: [...job.remediationActions, ...errorActions]};
    actions.forEach((action, i) => {
      const isVisible = Boolean(job) && canWrite() && action.isVisible(jobWithActions);
      if (isVisible) setText(buttons[i], getLabel(action));
      setVisible(buttons[i], isVisible);
    });
    if (isExecuting) return;
    const hasProblem = ['error', 'warning'].includes(job?.displayState.severity);
    note.showMessages(outcome?.messages ?? [], outcome?.severity === 'success' && hasProblem ? 'neutral' : outcome?.severity ?? 'neutral');
  }

  return {buttons, note: note.root, showResponse, updateActions};
}

function describeResults(results) {
  const replayCounts = results.filter(result => result.columns.includes('StillRejected')).flatMap(result => result.rows);
  return {
    messages: [
      ...results.flatMap(result => result.notices),
      ...replayCounts.map(([loaded, filtered, ignored, rejected]) =>
        `Replayed: ${loaded} loaded, ${filtered} filtered, ${ignored} ignored, ${rejected} still rejected.`),
    ],
    severity: replayCounts.some(([, , , rejected]) => Number(rejected) > 0) ? 'warning' : 'success',
  };
}
