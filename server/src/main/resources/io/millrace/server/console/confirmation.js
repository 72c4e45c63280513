// Prevents accidental actions.

import {COMMAND_TIMEOUT_MILLIS, callEndpoint} from './api.js';
import {createButton, createElement} from './dom.js';

/** Shows a modal dialog, and resolves to whether the user chose `confirmLabel`. Cancel has the initial focus. */
export function requestConfirmation(messages, confirmLabel) {
  const description = createElement('div', {}, ...messages.map(message => createElement('p', {}, message)));
  const dialog = createElement('dialog', {className: 'card', role: 'alertdialog', ariaLabel: confirmLabel},
    createElement('h2', {}, `${confirmLabel}?`),
    description,
    createElement('div', {className: 'actions'},
      createButton('Cancel', () => dialog.close()),
      createButton(confirmLabel, () => dialog.close('confirmed'), 'primary destructive')));
  document.querySelector('main').append(dialog);
  dialog.ariaDescribedByElements = [description];
  dialog.showModal();
  return new Promise(resolve => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(dialog.returnValue === 'confirmed');
  }));
}

/** Executes `script`, after a confirmation if the server reports that it may lose data. Resolves to `null` if cancelled. */
export async function executeScript(script, confirmLabel) {
  const sendScript = isConfirmed => callEndpoint('execute', {script, isConfirmed}, COMMAND_TIMEOUT_MILLIS);
  const response = await sendScript(false);
  if (response.risks.length === 0) return response;
  return await requestConfirmation(response.risks, confirmLabel) ? sendScript(true) : null;
}

/**
 * Ignores the second click of a double click, and the repeats of a held key, on the buttons in `.actions`. By then
 * another action may be under the pointer or have the focus.
 */
export function suppressRepeatedActivation() {
  const suppressIf = isRepeated => event => {
    if (isRepeated(event) && event.target.closest('.actions button')) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  document.addEventListener('click', suppressIf(event => event.detail > 1), {capture: true});
  document.addEventListener('keydown', suppressIf(event => event.repeat && event.key === 'Enter'), {capture: true});
}
