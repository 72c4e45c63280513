// The result of a dry run.

import {createElement, createNumberCell, createTable} from './dom.js';
import {formatCount, formatNumber} from './format.js';

const OUTCOMES = {WRITTEN: 'Written', DELETED: 'Deleted', FILTERED: 'Filtered', IGNORED: 'Ignored', REJECTED: 'Rejected'};

/** Returns a card for each job in the response of the endpoint `preview`. */
export const createPreviewCards = ({previews, warnings}) => previews.map((preview, i) =>
  createElement('section', {className: 'card'},
    createElement('h2', {tabIndex: -1}, `3. Preview of ${preview.job}`),
    ...(i === 0 ? warnings : []).map(warning => createElement('p', {className: 'note warning'}, warning)),
    createElement('p', {className: 'muted'},
      `${formatCount(preview.messageCount, 'message')} read. No rows were written. Database constraints and triggers were not checked.`),
    createTableSummary(preview.tables),
    ...preview.statements.length === 0 ? []
      : [createElement('h3', {}, 'The job would run'), createElement('pre', {}, preview.statements.map(sql => `${sql};`).join('\n'))],
    ...Object.keys(OUTCOMES).flatMap(outcome => createOutcomeSection(preview, outcome))));

const createTableSummary = tables => tables.length === 0 ? ''
  : createTable('Tables', ['Table', 'Write mode', 'Write method', ...Object.values(OUTCOMES)],
    createElement('tbody', {}, ...tables.map(table => createElement('tr', {},
      ...[table.name, table.writeMode, table.writeMethod].map(text => createElement('td', {}, text)),
      ...Object.keys(OUTCOMES).map(outcome => createNumberCell(formatNumber(table.rowCounts[outcome] ?? 0)))))), 3);

function createOutcomeSection({rowCounts, rows: rowsByOutcome, tables}, outcome) {
  const rows = rowsByOutcome[outcome] ?? [];
  if (rows.length === 0) return [];
  const label = `${formatCount(rowCounts[outcome], 'row')} would be ${OUTCOMES[outcome].toLowerCase()}`;
  const heading = createElement('h3', {}, rows.length < rowCounts[outcome] ? `${label}. The first ${rows.length}:` : label);
  if (outcome === 'FILTERED' || outcome === 'IGNORED') return [heading, createRowTable(label, ['Row'], rows)];
  if (outcome === 'REJECTED') return [heading, createRowTable(label, ['Row', 'Reason'], rows)];
  return [heading, ...tables.flatMap(table => {
    const tableRows = rows.filter(row => row.table === table.name);
    return tableRows.length === 0 ? []
      : [tables.length > 1 ? createElement('h4', {}, table.name) : '', createRowTable(`${label}: ${table.name}`, table.columns, tableRows)];
  })];
}

const createRowTable = (label, columns, rows) =>
  createTable(label, ['Location', ...columns], createElement('tbody', {}, ...rows.map(row => createElement('tr', {},
    createElement('td', {className: 'muted'}, row.location),
    // A TRUNCATE has no values.
    ...row.values.length === 0 ? [createElement('td', {colSpan: columns.length}, '(all rows)')] : row.values.map(createValueCell),
    row.reason ? createElement('td', {className: 'reason'}, row.reason) : ''))));

const createValueCell = value =>
  createElement('td', {}, value === null ? createElement('em', {className: 'muted'}, 'NULL') : createElement('code', {}, value));
