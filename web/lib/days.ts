// A day is its ISO text, and always in UTC.

const DAY_MS = 86_400_000;
const short = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

const dayAt = (ms: number) => new Date(ms).toISOString().slice(0, 10);

export const today = () => dayAt(Date.now());
export const addDays = (day: string, count: number) => dayAt(Date.parse(day) + count * DAY_MS);
export const shortDay = (day: string) => short.format(Date.parse(day));

export const daysBetween = (first: string, last: string) =>
  Array.from({ length: (Date.parse(last) - Date.parse(first)) / DAY_MS + 1 }, (_, i) => addDays(first, i));
