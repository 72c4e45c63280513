// The page of one job.

import {BUTTON_ACTIONS, createActionGroup, STATE_ACTIONS} from './actions.js';
import {createAlterCard} from './alter.js';
import {callEndpoint, canWrite} from './api.js';
import {createDefinitionCard} from './definition.js';
import {createCard, createElement, setBadgeState, setChildren, setText, setVisible} from './dom.js';
import {formatNumber} from './format.js';
import {createNote} from './note.js';
import {createPlot} from './plot.js';
import {createRejectsCard} from './rejects.js';
import {createSplitsCard} from './splits.js';
import {COUNTERS, createTablesCard} from './tables.js';

/** Creates the page, which calls `refreshPage` after each statement that it executes. */
export function createJobPage(name, refreshPage) {
  const badge = createElement('span', {hidden: true});
  const subtitle = createElement('p', {className: 'muted'}, 'Loading…');
  const counters = createElement('dl', {className: 'counters'});
  const actions = createActionGroup('outcome', STATE_ACTIONS, refreshPage);
  const alterCard = createAlterCard(name, actions.showResponse);
  const status = createNote('reason', {buttonActions: BUTTON_ACTIONS, reviewStatements: alterCard.openEditor});
  const cards = [
    createPlotCard('Rate', 'rate', () => 'rows/s'), createPlotCard('Lag', 'lag', job => job.lagUnit),
    createTablesCard(), createRejectsCard(name, refreshPage), createSplitsCard(), createDefinitionCard(),
  ];
  const [rate, lag, tables, rejects, splits, definition] = cards.map(card => card.root);
  const details = createElement('div', {hidden: true}, counters,
    createElement('div', {className: 'pair'}, rate, lag), tables, rejects, createElement('div', {className: 'pair'}, splits, definition));
  [alterCard.openButton, ...actions.buttons].forEach(button => button.hidden = true);

  function renderHeader(job, isComplete) {
    const isAlterable = Boolean(job) && job.state !== 'STOPPED' && canWrite();
    setVisible(alterCard.openButton, isAlterable);
    if (job && !isAlterable) setVisible(alterCard.root, false);
    badge.hidden = !job;
    setText(subtitle, job ? `${job.route} in ${job.database}` : '');
    if (job) {
      setBadgeState(badge, job.displayState);
      status.showMessages([job.status, ...job.warnings], job.displayState.severity, isAlterable);
    } else if (isComplete) {
      status.showMessages(['This job does not exist.'], 'neutral');
    } else {
      status.showMessages(['The state of this job is unknown, because a datasource cannot be read.'], 'warning');
    }
  }

  async function updatePage(jobs, isComplete, isLatest) {
    const summary = jobs.find(candidate => candidate.name === name);
    const job = summary && {...summary, ...await callEndpoint('job', {job: name})};
    if (!isLatest()) return;
    renderHeader(job, isComplete);
    actions.updateActions(job);
    setVisible(details, Boolean(job));
    if (!job) return;
    setChildren(counters, Object.entries(COUNTERS).map(([label, key]) => createElement('div', {className: 'card'},
      createElement('dt', {}, label), createElement('dd', {}, formatNumber(job.counters[key])))));
    [alterCard, ...cards].forEach(card => card.updateCard(job));
  }

  return {
    title: name,
    updatePage,
    showResponse: actions.showResponse,
    root: createElement('div', {},
      createElement('a', {href: '#'}, '← All jobs'),
      createElement('div', {className: 'title'}, createElement('h1', {tabIndex: -1}, name), badge,
        createElement('div', {className: 'actions'}, alterCard.openButton, ...actions.buttons)),
      subtitle, status.root, actions.note, alterCard.root, details),
  };
}

function createPlotCard(title, metric, getUnit) {
  const [value, unit] = [createElement('span'), createElement('span', {className: 'muted'})];
  const plot = createPlot(metric);
  return {
    root: createCard(title, createElement('p', {className: 'metric'}, value, ' ', unit), plot.root),
    updateCard(job) {
      setText(value, formatNumber(job[metric]));
      setText(unit, getUnit(job));
      plot.updatePlot(job.history);
    },
  };
}
