// The page that creates a job: it infers a script from a topic, previews its rows, and executes it.

import {ApiError, callEndpoint, canWrite, COMMAND_TIMEOUT_MILLIS, quoteString} from './api.js';
import {executeScript, requestConfirmation} from './confirmation.js';
import {createCard, createElement, setText} from './dom.js';
import {createEditor} from './editor.js';
import {createNote} from './note.js';
import {createPreviewCards} from './preview.js';
import {createTopicForm} from './topic.js';

/** The inferred script has this placeholder instead of a secret of the form, so that the editor does not show it. */
const SECRET_PLACEHOLDER = /'\$\{form:([^}']+)}'/g;

/** `handleCreation` receives the response to a successful script. */
export function createNewJobPage(handleCreation) {
  const form = createTopicForm(inferScript);
  const inferenceNote = createNote('inference-outcome');
  const editor = createEditor('Statements', 'script-outcome');
  const preview = createElement('div', {id: 'preview'});
  const accessNote = createElement('p', {className: 'muted'}, 'Loading…');
  const content = createElement('div', {hidden: true},
    createCard('1. Topic', form.root, inferenceNote.root),
    createCard('2. Statements', editor.field, editor.note, createElement('div', {className: 'actions'},
      editor.createScriptButton('Preview rows', 'Reading messages…', previewScript),
      editor.createScriptButton('Create job', 'Executing…', createJob, 'primary'))),
    preview);
  let inferredScript = '';
  let isInferring = false;
  editor.field.placeholder = 'Infer the statements from a topic, or enter any CREATE ROUTINE LOAD.';
  editor.field.addEventListener('input', () => preview.replaceChildren());

  async function inferScript() {
    const isEdited = editor.field.value.trim() !== '' && editor.field.value !== inferredScript;
    if (isInferring || (isEdited && !await requestConfirmation(['Your changes to the statements will be lost.'], 'Infer again'))) return;
    isInferring = true;
    inferenceNote.showMessages(['Sampling the topic…'], 'neutral');
    try {
      const {script, warnings} = await callEndpoint('infer', form.readRequest(), COMMAND_TIMEOUT_MILLIS);
      inferenceNote.showMessages(warnings, 'neutral');
      editor.setScript(script);
      inferredScript = editor.field.value;
      preview.replaceChildren();
      editor.field.setSelectionRange(0, 0);
      editor.field.focus();
    } catch (error) {
      inferenceNote.showMessages([error], 'error');
    }
    isInferring = false;
  }

  function resolveSecrets(script) {
    return script.replace(SECRET_PLACEHOLDER, (_, key) => {
      const {sourceOptions, formatOptions} = form.readRequest();
      const secret = new Map(Object.entries({...sourceOptions, ...formatOptions})).get(key);
      if (secret === undefined) throw new ApiError({reason: `The form has no value for ${key}. Enter it there, or replace \${form:${key}}.`});
      return quoteString(secret);
    });
  }

  async function previewScript(script) {
    preview.replaceChildren();
    const response = await callEndpoint('preview', {script: resolveSecrets(script)}, COMMAND_TIMEOUT_MILLIS);
    if (script !== editor.field.value) return;
    preview.replaceChildren(...createPreviewCards(response));
    preview.querySelector('h2').focus();
    preview.scrollIntoView({block: 'nearest'});
  }

  async function createJob(script) {
    const response = await executeScript(resolveSecrets(script), 'Create job');
    if (response) handleCreation(response);
  }

  return {
    title: 'Create job',
    updatePage(jobs) {
      content.hidden = !canWrite();
      setText(accessNote, canWrite() ? '' : 'The read token cannot create jobs. Sign in with the API token.');
      form.suggestBrokers(jobs.map(job => job.brokers));
    },
    root: createElement('div', {},
      createElement('a', {href: '#'}, '← All jobs'), createElement('h1', {tabIndex: -1}, 'Create job'), accessNote, content),
  };
}
