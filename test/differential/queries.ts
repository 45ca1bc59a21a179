import { COLUMNS, type Kind } from './data.ts';
import { AGGREGATES, expression, FAILING, fill, KINDS, type Term } from './expressions.ts';
import { type Random, randomFrom } from './random.ts';

/** A SELECT whose columns are `c0`, `c1`, ... */
type Select = { sql: string; kinds: Kind[] };
/** A FROM clause. */
type Source = { sql: string; terms: Term[] };

const TABLE_TERMS: Term[] = [{ name: 'id', kind: 'int' as Kind }, ...COLUMNS].map(({ name, kind }) => ({
  sql: name,
  kind,
}));
const columnsOf = (kinds: Kind[]): Term[] => kinds.map((kind, i) => ({ sql: `c${i}`, kind }));
const selectList = (items: Term[]) => items.map(({ sql }, i) => `${sql} AS c${i}`).join(', ');
const DIRECTIONS = ['', '', ' DESC', ' NULLS LAST', ' DESC NULLS FIRST'];

/** Makes queries that have one right answer: every order that matters is total. */
class Generator {
  #aliases = 0;
  readonly #ctes: { name: string; select: Select }[] = [];
  readonly #random: Random;

  constructor(random: Random) {
    this.#random = random;
  }

  query(): { sql: string; ordered: boolean } {
    const random = this.#random;
    if (random.chance(4)) {
      const { sql, terms } = this.#table();
      return { sql: `SELECT ${fill(random, random.pick(FAILING), terms, 0)} FROM ${sql}`, ordered: false };
    }
    if (random.chance(15)) this.#ctes.push({ name: 'w', select: this.#select(1) });
    const ordered = random.chance(30);
    const depth = random.pick([1, 1, 2]);
    const select = !ordered && random.chance(20) ? this.#grouped(depth, true) : this.#select(depth);
    const prefix = this.#ctes.map(({ name, select }) => `WITH ${name} AS (${select.sql}) `).join('');
    return { sql: `${prefix}${select.sql}${ordered ? this.#order(select, random.chance(50)) : ''}`, ordered };
  }

