// The counters of each table, on the page of a job that loads many.

import {createCard, createElement, createNumberCell, createTable, setChildren, setText} from './dom.js';
import {formatNumber} from './format.js';

export const COUNTERS = {Loaded: 'loaded', Filtered: 'filtered', Ignored: 'ignored', Rejected: 'rejected'};

export function createTablesCard() {
  const body = createElement('tbody', {id: 'tables'});
  const note = createElement('p', {className: 'muted'});
  const filter = createElement('input', {type: 'search', placeholder: 'Filter', ariaLabel: 'Filter tables', oninput: renderRows});
  const root = createCard('Tables', filter, createTable('Tables', ['Table', ...Object.keys(COUNTERS)], body, 1), note);
  let tables = [];

  function renderRows() {
    const matches = tables.filter(table => (table.name ?? '').toLowerCase().includes(filter.value.toLowerCase()));
    setChildren(body, matches.map(createTableRow));
    setText(note, tables.length === 0 ? 'No rows have been read.' : matches.length === 0 ? 'No table matches the filter.' : '');
  }

  function updateCard(job) {
    root.hidden = job.table !== null;
    tables = job.tables.toSorted((a, b) => b.counters.rejected - a.counters.rejected);
    renderRows();
  }

  return {root, updateCard};
}

const createTableRow = ({name, counters}) => createElement('tr', {},
  createElement('td', {className: name === null ? 'muted' : ''}, name ?? '(no table)'),
  ...Object.values(COUNTERS).map(key => createNumberCell(formatNumber(counters[key]))));
