import { createHash } from 'node:crypto';
import type { Properties } from './properties.ts';
import type { Message } from './protocol.ts';

export type Source = Readonly<{
  format: string;
  paths?: readonly string[];
  schema?: string;
  options?: Properties;
  /** Changes whenever a file does. */
  stamp?: string;
}>;
export type Ordering = Readonly<{ name: string; descending: boolean; nullsFirst: boolean }>;

const JOIN_TYPES = {
  inner: 'INNER',
  left: 'LEFT_OUTER',
  full: 'FULL_OUTER',
  semi: 'LEFT_SEMI',
  anti: 'LEFT_ANTI',
} as const;

/** JSON's strings, and its lists and maps of strings, are Python's too. */
export const python = (value: string | readonly string[] | Properties) => JSON.stringify(value);

const expression = (sql: string): Message<'Expression'> => ({ expressionString: { expression: sql } });
const pythonExpression = (sql: string) => `F.expr(${python(sql)})`;
const pythonList = (items: readonly string[]) => items.map(python).join(', ');

export const pythonOptions = (options: Properties) =>
  Object.entries(options)
    .map((option) => `.option(${pythonList(option)})`)
    .join('');

/**
 * A DataFrame. Each step is written once, as the relation that the server gets and as the PySpark call that builds
 * that relation. Expressions are Spark SQL text.
 */
export class Frame {
  readonly name: string;
  readonly relation: Message<'Relation'>;
  readonly inputs: readonly Frame[];
  /** The number of steps in the longest chain that ends here. */
  readonly depth: number;
  /** The PySpark expression, given the variables that hold the inputs. */
  readonly code: (...inputs: string[]) => string;

  private constructor(name: string, inputs: readonly Frame[], relation: Message<'Relation'>, code: Frame['code']) {
    this.name = name;
    this.inputs = inputs;
    this.depth = Math.max(0, ...inputs.map(({ depth }) => depth)) + 1;
    this.relation = relation;
    this.code = code;
  }

  static read(source: Source, { streaming = false } = {}): Frame {
    const { format, paths, schema, options = {}, stamp } = source;
    // A session remembers the files that it listed for a read, for as long as that comes with the same plan id.
    const common = stamp ? { planId: createHash('sha256').update(stamp).digest().readUIntBE(0, 6) } : undefined;
    const reader = streaming ? 'readStream' : 'read';
    const setUp = `.format(${python(format)})${schema ? `.schema(${python(schema)})` : ''}${pythonOptions(options)}`;
    const code = () => `spark.${reader}${setUp}.load(${paths ? python(paths) : ''})`;
    return new Frame(
      reader,
      [],
      { common, read: { dataSource: { format, paths, schema, options }, isStreaming: streaming } },
      code,
    );
  }

  static sql(query: string): Frame {
    return new Frame('sql', [], { sql: { query } }, () => `spark.sql(${python(query)})`);
  }

  /** `rows` rows in one partition, with the column `id`. */
  static range(rows: number): Frame {
    const range = { end: rows, step: 1, numPartitions: 1 };
    return new Frame('range', [], { range }, () => `spark.range(0, ${rows}, 1, 1)`);
  }

  /** Arrow streams that `SparkSession.upload` has stored. */
  static uploaded(table: string, dataHashes: readonly string[]): Frame {
    const relation = { chunkedCachedLocalRelation: { dataHashes } };
    return new Frame('createDataFrame', [], relation, () => `spark.createDataFrame(tables[${python(table)}])`);
  }

  select(items: readonly string[]): Frame {
    const project = { input: this.relation, expressions: items.map(expression) };
    return this.#step('selectExpr', { project }, pythonList(items));
  }

  filter(condition: string): Frame {
    return this.#step(
      'filter',
      { filter: { input: this.relation, condition: expression(condition) } },
      python(condition),
    );
  }

  /** Emits keys, then measures. */
  aggregate(keys: readonly string[], measures: readonly string[]): Frame {
    const aggregate = {
      input: this.relation,
      groupType: 'GROUPBY',
      groupingExpressions: keys.map(expression),
      aggregateExpressions: measures.map(expression),
    } as const;
    // PySpark has no `agg` without measures.
    const [name, calls] =
      measures.length > 0
        ? ['groupBy.agg', `groupBy(${pythonList(keys)}).agg(${measures.map(pythonExpression).join(', ')})`]
        : ['distinct', `select(${pythonList(keys)}).distinct()`];
    return new Frame(name, [this], { aggregate }, (input) => `${input}.${calls}`);
  }

  join(right: Frame, condition: string, type: keyof typeof JOIN_TYPES): Frame {
    const join = {
      left: this.relation,
      right: right.relation,
      joinCondition: expression(condition),
      joinType: JOIN_TYPES[type],
    };
    const code = (a: string, b: string) => `${a}.join(${b}, ${pythonExpression(condition)}, ${python(type)})`;
    return new Frame('join', [this, right], { join }, code);
  }

  /** UNION ALL, by position. */
  union(other: Frame): Frame {
    const setOp = { leftInput: this.relation, rightInput: other.relation, setOpType: 'UNION', isAll: true } as const;
    return new Frame('union', [this, other], { setOp }, (a, b) => `${a}.union(${b})`);
  }

  orderBy(keys: readonly Ordering[]): Frame {
    return this.#sort(keys, true);
  }

  #sort(keys: readonly Ordering[], isGlobal: boolean): Frame {
    const order = keys.map(
      ({ name, descending, nullsFirst }): Message<'SortOrder'> => ({
        child: expression(name),
        direction: descending ? 'DESCENDING' : 'ASCENDING',
        nullOrdering: nullsFirst ? 'FIRST' : 'LAST',
      }),
    );
    const calls = keys.map(
      (key) => `F.${key.descending ? 'desc' : 'asc'}_nulls_${key.nullsFirst ? 'first' : 'last'}(${python(key.name)})`,
    );
    const method = isGlobal ? 'orderBy' : 'sortWithinPartitions';
    return this.#step(method, { sort: { input: this.relation, order, isGlobal } }, calls.join(', '));
  }

  limit(limit: number): Frame {
    return this.#step('limit', { limit: { input: this.relation, limit } }, String(limit));
  }

  offset(offset: number): Frame {
    return this.#step('offset', { offset: { input: this.relation, offset } }, String(offset));
  }

  hint(name: string): Frame {
    return this.#step('hint', { hint: { input: this.relation, name } }, python(name));
  }

  repartition(keys: readonly string[]): Frame {
    const repartitionByExpression = { input: this.relation, partitionExprs: keys.map(expression) };
    return this.#step('repartition', { repartitionByExpression }, pythonList(keys));
  }

  /** Has one task read all partitions, so that no later step needs a shuffle. */
  coalesce(): Frame {
    return this.#step('coalesce', { repartition: { input: this.relation, numPartitions: 1, shuffle: false } }, '1');
  }

  /** Shuffles all rows into one partition, and sorts them there. */
  gather(keys: readonly Ordering[]): Frame {
    const frame = this.#step(
      'repartition',
      { repartition: { input: this.relation, numPartitions: 1, shuffle: true } },
      '1',
    );
    return keys.length > 0 ? frame.#sort(keys, false) : frame;
  }

  #step(method: string, relation: Message<'Relation'>, args: string): Frame {
    return new Frame(method, [this], relation, (input) => `${input}.${method}(${args})`);
  }
}