  #order({ kinds }: Select, limited: boolean): string {
    const { shuffled, pick, chance } = this.#random;
    const keys = shuffled(kinds.map((_, i) => `${chance(20) ? i + 1 : `c${i}`}${pick(DIRECTIONS)}`));
    return ` ORDER BY ${keys.join(', ')}${limited ? ` LIMIT ${pick([0, 1, 3, 3, 7, 7])}${pick(['', '', ' OFFSET 2'])}` : ''}`;
  }

  #term(terms: Term[], depth: number, kind = this.#random.pick(terms).kind): Term {
    return { sql: expression(this.#random, terms, kind, depth), kind };
  }

  #named(sql: string, columns: Term[]): Source {
    const alias = `r${this.#aliases++}`;
    return { sql: `${sql} ${alias}`, terms: columns.map(({ sql, kind }) => ({ sql: `${alias}.${sql}`, kind })) };
  }

  #table = () =>
    this.#named(this.#random.chance(6) ? 'nothing' : this.#random.pick(['t1', 't1', 't2', 't2', 't3']), TABLE_TERMS);

  #relation(depth: number): Source {
    const { chance } = this.#random;
    const [cte] = this.#ctes;
    if (cte && chance(50)) return this.#named(cte.name, columnsOf(cte.select.kinds));
    if (chance(3))
      return this.#named(
        "(SELECT * FROM VALUES (1, 'a'), (2, NULL), (NULL, 'b') v(c0, c1))",
        columnsOf(['int', 'string']),
      );
    if (depth <= 0 || chance(65)) return this.#table();
    const select = this.#select(depth - 1);
    return this.#named(`(${select.sql}${chance(20) ? this.#order(select, true) : ''})`, columnsOf(select.kinds));
  }

  /** A test between a column on each side. */
  #link(left: Term[], right: Term[], operators = ['=', '=', '=', '=', '=', '<=>', '<', '<>']): string {
    const { pick, chance } = this.#random;
    const exact = (kind: Kind) => (chance(10) && kind === 'decimal' ? 'int' : kind);
    const pairs = left.flatMap((a) => right.filter((b) => exact(a.kind) === exact(b.kind)).map((b) => [a, b]));
    if (pairs.length === 0) return this.#term([...left, ...right], 1, 'boolean').sql;
    const [a, b] = pick(pairs);
    return `${chance(12) ? this.#term([a], 1).sql : a.sql} ${pick(operators)} ${b.sql}`;
  }

  #source(depth: number): Source {
    const { pick, chance } = this.#random;
    let source = this.#relation(depth);
    for (let joins = pick(depth > 0 ? [0, 0, 1, 1, 2] : [0, 0, 0, 1]); joins > 0; joins--) {
      const right = this.#relation(depth);
      const type = pick(['INNER', 'INNER', 'LEFT', 'LEFT', 'RIGHT', 'FULL', 'LEFT SEMI', 'LEFT ANTI', 'CROSS']);
      const both = [...source.terms, ...right.terms];
      const extra = chance(35)
        ? ` ${pick(['AND', 'AND', 'OR'])} ${chance(50) ? this.#link(source.terms, right.terms) : this.#term(both, 1, 'boolean').sql}`
        : '';
      const on = type === 'CROSS' ? '' : ` ON ${this.#link(source.terms, right.terms)}${extra}`;
      source = {
        sql: `${source.sql} ${type} JOIN ${right.sql}${on}`,
        terms: /SEMI|ANTI/.test(type) ? source.terms : both,
      };
    }
    if (!chance(6)) return source;
    const view = this.#named(
      `${source.sql} LATERAL VIEW ${pick(['', 'OUTER '])}posexplode(split(${this.#term(source.terms, 1, 'string').sql}, ' '))`,
      columnsOf(['int', 'string']),
    );
    return { sql: `${view.sql} AS c0, c1`, terms: [...source.terms, ...view.terms] };
  }

  /** The FROM and WHERE of a subquery, which may refer to the outer row. */
  #correlated(outer: Term[]): Source {
    const { chance, pick } = this.#random;
    const inner = this.#relation(0);
    const tests = [
      ...this.#random.several(chance(75) ? 1 : 0, pick([1, 1, 2]), () => this.#link(inner.terms, outer)),
      ...(chance(40) ? [this.#term(inner.terms, 1, 'boolean').sql] : []),
    ];
    return { ...inner, sql: `${inner.sql}${tests.length > 0 ? ` WHERE ${tests.join(' AND ')}` : ''}` };
  }

  #scalarSubquery(outer: Term[], kind: Kind): string {
    const inner = this.#correlated(outer);
    return `(SELECT ${fill(this.#random, this.#random.pick(AGGREGATES[kind]), inner.terms, 0)} FROM ${inner.sql})`;
  }

  #subqueryTest(outer: Term[]): string {
    const { pick, either } = this.#random;
    const { sql, kind } = pick(outer);
    const not = pick(['', 'NOT ']);
    return either(
      () => `${not}EXISTS (SELECT 1 FROM ${this.#correlated(outer).sql})`,
      () => {
        const inner = this.#correlated(outer);
        return `${sql} ${not}IN (SELECT ${this.#term(inner.terms, 0, kind).sql} FROM ${inner.sql})`;
      },
      () => `${sql} ${pick(['=', '<', '>='])} ${this.#scalarSubquery(outer, kind)}`,
    );
  }

  #filtered(depth: number): Source {
    const { chance, pick } = this.#random;
    const { sql, terms } = this.#source(depth);
    const tests = [
      ...(chance(40) ? [this.#term(terms, 2, 'boolean').sql] : []),
      ...(depth > 0 && chance(25) ? [this.#subqueryTest(terms)] : []),
    ];
    return { terms, sql: `${sql}${tests.length > 0 ? ` WHERE ${tests.join(pick([' AND ', ' OR ']))}` : ''}` };
  }

  #select(depth: number): Select {
    const { either, chance } = this.#random;
    if (depth > 0 && chance(15)) return this.#combined(depth);
    return either(
      () => this.#plain(depth),
      () => this.#plain(depth),
      () => this.#grouped(depth),
      () => this.#grouped(depth),
      () => this.#windowed(depth),
    );
  }

  #plain(depth: number, wanted?: Kind[]): Select {
    const { several, chance, pick } = this.#random;
    const { sql, terms } = this.#filtered(depth);
    const kinds = wanted ?? several(1, 4, () => pick(chance(50) ? KINDS : terms.map(({ kind }) => kind)));
    const items = kinds.map((kind) =>
      depth > 0 && chance(7)
        ? { sql: this.#scalarSubquery(terms, kind), kind }
        : this.#term(terms, pick([0, 1, 2, 3]), kind),
    );
    return { sql: `SELECT ${chance(15) ? 'DISTINCT ' : ''}${selectList(items)} FROM ${sql}`, kinds };
  }

  #combined(depth: number): Select {
    const left = this.#select(depth - 1);
    const operator = `${this.#random.pick(['UNION', 'UNION', 'INTERSECT', 'EXCEPT'])}${this.#random.pick(['', ' ALL'])}`;
    return { ...left, sql: `(${left.sql}) ${operator} (${this.#plain(depth - 1, left.kinds).sql})` };
  }

  #aggregate(terms: Term[], mayRound: boolean): Term {
    const { pick, chance } = this.#random;
    const { kind } = pick(terms);
    const call = fill(this.#random, pick(AGGREGATES[mayRound ? 'rounding' : kind]), terms, pick([0, 0, 1]));
    const distinct = chance(20) ? call.replace(/^(count|sum|avg|max)\((?!\*)/, '$&DISTINCT ') : call;
    return { sql: `${distinct}${chance(15) ? ` FILTER (WHERE ${this.#term(terms, 1, 'boolean').sql})` : ''}`, kind };
  }

  #grouped(depth: number, mayRound = false): Select {
    const { several, chance, pick, either } = this.#random;
    const { sql, terms } = this.#filtered(depth);
    const candidates = several(chance(20) ? 0 : 1, pick([1, 2, 3]), () => this.#term(terms, pick([0, 0, 1])));
    const keys = [...new Map(candidates.filter((key) => /\br\d/.test(key.sql)).map((key) => [key.sql, key])).values()];
    const items = [...keys, ...several(1, 3, () => this.#aggregate(terms, mayRound && chance(70)))];
    const list = keys.map((key) => key.sql).join(', ');
    const grouping = either(
      () => list,
      () => list,
      () => pick([list, 'ALL', keys.map((_, i) => i + 1).join(', ')]),
      () => pick([`ROLLUP (${list})`, `CUBE (${list})`, `GROUPING SETS ((${list}), (${keys[0]?.sql}), ())`]),
    );
    if (keys.length > 0 && /^(ROLLUP|CUBE|GROUPING)/.test(grouping)) {
      items.push({ sql: pick([`grouping(${keys[0].sql}) + 0`, 'grouping_id()']), kind: 'int' });
    }
    const having = chance(20) ? ` HAVING ${this.#term([this.#aggregate(terms, false)], 1, 'boolean').sql}` : '';
    return {
      sql: `SELECT ${selectList(items)} FROM ${sql}${keys.length > 0 ? ` GROUP BY ${grouping}` : ''}${having}`,
      kinds: items.map(({ kind }) => kind),
    };
  }

  /** Rows that tie in the window's order are equal in every column that the query shows. */
  #windowed(depth: number): Select {
    const { several, pick, either, shuffled } = this.#random;
    const { sql, terms } = this.#filtered(depth);
    const shown = shuffled(terms).slice(0, pick([2, 3]));
    const orderBy = (keys: Term[]) => `ORDER BY ${keys.map((key) => `${key.sql}${pick(DIRECTIONS)}`).join(', ')}`;
    const partition = () => pick(['', `PARTITION BY ${pick(shown).sql} `, `PARTITION BY ${this.#term(shown, 1).sql} `]);
    const total = `${partition()}${orderBy(shown)}`;
    const frame = () =>
      `BETWEEN ${pick(['UNBOUNDED PRECEDING', '2 PRECEDING', 'CURRENT ROW'])} AND ${pick(['CURRENT ROW', '1 FOLLOWING', 'UNBOUNDED FOLLOWING'])}`;
    const call = (): Term => {
      const { sql: value, kind } = pick(shown);
      const aggregate = fill(this.#random, pick(AGGREGATES[kind]), shown, 0);
      const number = shown.find((term) => /\.(k|id)$/.test(term.sql));
      const over = (name: string, window: string, as = kind) => ({ sql: `${name} OVER (${window})`, kind: as });
      return either(
        () => over(pick(['rank()', 'dense_rank()']), `${partition()}${orderBy([pick(shown)])}`, 'int'),
        () => over(pick(['row_number()', 'ntile(3)']), total, 'int'),
        () =>
          over(`int(8 * ${pick(['percent_rank()', 'cume_dist()'])}`, `${partition()}${orderBy([pick(shown)])})`, 'int'),
        () => over(pick([`lag(${value})`, `lead(${value}, 2)`, `lag(${value}) IGNORE NULLS`]), total),
        () =>
          over(
            `${pick([`first_value(${value})`, `last(${value})`, `nth_value(${value}, 2)`])}${pick(['', ' IGNORE NULLS'])}`,
            `${total} ROWS ${frame()}`,
          ),
        () => over(aggregate, `${total} ROWS ${frame()}`),
        () => over(aggregate, `${partition()}${pick(['', orderBy([pick(shown)])])}`),
        () => over(aggregate, number ? `${partition()}${orderBy([number])} RANGE ${frame()}` : total),
      );
    };
    const items = [...shown, ...several(1, 2, call)];
    return { sql: `SELECT ${selectList(items)} FROM ${sql}`, kinds: items.map(({ kind }) => kind) };
  }
}

export const generateQuery = (seed: number, index: number) => new Generator(randomFrom('query', seed, index)).query();
