// A live region that shows a reason and its remediations.

import {createButton, createElement, setChildren} from './dom.js';

/**
 * @param buttonActions the remediations that are omitted, because the page has a control for them
 * @param reviewStatements opens a remediation's statements in an editor; without it, they are shown as text
 */
export function createNote(id, {buttonActions = [], reviewStatements} = {}) {
  const root = createElement('div', {id, role: 'status'});

  function createRemediation({purpose, statements, sentence}, isEditable) {
    if (!statements || !isEditable) return createElement('p', {}, sentence);
    const button = createButton('Review statements', () => reviewStatements(statements));
    button.title = statements;
    return createElement('p', {}, `${purpose}: `, button);
  }

  return {
    root,
    /** Shows each of `messages`, which is a string or has a `reason` and `remediations`. */
    showMessages(messages, severity, isEditable = false) {
      root.className = `note ${severity}`;
      setChildren(root, messages.filter(Boolean).flatMap(message => {
        const {reason, remediations = []} = typeof message === 'string' ? {reason: message} : message;
        // A syntax error has an excerpt, with a caret below the position.
        const className = /^[\s|]*\^/m.test(reason) ? 'excerpt' : '';
        return [
          ...reason ? [createElement('p', {className}, reason)] : [],
          ...remediations.filter(({action}) => !buttonActions.includes(action)).map(item => createRemediation(item, isEditable)),
        ];
      }));
    },
    clearMessages: () => root.replaceChildren(),
  };
}
