// Repeats a request, and reports one that is overdue.

const POLL_INTERVAL_MILLIS = 2_000;
/** A background tab keeps polling, because its title shows the number of failed jobs. */
const BACKGROUND_POLL_INTERVAL_MILLIS = 15_000;
const OVERDUE_MILLIS = 3_000;

/**
 * Returns a function that starts a poll at once, and resolves when that poll or a later one has completed.
 *
 * @param poll an async function that never rejects; it receives a function that returns whether it is the latest poll
 */
export function createPoller(poll, handleOverdue) {
  let latestPollId = 0;
  let latestPoll;
  let timer;

  async function executePoll(pollId) {
    const isLatest = () => pollId === latestPollId;
    clearTimeout(timer);
    timer = setTimeout(handleOverdue, OVERDUE_MILLIS);
    await poll(isLatest);
    if (!isLatest()) return latestPoll;
    clearTimeout(timer);
    timer = setTimeout(startPoll, document.hidden ? BACKGROUND_POLL_INTERVAL_MILLIS : POLL_INTERVAL_MILLIS);
  }

  function startPoll() {
    latestPoll = executePoll(++latestPollId);
    return latestPoll;
  }

  document.addEventListener('visibilitychange', startPoll);
  return startPoll;
}
