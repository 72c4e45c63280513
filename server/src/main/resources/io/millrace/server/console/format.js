// Formats numbers and times.

const NUMBER_FORMAT = new Intl.NumberFormat('en');
/** The locale `sv-SE` has the ISO 8601 order. */
const TIME_FORMAT = new Intl.DateTimeFormat('sv-SE', {dateStyle: 'short', timeStyle: 'medium'});
const ZONE_FORMAT = new Intl.DateTimeFormat('en', {timeZoneName: 'short'});

export const formatNumber = value => value === undefined || value === null ? '–' : NUMBER_FORMAT.format(value);

export const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Returns the time in the browser's time zone, followed by the name of that zone. */
export const formatTime = epochMillis =>
  `${TIME_FORMAT.format(epochMillis)} ${ZONE_FORMAT.formatToParts(epochMillis).find(part => part.type === 'timeZoneName').value}`;
