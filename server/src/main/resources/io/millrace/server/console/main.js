// Handles sign-in, renders the page that the URL fragment selects, and refreshes it periodically.

import {tokenStore} from './api.js';
import {suppressRepeatedActivation} from './confirmation.js';
import {createNewJobPage} from './create.js';
import {setText} from './dom.js';
import {createJobPage} from './job.js';
import {fetchJobs, formatJobUrl, STATES} from './jobs.js';
import {createListPage} from './list.js';
import {createPoller} from './poller.js';

const [main, errorBanner, loginForm, tokenField, signOutButton] =
  ['main', '#error', '#login', '#token', '#sign-out'].map(selector => document.querySelector(selector));
const refreshPage = createPoller(pollJobs, () => showStaleWarning('The server is not responding.'));
/** The pages that keep their input, scroll position and focus until sign-out. */
let retainedPages = {};
let page;
let titlePrefix = '';

function renderPage() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  if (fragment.has('token')) {
    tokenStore.set(fragment.get('token'));
    fragment.delete('token');
    history.replaceState(null, '', fragment.size > 0 ? `#${fragment}` : location.pathname);
    retainedPages = {};
  }
  const isSignedIn = tokenStore.get() !== null;
  if (!isSignedIn) [retainedPages, titlePrefix] = [{}, ''];
  if (page) page.viewState = {scrollY, focusedElement: document.activeElement};
  page = isSignedIn ? selectPage(fragment) : undefined;
  loginForm.hidden = isSignedIn;
  signOutButton.hidden = !isSignedIn;
  main.replaceChildren(page?.root ?? '');
  restoreViewState(page?.viewState ?? {});
  updateTitle();
  refreshPage();
}

function selectPage(fragment) {
  if (fragment.has('job')) return createJobPage(fragment.get('job'), refreshPage);
  if (fragment.has('create')) return retainedPages.create ??= createNewJobPage(openCreatedJob);
  return retainedPages.list ??= createListPage();
}

/** Opens the page of the script's first job, which shows the warnings of `response`. */
function openCreatedJob(response) {
  delete retainedPages.create;
  history.replaceState(null, '', response.createdJobs.length > 0 ? formatJobUrl(response.createdJobs[0]) : '#');
  renderPage();
  page.showResponse?.(response);
}

function restoreViewState({scrollY = 0, focusedElement = null}) {
  (main.contains(focusedElement) ? focusedElement : main.querySelector('h1') ?? tokenField).focus({preventScroll: true});
  scrollTo(0, scrollY);
}

async function pollJobs(isLatest) {
  if (!page) return;
  try {
    const {jobs, warnings} = await fetchJobs();
    if (!isLatest()) return;
    const failedCount = jobs.filter(job => job.displayState === STATES.failed).length;
    titlePrefix = failedCount > 0 ? `(${failedCount} failed) ` : warnings.length > 0 ? '(!) ' : '';
    await page.updatePage(jobs, warnings.length === 0, isLatest);
    if (!isLatest()) return;
    setText(errorBanner, warnings.join('\n'));
    main.classList.remove('stale');
    updateTitle();
  } catch (error) {
    if (!isLatest()) return;
    if (tokenStore.get() !== null) return showStaleWarning(error.message);
    setText(errorBanner, error.message);
    renderPage();
  }
}

function showStaleWarning(reason) {
  setText(errorBanner, `${reason} This page may be out of date.`);
  main.classList.add('stale');
  titlePrefix = '(!) ';
  updateTitle();
}

function updateTitle() {
  document.title = `${titlePrefix}${page?.title ?? 'Sign in'} · Millrace`;
}

loginForm.addEventListener('submit', event => {
  event.preventDefault();
  tokenStore.set(tokenField.value);
  loginForm.reset();
  renderPage();
});
signOutButton.addEventListener('click', () => {
  tokenStore.clear();
  setText(errorBanner, '');
  renderPage();
});
history.scrollRestoration = 'manual';
addEventListener('hashchange', renderPage);
suppressRepeatedActivation();
renderPage();
