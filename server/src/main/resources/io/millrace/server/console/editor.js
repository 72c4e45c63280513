// A text area for a script, with buttons that send it to the server.

import {createButton, createElement} from './dom.js';
import {createNote} from './note.js';

const MIN_ROW_COUNT = 6;
const MAX_ROW_COUNT = 28;

export function createEditor(label, noteId) {
  const field = createElement('textarea', {ariaLabel: label, rows: MIN_ROW_COUNT, spellcheck: false, autocapitalize: 'off'});
  const note = createNote(noteId);
  const fitRows = () => field.rows = Math.min(MAX_ROW_COUNT, Math.max(MIN_ROW_COUNT, field.value.split('\n').length + 1));
  let isBusy = false;
  field.addEventListener('input', fitRows);

  /** Creates a button that awaits `handleScript` and shows its error. Clicks are ignored until it has completed. */
  function createScriptButton(buttonLabel, progressText, handleScript, className) {
    return createButton(buttonLabel, async () => {
      if (isBusy) return;
      isBusy = true;
      note.showMessages([progressText], 'neutral pending');
      try {
        await handleScript(field.value);
        note.clearMessages();
      } catch (error) {
        note.showMessages([error], 'error');
      }
      isBusy = false;
    }, className);
  }

  function setScript(script) {
    field.value = script;
    fitRows();
    note.clearMessages();
  }

  return {field, note: note.root, createScriptButton, setScript};
}
