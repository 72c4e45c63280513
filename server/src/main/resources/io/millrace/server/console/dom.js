// DOM helpers. Every string becomes a text node, so data is never parsed as HTML.

const UNPRINTABLE = /[^\n\P{Cc}]|[\p{Cf}\p{Zl}\p{Zp}]/gu;
const ESCAPES = {'\t': '\\t', '\r': '\\r'};

/** Escapes control and format characters, including bidirectional overrides, as the shell does. */
function escapeUnprintable(text) {
  return text.replace(UNPRINTABLE, character => {
    const code = character.codePointAt(0);
    const hex = code.toString(16).toUpperCase();
    return ESCAPES[character] ?? (code < 0x80 ? `\\x${hex.padStart(2, '0')}` : `\\u${hex.padStart(4, '0')}`);
  });
}

export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.map(child => typeof child === 'string' ? escapeUnprintable(child) : child));
  return element;
}

/** Does nothing if the text is unchanged, which preserves the user's selection. */
export function setText(element, text) {
  const escaped = escapeUnprintable(text);
  if (element.textContent !== escaped) element.textContent = escaped;
}

/** Does nothing if the children are unchanged, which preserves the user's selection. */
export function setChildren(element, children) {
  const isUnchanged = children.length === element.children.length
    && children.every((child, i) => child.isEqualNode(element.children[i]));
  if (!isUnchanged) element.replaceChildren(...children);
}

export function setBadgeState(badge, {label, severity}) {
  badge.className = `badge ${severity}`;
  setText(badge, label);
}

export const createButton = (label, onclick, className = '') => createElement('button', {type: 'button', className, onclick}, label);

export const createCard = (title, ...content) =>
  createElement('section', {className: 'card'}, createElement('h2', {}, title), ...content);

export const createNumberCell = text => createElement('td', {className: 'number'}, text);

/** Creates a table whose columns are right-aligned from `firstNumericIndex` on. */
export function createTable(label, headers, body, firstNumericIndex = headers.length) {
  const cells = headers.map((text, i) =>
    createElement('th', {scope: 'col', className: i < firstNumericIndex ? '' : 'number'}, text));
  return createElement('div', {className: 'scroll'},
    createElement('table', {ariaLabel: label}, createElement('thead', {}, createElement('tr', {}, ...cells)), body));
}

/** Moves the focus to the page's heading if it is in an element that is being hidden. */
export function setVisible(element, isVisible) {
  if (!isVisible && element.contains(document.activeElement)) document.querySelector('main h1').focus({preventScroll: true});
  element.hidden = !isVisible;
}

/** Makes `rows` the children of `body`. It moves as few as possible, and keeps the focus. */
export function setRowOrder(body, rows) {
  const focusedElement = document.activeElement;
  const retainedRows = new Set(rows);
  [...body.children].filter(row => !retainedRows.has(row)).forEach(row => row.remove());
  rows.forEach((row, i) => {
    if (body.children[i] !== row) body.insertBefore(row, body.children[i] ?? null);
  });
  if (focusedElement !== document.activeElement) focusedElement.focus({preventScroll: true});
}
