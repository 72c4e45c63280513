// The rejected rows of a job, newest first. A page is fetched only when it is selected or the rows have changed.

import {createActionGroup, REJECT_ACTIONS} from './actions.js';
import {callEndpoint} from './api.js';
import {createButton, createElement, createTable, setChildren, setRowOrder, setText, setVisible} from './dom.js';
import {formatCount, formatTime} from './format.js';

export function createRejectsCard(jobName, refreshPage) {
  const body = createElement('tbody', {id: 'rejects'});
  const table = createTable('Rejected rows', ['Location', 'Row and reason'], body);
  const summary = createElement('span', {id: 'reject-summary', className: 'muted'});
  const error = createElement('p', {className: 'note error', role: 'status'});
  const tableFilter = createElement('select', {ariaLabel: 'Table of the rejected rows', onchange: () => showPage([''])});
  const newerButton = createButton('Newer', () => maxIds.length > 1 && showPage(maxIds.slice(0, -1)));
  const olderButton = createButton('Older', () => nextMaxId !== null && showPage([...maxIds, nextMaxId]));
  const actions = createActionGroup('rejects-outcome', REJECT_ACTIONS, () => {
    // A replay can change the reasons without changing a count.
    loadedVersion = undefined;
    return refreshPage();
  });
  /** The `maxId` of each page from the first to the displayed one. */
  let maxIds = [''];
  let nextMaxId = null;
  let rowsByKey = new Map();
  let latestRequestId = 0;
  let isLoading = false;
  let loadedVersion;
  let job;
  table.hidden = newerButton.hidden = olderButton.hidden = true;

  async function showPage(newMaxIds) {
    const requestId = ++latestRequestId;
    isLoading = true;
    try {
      const page = await callEndpoint('rejects', {job: jobName, table: tableFilter.value, maxId: newMaxIds.at(-1)});
      if (requestId !== latestRequestId) return;
      if (page.rejects.length === 0 && newMaxIds.length > 1) return showPage(['']);
      [maxIds, nextMaxId] = [newMaxIds, page.nextMaxId];
      renderRows(page.rejects);
    } catch (failure) {
      if (requestId !== latestRequestId) return;
      loadedVersion = undefined;
      setText(error, failure.message);
    }
    isLoading = false;
  }

  function renderRows(rejects) {
    // An unchanged row is retained, so that it stays expanded.
    rowsByKey = new Map(rejects.map(reject => {
      const key = JSON.stringify(reject);
      return [key, rowsByKey.get(key) ?? createRejectRow(job, reject)];
    }));
    setRowOrder(body, [...rowsByKey.values()]);
    setText(error, '');
    table.hidden = rejects.length === 0;
    // The buttons stay in the tab order at the first and the last page, so that they keep the focus.
    [[newerButton, maxIds.length > 1], [olderButton, nextMaxId !== null]].forEach(([button, isEnabled]) => {
      button.ariaDisabled = !isEnabled;
      setVisible(button, maxIds.length > 1 || nextMaxId !== null);
    });
    renderSummary();
  }

  function renderSummary() {
    setText(summary, job.rejectCount === 0 ? 'No rejected rows.'
      : `${formatCount(job.rejectCount, 'row')}, newest first${olderButton.hidden ? '' : `. Page ${maxIds.length}`}`);
  }

  function renderTableFilter() {
    const names = job.table !== null ? []
      : job.tables.filter(({name, counters}) => name !== null && counters.rejected > 0).map(({name}) => name);
    const selectedName = tableFilter.value;
    setChildren(tableFilter, ['', ...names].map(value => createElement('option', {value}, value || 'All tables')));
    tableFilter.value = names.includes(selectedName) ? selectedName : '';
    setVisible(tableFilter, names.length > 0 && job.rejectCount > 0);
  }

  function updateCard(newJob) {
    // New rows would move an expanded row off the page.
    const isPinned = loadedVersion && newJob.rejectCount >= job.rejectCount && body.querySelector('[aria-expanded=true]');
    job = newJob;
    actions.updateActions(job);
    renderTableFilter();
    renderSummary();
    const version = `${job.key} ${job.revision} ${job.rejectCount} ${job.counters.rejected}`;
    if (version === loadedVersion || isPinned || isLoading) return;
    loadedVersion = version;
    showPage(maxIds);
  }

  return {
    root: createElement('section', {className: 'card'},
      createElement('div', {className: 'title'},
        createElement('h2', {}, 'Rejected rows'), summary, createElement('div', {className: 'actions'}, ...actions.buttons)),
      actions.note, tableFilter, error, table, createElement('div', {className: 'pager'}, newerButton, olderButton)),
    updateCard,
  };
}

function createRejectRow(job, reject) {
  const code = createElement('code', {}, createRowText(reject.text));
  const expandButton = Object.assign(createButton('Expand', toggleExpansion, 'link'), {ariaExpanded: false, hidden: !reject.text.isExcerpt});
  const error = createElement('p', {className: 'note error', role: 'status'});

  async function toggleExpansion() {
    const isExpanding = expandButton.ariaExpanded === 'false';
    try {
      const text = isExpanding ? await callEndpoint('reject', {job: job.name, id: reject.id}) : reject.text;
      code.replaceChildren(createRowText(text));
      expandButton.ariaExpanded = isExpanding;
      setText(expandButton, isExpanding ? 'Collapse' : 'Expand');
      setText(error, '');
      code.scrollTop = (code.querySelector('mark')?.offsetTop ?? 0) - code.clientHeight / 2;
    } catch (failure) {
      setText(error, failure.message);
    }
  }

  return createElement('tr', {},
    createElement('td', {}, job.table === null && reject.table !== null ? createElement('strong', {}, reject.table) : '',
      reject.location, createElement('small', {}, formatTime(reject.epochMillis))),
    createElement('td', {}, code, createElement('small', {}, reject.reason), expandButton, error));
}

const createRowText = ({prefix, field, suffix}) =>
  createElement('span', {}, prefix, field === null ? '' : createElement('mark', {}, field), suffix);
