// The position and the lag of each partition of a job.

import {createCard, createElement, createNumberCell, createTable, setChildren, setText} from './dom.js';
import {formatNumber} from './format.js';

/** The last offset of a partition from which no message has been read. */
const NO_OFFSET = '-1';

export function createSplitsCard() {
  const body = createElement('tbody', {id: 'splits'});
  const note = createElement('p', {className: 'muted'});
  return {
    root: createCard('Partitions', createTable('Partitions', ['Partition', 'Last read', 'Next', 'Lag'], body, 1), note),
    updateCard({splits, splitCount}) {
      setChildren(body, splits.map(split => createElement('tr', {}, createElement('td', {}, split.name),
        ...[split.last === NO_OFFSET ? '–' : split.last, split.next, formatNumber(split.lag)].map(createNumberCell))));
      setText(note, splits.length < splitCount
        ? `Showing the ${splits.length} of ${formatNumber(splitCount)} partitions that have the greatest lag.` : '');
    },
  };
}
