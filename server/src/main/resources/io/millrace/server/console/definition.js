// The definition of a job: the user's own settings, or on request all settings.

import {createCard, createElement, setText} from './dom.js';

export function createDefinitionCard() {
  const text = createElement('pre', {id: 'definition', tabIndex: 0, role: 'region', ariaLabel: 'Definition'});
  const defaultsCheckbox = createElement('input', {type: 'checkbox', onchange: () => updateCard(currentJob)});
  let currentJob;

  function updateCard(job) {
    currentJob = job;
    setText(text, (defaultsCheckbox.checked ? job.fullDefinition : job.userDefinition) || 'The definition cannot be read.');
  }

  return {
    root: createCard('Definition', createElement('label', {className: 'checkbox'}, defaultsCheckbox, 'Show defaults'), text),
    updateCard,
  };
}
