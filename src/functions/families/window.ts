import type { Cell } from '../../core/types.ts';
import { literal } from '../../plan/expr.ts';
import { castTo } from '../casts/cast.ts';
import { type Aggregate, firstType } from '../definition.ts';
import { as } from '../duckdb.ts';
import { badArgument } from '../faults.ts';
import { constant } from '../literals.ts';

const ranking = (name: string, returns: 'int' | 'double', summary: string, gives: number[]): Aggregate => ({
  name,
  summary,
  examples: { [`${name}() OVER (ORDER BY ${name === 'row_number' ? 'id' : 'x'} DESC)`]: gives },
  takes: {},
  returns,
  windowOnly: true,
  duckdb: (_, fold) => as(fold(name), returns),
});

function positive(text: string, role: string): string {
  if (Number(text) > 0) return text;
  throw badArgument(`${role} must be positive, not ${text}.`);
}

const offset = (name: 'lag' | 'lead', direction: string, gives: Cell): Aggregate => ({
  name,
  summary: `The value \`offset\` rows ${direction}, or \`otherwise\` where there is no such row.`,
  examples: { [`${name}(x, 1, 0) OVER (ORDER BY id)`]: gives },
  takes: { value: 'any', 'offset?': 'int', 'otherwise?': 'any' },
  coerce: (args) => [
    args[0],
    literal(constant(args.at(1) ?? literal(1, 'int'), 'An offset'), 'int'),
    ...args.slice(2).map((otherwise) => castTo(otherwise, args[0].type)),
  ],
  returns: firstType,
  windowOnly: true,
  orderDependent: true,
  duckdb: (args, fold) => fold(name, ...args),
});

export const window: Aggregate[] = [
  { ...ranking('row_number', 'int', 'Numbers the rows from 1.', [4, 3, 2, 1]), orderDependent: true },
  ranking('rank', 'int', 'The rank, with gaps after ties.', [3, 1, 1, 4]),
  ranking('dense_rank', 'int', 'The rank, without gaps.', [2, 1, 1, 3]),
  ranking('percent_rank', 'double', '`(rank - 1) / (rows - 1)`.', [2 / 3, 0, 0, 1]),
  ranking('cume_dist', 'double', 'The share of rows up to this one and its ties.', [0.75, 0.5, 0.5, 1]),
  {
    name: 'ntile',
    summary: 'Deals the rows in order into buckets of nearly equal size, numbered from 1.',
    examples: { 'ntile(3) OVER (ORDER BY id)': [1, 1, 2, 3] },
    takes: { buckets: 'int' },
    returns: 'int',
    windowOnly: true,
    orderDependent: true,
    duckdb: ([buckets], fold) =>
      as(fold('ntile', positive(constant(buckets, 'A number of buckets'), 'The number of buckets')), 'int'),
  },
  offset('lag', 'earlier', [0, 10, 20, 20]),
  offset('lead', 'later', [20, 20, null, 0]),
  {
    name: 'nth_value',
    summary: 'The value in row `n` of the frame, counting from 1.',
    examples: { 'nth_value(x, 2) OVER (ORDER BY id)': [null, 20, 20, 20] },
    takes: { value: 'any', n: 'int' },
    returns: firstType,
    windowOnly: true,
    orderDependent: true,
    duckdb: ([value, n], fold) => fold('nth_value', value, positive(constant(n, 'A row number'), 'The row number')),
  },
];
