import type { Kind } from './data.ts';
import type { Random } from './random.ts';

/** An expression that a query can use, such as a column. */
export type Term = { sql: string; kind: Kind };

export const KINDS: Kind[] = [
  'int',
  'int',
  'int',
  'decimal',
  'double',
  'string',
  'string',
  'boolean',
  'date',
  'timestamp',
];

const LITERALS: Record<Kind, string[]> = {
  int: ['0', '1', '2', '3', '10', '(-1)', '2L'],
  decimal: ['0.5', '1.00', '2.50', '(-3.125)'],
  double: ['0D', '1D', '2.5D', '1e3'],
  string: ["'a'", "'b'", "''", "'é'", "' '", "'10'"],
  boolean: ['true', 'false'],
  date: ["DATE '2020-01-31'", "DATE '2020-06-01'"],
  timestamp: ["TIMESTAMP '2020-01-31 12:00:00'"],
};

const forms = (text: string) => text.trim().split(/\s*[;\n]\s*/);

/** `{kind}` is an operand. Within one form, every `{T}` is of one kind: the result's, or any for a test. */
const ANY_KIND = forms(`
  coalesce({T}, {T}); CASE WHEN {boolean} THEN {T} ELSE {T} END; CASE {int} WHEN 1 THEN {T} WHEN 2 THEN {T} END
  if({boolean}, {T}, NULL); nullif({T}, {T}); greatest({T}, {T}); least({T}, {T}); nvl2({string}, {T}, {T})`);

const FORMS: Record<Kind, string[]> = {
  int: forms(`
    ({int} + 1L); ({int} - bigint({int})); ({int} % 1000 * 3); ({int} % 3); pmod({int}, 4); ({int} DIV 2); abs(bigint({int})); try_add({int}, {int}); ({int} & 6)
    length({string}); instr({string}, {string}); ascii({string}); TRY_CAST({string} AS INT); TRY_CAST({decimal} AS INT); TRY_CAST({double} AS INT); int({boolean})
    year({date}); dayofweek({date}); weekofyear({date}); hour({timestamp}); datediff({date}, {date}); unix_timestamp({timestamp}); size(split({string}, ' ')); hash({string}, {int})`),
  decimal: forms(`
    ({decimal} + {decimal}); ({decimal} - {int}); try_multiply({decimal}, {decimal}); ({decimal} * 3); ({decimal} / 7); try_divide({decimal}, {decimal}); (- {decimal})
    round({decimal}, 1); bround({decimal}); floor({decimal}); ({decimal} % 1.5); TRY_CAST({int} AS DECIMAL(10,1)); TRY_CAST({double} AS DECIMAL(9,1))`),
  double: forms(
    `({double} + {double}); ({double} * 2); (({int} % 1000) / 4); round({double}); abs({double}); sign({decimal}); nanvl({double}, 0); double({int} % 100); TRY_CAST({string} AS DOUBLE)`,
  ),
  string: forms(`
    ({string} || {string}); concat_ws('-', {string}, {int}); upper({string}); lower({string}); initcap({string}); trim({string}); reverse({string}); substr({string}, 2)
    substr({string}, int({int} % 5), 2); left({string}, 1); lpad({string}, 3, '*'); replace({string}, 'a', {string}); regexp_replace({string}, '[a-b]+', '<$0>'); regexp_extract({string}, '(.)$', 1)
    split_part({string}, ' ', 1); get(split({string}, ' '), 1); md5({string}); string({int}); string({decimal}); string({double} + 0); string({boolean}); string({timestamp}); date_format({date}, 'yyyy-MM')`),
  boolean: forms(`
    ({T} = {T}); ({T} = {T}); ({T} <> {T}); ({T} < {T}); ({T} >= {T}); ({T} <=> {T}); ({T} IS DISTINCT FROM {T}); ({T} IS NULL); ({T} IS NOT NULL); ({T} BETWEEN {T} AND {T})
    ({T} IN ({T}, {T})); ({int} NOT IN (1, {int})); ({int} IN (1, 2, NULL)); ({int} < {decimal}); ({double} >= {int}); ({date} <= {timestamp}); ({date} > '2020-02-01'); ({int} > '1')
    ({boolean} AND {boolean}); ({boolean} OR {boolean}); ({boolean} OR {boolean}); (NOT {boolean}); ({boolean} IS NOT TRUE); ({string} LIKE 'a%'); ({string} NOT ILIKE '%A_'); ({string} RLIKE '^.$'); isnan({double})`),
  date: forms(
    `date_add({date}, int({int} % 400)); ({date} - 1); ({date} + INTERVAL 1 MONTH); last_day({date}); trunc({date}, 'MM'); date({timestamp})`,
  ),
  timestamp: forms(
    `({timestamp} + INTERVAL 90 MINUTES); date_trunc('DAY', {timestamp}); timestamp({date}); timestamp_seconds({int} % 100000)`,
  ),
};

/** These raise an error on some rows. They go only where every engine must evaluate them on every row. */
export const FAILING = forms(
  `({int} + {int}); ({int} * {int}); ({decimal} / {int}); ({int} % {int}); CAST({string} AS INT); CAST({decimal} AS SMALLINT); split({string}, ' ')[1]`,
);

export function fill(random: Random, form: string, terms: Term[], depth: number, like = random.pick(KINDS)): string {
  let operands = 0;
  // A first operand that is a literal would often make the whole form constant.
  return form.replace(/\{(\w+)\}/g, (_, kind) =>
    expression(random, terms, kind === 'T' ? like : kind, depth, operands++ > 0),
  );
}

/** A random expression that raises no error. */
export function expression(random: Random, terms: Term[], kind: Kind, depth: number, mayBeLiteral = false): string {
  const matching = terms.filter((term) => term.kind === kind);
  if (depth <= 0 || (matching.length > 0 && random.chance(kind === 'boolean' ? 10 : 45))) {
    const isLiteral = matching.length === 0 || (mayBeLiteral && random.chance(35));
    return isLiteral ? random.pick(LITERALS[kind]) : random.pick(matching).sql;
  }
  if (random.chance(20)) return fill(random, random.pick(ANY_KIND), terms, depth - 1, kind);
  return fill(random, random.pick(FORMS[kind]), terms, depth - 1, random.pick(terms)?.kind);
}

/**
 * Aggregates by the kind of their result. Those that round come last in a query, since a comparison of their
 * results could go either way.
 */
export const AGGREGATES: Record<Kind | 'rounding', string[]> = {
  int: forms(
    'count(*); count({T}); sum({int}); sum({int}); min({int}); max({int}); count_if({boolean}); bit_or({int})',
  ),
  decimal: forms('sum({decimal}); min({decimal}); max({decimal})'),
  double: forms('sum({double}); max({double}); min({double})'),
  string: forms('min({string}); max({string})'),
  boolean: forms('bool_and({boolean}); bool_or({boolean})'),
  date: forms('min({date}); max({date})'),
  timestamp: forms('max({timestamp})'),
  rounding: forms(
    'avg({int} % 100000); avg({decimal}); avg({double}); stddev({int} % 1000); var_pop({double}); var_samp({int} % 1000); median({int} % 1000); percentile({decimal}, 0.25)',
  ),
};
