// The editor for the ALTER of one job.

import {quoteIdentifier} from './api.js';
import {executeScript} from './confirmation.js';
import {createButton, createCard, createElement, setText} from './dom.js';
import {createEditor} from './editor.js';

const EXAMPLES = `COLUMNS (id, name, total = price * quantity)
WHERE total > 0
PROPERTIES ('max_error_number' = '100')
FROM STREAM (FORMAT = (DATE_FORMAT = 'DD/MM/YYYY'))`;

/** Creates the card, and the button that opens it. `handleResponse` receives the response to a successful script. */
export function createAlterCard(jobName, handleResponse) {
  const template = `ALTER ROUTINE LOAD FOR ${quoteIdentifier(jobName)}\n`;
  const editor = createEditor('ALTER statement', 'alter-outcome');
  const openButton = createButton('Alter', () => openEditor(editor.field.value));
  const definition = createElement('pre');
  const root = createCard('Alter',
    createElement('p', {className: 'muted'},
      'Specify only what changes. A clause replaces the current one, and settings merge by key. A running job is paused for the change and then resumed.'),
    editor.field,
    createElement('details', {}, createElement('summary', {}, 'Current definition'), definition),
    createElement('details', {}, createElement('summary', {}, 'Examples of clauses'), createElement('pre', {}, EXAMPLES)),
    editor.note,
    createElement('div', {className: 'actions'},
      createButton('Cancel', closeEditor), editor.createScriptButton('Apply', 'Executing…', applyScript, 'primary')));
  root.hidden = true;
  editor.setScript(template);

  function openEditor(script) {
    editor.setScript(script);
    root.hidden = false;
    editor.field.focus();
  }

  function closeEditor() {
    editor.setScript(template);
    root.hidden = true;
    openButton.focus();
  }

  async function applyScript(script) {
    const response = await executeScript(script, 'Apply');
    if (!response) return;
    closeEditor();
    await handleResponse(response);
  }

  return {root, openButton, openEditor, updateCard: job => setText(definition, job.userDefinition)};
}
