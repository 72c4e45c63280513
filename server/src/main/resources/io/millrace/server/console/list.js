// The page that lists all jobs.

import {canWrite} from './api.js';
import {createButton, createElement, createNumberCell, createTable, setBadgeState, setRowOrder, setText} from './dom.js';
import {formatNumber} from './format.js';
import {formatJobUrl, STATES} from './jobs.js';
import {createPlot} from './plot.js';

const NUMERIC_HEADERS = ['Loaded', 'Rejected', 'Rows/s', 'Lag'];
const STATE_ORDER = Object.values(STATES);
/** Jobs are sorted by ascending key, and then by name. */
const SORT_KEYS = {
  'Failed first': job => STATE_ORDER.indexOf(job.displayState),
  'Name': () => 0,
  'Greatest lag': job => -(job.lag ?? -1),
  'Highest rate': job => -(job.rate ?? -1),
  'Most loaded': job => -job.counters.loaded,
  'Most rejected': job => -job.counters.rejected,
};
const NAME_COLLATOR = new Intl.Collator('en', {numeric: true});

export function createListPage() {
  const body = createElement('tbody', {id: 'jobs'});
  const table = createTable('Jobs', ['Job', 'State', ...NUMERIC_HEADERS], body, 2);
  const emptyMessage = createElement('p', {className: 'muted', role: 'status'}, 'Loading…');
  const createLink = createElement('a', {href: '#create', className: 'button primary', hidden: true}, 'Create job');
  const textFilter = createElement('input', {type: 'search', placeholder: 'Filter', ariaLabel: 'Filter jobs', oninput: renderRows});
  const sortField = createElement('select', {ariaLabel: 'Sort order', onchange: renderRows},
    ...Object.keys(SORT_KEYS).map(label => createElement('option', {}, label)));
  const stateButtons = new Map([null, ...STATE_ORDER].map(state => [state, createButton('', () => selectState(state), `chip ${state?.severity ?? 'neutral'}`)]));
  const toolbar = createElement('div', {className: 'toolbar', hidden: true},
    createElement('div', {id: 'states', role: 'group', ariaLabel: 'Filter by state'}, ...stateButtons.values()), textFilter, sortField);
  let jobs = [];
  let isComplete = false;
  let rowsByJobKey = new Map();
  let selectedState = null;
  table.hidden = true;

  function selectState(state) {
    selectedState = state;
    renderRows();
  }

  function renderRows() {
    const matchesState = (job, state) => state === null || job.displayState === state;
    stateButtons.forEach((button, state) => {
      const jobCount = jobs.filter(job => matchesState(job, state)).length;
      setText(button, `${state?.label ?? 'All'} ${formatNumber(jobCount)}`);
      button.ariaPressed = state === selectedState;
      button.hidden = jobCount === 0 && state !== selectedState;
    });
    const getSortKey = SORT_KEYS[sortField.value];
    const matches = jobs
      .filter(job => matchesState(job, selectedState) && `${job.name}\n${job.route}`.toLowerCase().includes(textFilter.value.toLowerCase()))
      .sort((a, b) => getSortKey(a) - getSortKey(b) || NAME_COLLATOR.compare(a.name, b.name));
    setRowOrder(body, matches.map(job => rowsByJobKey.get(job.key).root));
    table.hidden = matches.length === 0;
    toolbar.hidden = jobs.length === 0;
    setText(emptyMessage, matches.length > 0 ? '' : jobs.length > 0 ? 'No job matches the filter.'
      : isComplete ? 'No jobs exist.' : 'No jobs can be shown, because a datasource cannot be read.');
  }

  function updatePage(newJobs, isListComplete) {
    [jobs, isComplete] = [newJobs, isListComplete];
    // Rows are updated in place, which preserves the focus and the selection.
    rowsByJobKey = new Map(jobs.map(job => [job.key, rowsByJobKey.get(job.key) ?? createJobRow(job.name)]));
    jobs.forEach(job => rowsByJobKey.get(job.key).updateRow(job));
    createLink.hidden = !canWrite();
    renderRows();
  }

  return {
    title: 'Jobs',
    updatePage,
    root: createElement('div', {},
      createElement('div', {className: 'title'},
        createElement('h1', {tabIndex: -1}, 'Jobs'), createElement('div', {className: 'actions'}, createLink)),
      createElement('section', {className: 'card'}, toolbar, table, emptyMessage)),
  };
}

function createJobRow(name) {
  const [route, reason, lagUnit] = ['', 'reason', ''].map(className => createElement('small', {className}));
  const [badge, loaded, rejected, rate, lag] = Array.from({length: 5}, () => createElement('span'));
  const plots = [createPlot('rate'), createPlot('lag')];
  const createSparkline = (plot, ...text) => createElement('div', {className: 'sparkline'}, createElement('div', {}, ...text), plot.root);
  const cells = [loaded, rejected, createSparkline(plots[0], rate), createSparkline(plots[1], lag, lagUnit)].map(createNumberCell);
  // A narrow window shows these labels instead of the table's header.
  cells.forEach((cell, i) => cell.dataset.label = NUMERIC_HEADERS[i]);
  const root = createElement('tr', {},
    createElement('th', {scope: 'row'}, createElement('a', {href: formatJobUrl(name)}, name), route, reason),
    createElement('td', {}, badge), ...cells);

  function updateRow(job) {
    root.className = job.displayState.severity;
    setText(route, job.route);
    setText(reason, job.displayState === STATES.failed ? job.status.reason : job.displayState === STATES.retrying ? job.warnings.join(' ') : '');
    setBadgeState(badge, job.displayState);
    setText(loaded, formatNumber(job.counters.loaded));
    setText(rejected, formatNumber(job.counters.rejected));
    setText(rate, formatNumber(job.rate));
    setText(lag, formatNumber(job.lag));
    setText(lagUnit, job.lag === null ? '' : job.lagUnit);
    plots.forEach(plot => plot.updatePlot(job.history));
  }

  return {root, updateRow};
}
