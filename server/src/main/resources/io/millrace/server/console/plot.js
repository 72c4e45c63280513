// Plots one metric of a job's history. An unknown value leaves a gap.

import {createElement, setText} from './dom.js';
import {formatNumber} from './format.js';
import {HISTORY_MILLIS} from './jobs.js';

const MIN_SPAN_MILLIS = 30_000;

function createSvgElement(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

function roundUp(value) {
  const step = 10 ** Math.floor(Math.log10(value));
  return Math.ceil(value / step) * step;
}

/** The plot is hidden from screen readers, because the current value is always next to it. */
export function createPlot(metric) {
  const [area, line] = ['area', 'line'].map(name => createSvgElement('path', {class: name}));
  const [axisLabel, spanLabel] = [createElement('span', {className: 'axis-max'}), createElement('span')];
  const root = createElement('div', {className: `plot ${metric}`, ariaHidden: true},
    axisLabel, createSvgElement('svg', {viewBox: '0 0 100 100', preserveAspectRatio: 'none'}, area, line),
    spanLabel, createElement('span', {}, 'now'));

  function updatePlot(history) {
    const now = history.at(-1).time;
    const spanMillis = Math.min(HISTORY_MILLIS, Math.max(MIN_SPAN_MILLIS, now - history[0].time));
    const axisMax = roundUp(Math.max(1, ...history.map(sample => sample[metric] ?? 0)));
    const segments = [[]];
    for (const sample of history) {
      const point = [100 - (now - sample.time) / spanMillis * 100, 100 - sample[metric] / axisMax * 100];
      if (sample[metric] === null) segments.push([]);
      else segments.at(-1).push(point.map(coordinate => coordinate.toFixed(1)));
    }
    const formatPath = formatSegment => segments.filter(points => points.length > 0).map(formatSegment).join(' ');
    area.setAttribute('d', formatPath(points => `M${points[0][0]},100 ${points.join(' ')} V100`));
    line.setAttribute('d', formatPath(points => `M${points[0]} ${points.join(' ')}`));
    setText(axisLabel, formatNumber(axisMax));
    setText(spanLabel, `${Math.round(spanMillis / 1000)} s ago`);
  }

  return {root, updatePlot};
}
