// The client of the console's endpoints.

const TOKEN_STORAGE_KEY = 'millrace-token';
const QUERY_TIMEOUT_MILLIS = 30_000;
/** For requests that read a topic, or that wait for a lock or a replay. */
export const COMMAND_TIMEOUT_MILLIS = 3_600_000;

let permission;

/** Returns whether the token permits changes, according to the server's last response. */
export const canWrite = () => permission === 'write';

/** The API token, stored until the tab is closed. */
export const tokenStore = {
  get: () => sessionStorage.getItem(TOKEN_STORAGE_KEY),
  set(value) {
    permission = undefined;
    sessionStorage.setItem(TOKEN_STORAGE_KEY, value.trim());
  },
  clear: () => sessionStorage.removeItem(TOKEN_STORAGE_KEY),
};

export const quoteIdentifier = name => '`' + name.replaceAll('`', '``') + '`';

export const quoteString = text => `'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;

/** A failed request. Like a job's status, it has a `reason` and `remediations`. */
export class ApiError extends Error {
  constructor({reason, remediations = []}) {
    super(reason);
    Object.assign(this, {reason, remediations});
  }
}

/** Returns the response of `endpoint` to `request`, or throws an ApiError. Clears a token that the server rejects. */
export async function callEndpoint(endpoint, request, timeoutMillis = QUERY_TIMEOUT_MILLIS) {
  const token = tokenStore.get();
  const response = await fetch(`api/console/${endpoint}`, {
    method: 'POST',
    headers: {Authorization: `Bearer ${token}`},
    body: JSON.stringify(request),
    signal: AbortSignal.timeout(timeoutMillis),
  }).catch(error => {
    throw new ApiError({reason: error.name === 'TimeoutError' ? 'The server is not responding.' : 'The server is unreachable.'});
  });
  if (token === tokenStore.get()) {
    permission = response.headers.get('Millrace-Permission') ?? permission;
    if (response.status === 401) tokenStore.clear();
  }
  const body = await response.json().catch(() => ({error: `The server responded with HTTP ${response.status}.`}));
  if (body.error) throw new ApiError(typeof body.error === 'string' ? {reason: body.error} : body.error);
  return body;
}
