import { z } from 'zod';
import { ENGINE_NAMES } from '../../core/settings.ts';
import { RUN_STATES } from '../run.ts';

// These describe the replies for OpenAPI. Replies are not filtered through them; the tests check that they fit.

const count = z.int().min(0);
const engine = z.enum(ENGINE_NAMES);
const cell = z.unknown().describe('Decimals, integers past 2^53, NaN, infinities, dates and timestamps are strings.');
const cells = z.record(z.string(), cell);
const rows = z.array(z.array(cell));
const names = z.array(z.string());
const columns = z.array(z.object({ name: z.string(), type: z.string() }));

const error = z.object({
  name: z.string(),
  code: z.string().describe('A stable name for programs to test.'),
  message: z.string(),
  hint: z.string().optional(),
  line: count.optional(),
  column: count.optional(),
  length: count.optional(),
  excerpt: z.string().optional(),
});

const records = z.object({
  records: count,
  sample: z.array(
    z.looseObject({
      source: z.string().optional(),
      line: z.string().optional(),
      key: cells.optional(),
      value: cells,
      follow: z.string().optional().describe('Records of one job with the same label belong to one key.'),
      reducer: count.optional(),
    }),
  ),
});
const phase = z.object({ tasks: count, input: records, output: records });

const jobPlan = z.looseObject({
  name: z.string(),
  summary: z.string(),
  inputs: names,
  broadcasts: names,
  shuffleKey: names,
  reducers: count,
  mapSql: z.array(z.object({ input: z.string(), sql: z.string() })),
  reduceSql: z.string().optional(),
});
const jobTrace = jobPlan.extend({
  jobId: z.string(),
  timeMs: z.number(),
  map: phase,
  reduce: phase,
  shuffle: z.array(z.object({ reducer: count, rows: count, bytes: count })),
});
const steps = z.array(z.object({ kind: z.enum(['transformation', 'action']), name: z.string(), code: z.string() }));

const engineRun = z.looseObject({
  timeMs: z.number().describe('The sum of start-up, staging and work.'),
  startupMs: z.number(),
  stagingMs: z.number(),
  workMs: z.number(),
  version: z.string().optional(),
  rowCount: count.optional(),
  staged: z.array(z.object({ table: z.string(), reason: z.string(), timeMs: z.number() })),
  jobs: z.array(jobTrace).optional(),
  steps: steps.optional(),
  physicalPlan: z.looseObject({ name: z.string(), rows: count.optional(), children: z.array(z.unknown()) }).optional(),
  error: error.optional(),
});

const verdict = z.looseObject({
  status: z.enum(['agree', 'differ', 'undetermined']),
  cause: z.string().optional(),
  differences: z
    .array(
      z.object({
        between: names,
        rowCounts: z.array(count),
        only: z.array(z.object({ count, sample: rows })),
        columns: names,
      }),
    )
    .optional(),
});

export const page = z.object({ columns, rows, rowCount: count, truncated: z.boolean() });

export const report = z.looseObject({
  result: page,
  verdict,
  runs: z.partialRecord(engine, engineRun),
  unavailable: z.partialRecord(engine, error).optional(),
});

export const explanation = z.looseObject({
  columns,
  plan: z.string(),
  duckdb: z.object({ sql: z.string() }),
  mapreduce: z.object({ jobs: z.array(jobPlan) }),
  spark: z.object({ steps, pyspark: z.string() }),
});

export const runStatus = z.object({
  id: z.string(),
  ticket: z.string().describe("Stands in for the token on this run's events and downloads."),
  state: z.enum(RUN_STATES),
  progress: z.object({ engine: engine.optional(), message: z.string(), fraction: z.number().optional() }).optional(),
  report: report.optional(),
  kept: z.boolean().optional().describe('Whether the full result can be paged and downloaded.'),
  error: error.optional(),
});

export const table = z.looseObject({ name: z.string(), columns, rows, error: error.optional() });
export const tables = z.array(table);
export const engines = z.array(z.object({ name: engine, error: error.optional() }));
export const sources = z.object({ rank: names, duplicates: names });
export const latest = z.object({ day: z.string().nullable() });
export const examples = z.array(z.object({ title: z.string(), sql: z.string() }));
export const functions = names;
export const checked = z.object({ columns });
export const health = z.object({ status: z.literal('ok') });
export const failure = z.object({ error });
