import { InputError } from '../../core/errors.ts';

export const DAY_MS = 86_400_000;
/** A hundred years. */
const MAX_RANGE_DAYS = 36_525;

export type CountOptions = Readonly<{
  /** `dd.MM.yyyy` or `yyyy-MM-dd`. Events count up to the UTC midnight that ends this day. */
  date?: string;
  /** Gives a result for each day from `date` through this one. */
  through?: string;
  /** An exact bound in Unix milliseconds, instead of `date`. An event at the bound is left out. */
  before?: number;
  /** Counts within the day, not from the first event. */
  dayOnly?: boolean;
  /** Shows this metric only, with 0 if it has no duplicates. */
  metric?: string;
}>;

/** Days are numbered from 1970-01-01. */
export type Days = Readonly<{ first: number; last: number; byDay: boolean; dayOnly: boolean }>;
export type Period = Days | Readonly<{ before: number }>;

export const formatDay = (day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10);

const usage = (message: string, hint?: string) => new InputError({ code: 'invalid-period', message, hint });

export function parseDay(text: string): number {
  const iso = text.replace(/^(\d\d?)\.(\d\d?)\.(\d{4})$/, (_, day: string, month: string, year: string) =>
    [year, month.padStart(2, '0'), day.padStart(2, '0')].join('-'),
  );
  const day = /^(?!0000)\d{4}-\d\d-\d\d$/.test(iso) ? Date.parse(iso) / DAY_MS : Number.NaN;
  // Date.parse turns 31 February into a day of March.
  if (Number.isInteger(day) && formatDay(day) === iso) return day;
  const hint = 'Write a day of the calendar as dd.MM.yyyy or yyyy-MM-dd, such as 11.05.2017.';
  throw new InputError({ code: 'invalid-date', message: `"${text}" is not a date.`, hint });
}

export function periodOf({ date, through, before, dayOnly = false }: CountOptions): Period {
  if (before !== undefined) {
    if (date !== undefined || through !== undefined || dayOnly) {
      throw usage('--before is an exact bound, so it goes with no date, --through or --day-only.');
    }
    if (!Number.isSafeInteger(before)) throw usage(`--before takes whole Unix milliseconds, not ${before}.`);
    return { before };
  }
  if (date === undefined) throw usage('Say up to when to count.', 'Give a date, such as 11.05.2017, or --before.');
  const first = parseDay(date);
  const last = through === undefined ? first : parseDay(through);
  if (last < first) throw usage(`The range ends on ${through}, before it starts on ${date}.`);
  if (last - first >= MAX_RANGE_DAYS) throw usage(`A range may hold at most ${MAX_RANGE_DAYS} days.`);
  return { first, last, byDay: through !== undefined, dayOnly };
}
