import { z } from 'zod';
import { ENGINE_NAMES } from '../../core/settings.ts';
import { MAX_PAGE_ROWS } from '../limits.ts';

// Every object is strict: a misspelt field is refused, and no field can smuggle in a path or a setting.

const number = z.number().refine((value) => !Number.isInteger(value) || Number.isSafeInteger(value), {
  error: 'JSON cannot hold this number exactly; send it as a string and CAST it',
});
const name = z.string().min(1).max(1000);
const day = z.string().max(10).describe('`2020-01-31` or `31.01.2020`.');
const rowCount = z.coerce.number().int().min(0);

const sql = {
  query: z.string().describe('One Spark SQL query over the tables of the catalog.'),
  parameters: z
    .record(z.string(), z.union([z.string(), number, z.boolean(), z.null()]))
    .optional()
    .describe('A value for each `:name` in the query.'),
};

const rank = { source: name.describe('One of `rank` in `GET /sources`.') };

const duplicates = {
  source: name.describe('One of `duplicates` in `GET /sources`.'),
  date: day.optional(),
  through: day.optional().describe('Gives a row for each day from `date` to this day, and each metric.'),
  metric: z.string().optional(),
  dayOnly: z.boolean().optional().describe('Counts within the day, instead of up to its end.'),
  before: z.int().optional().describe('An exact bound in Unix milliseconds, instead of `date`.'),
};

const running = {
  engines: z
    .array(z.enum(ENGINE_NAMES))
    .min(1)
    .max(ENGINE_NAMES.length)
    .optional()
    .describe('All available by default.'),
  maxRows: rowCount.max(MAX_PAGE_ROWS).optional().describe('The most rows in the report. The verdict covers all.'),
};

export const queryRequest = z.strictObject({ ...sql, ...running });
export const rankRequest = z.strictObject({ ...rank, ...running });
export const duplicatesRequest = z.strictObject({ ...duplicates, ...running });

const anyJob = {
  query: sql.query.optional(),
  parameters: sql.parameters,
  rank: z.strictObject(rank).optional(),
  duplicates: z.strictObject(duplicates).optional(),
};
const namesOneJob = (job: Job) =>
  [job.query, job.rank, job.duplicates].filter((part) => part !== undefined).length === 1;
const ONE_JOB = { error: 'Give exactly one of "query", "rank" and "duplicates"' };

export type Job = z.infer<z.ZodObject<typeof anyJob>>;
export const jobRequest = z.strictObject(anyJob).refine(namesOneJob, ONE_JOB);
export const runRequest = z.strictObject({ ...anyJob, ...running }).refine(namesOneJob, ONE_JOB);
export type RunRequest = z.infer<typeof runRequest>;

const DOWNLOAD_FORMATS = ['csv', 'tsv', 'json', 'jsonl', 'parquet'] as const;
export type DownloadFormat = (typeof DOWNLOAD_FORMATS)[number];

const ticket = z.string().optional().describe("The run's ticket, instead of the token.");

export const runParams = z.object({ id: z.string() });
export const named = z.object({ name: z.string() });
export const pageQuery = z.strictObject({
  offset: rowCount.default(0),
  limit: rowCount.max(MAX_PAGE_ROWS).default(1000),
});
export const eventsQuery = z.strictObject({
  ticket,
  cancelOnClose: z.stringbool().default(false).describe('Cancels the run if this stream closes early.'),
});
export const downloadQuery = z.strictObject({
  ticket,
  format: z.enum(DOWNLOAD_FORMATS).default('csv'),
  spreadsheet: z
    .stringbool()
    .default(true)
    .describe("For CSV and TSV: a byte order mark, and a `'` before text that a spreadsheet would run as a formula."),
});
