import { filterBy, joinOn } from '../../plan/build.ts';
import { allOf, columnsIn, conjuncts, type Expr, isCall, sameExpr } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { mapInputs, outputOf } from '../../plan/walk.ts';
import { domainOf, joinRows, rowsOf, selectivity } from '../estimate.ts';
import { equals, partition } from '../predicates.ts';

/** Some of the tables, joined. `tables` has a bit for each; `largest` is the most rows that one had before filters. */
type Group = Readonly<{ plan: Plan; tables: bigint; rows: number; largest: number }>;
/** An expression, with a bit for each table that it reads. */
type Term = Readonly<{ expr: Expr; tables: bigint }>;
/** Expressions that the predicates make equal. They share the smallest domain among them. */
type KeyClass = Readonly<{ members: readonly Term[]; tests: readonly Term[]; domain: number }>;

const within = (term: Term, tables: bigint) => (term.tables & ~tables) === 0n;

/** Reorders a run of inner joins greedily: next comes the pair, linked by a predicate, with the smallest result. */
export function orderJoins(plan: Plan): Plan {
  if (plan.kind !== 'join' || plan.type !== 'inner') return mapInputs(plan, orderJoins);
  const { inputs, predicates } = flatten(plan);
  const tables = inputs.map(orderJoins);
  const bits = new Map(tables.flatMap((table, i) => outputOf(table).map(({ id }) => [id, 1n << BigInt(i)] as const)));
  const termOf = (expr: Expr): Term => ({
    expr,
    tables: columnsIn(expr).reduce((mask, { id }) => mask | (bits.get(id) ?? 0n), 0n),
  });
  let pending = predicates.map(termOf);
  const classes = keyClasses(pending, termOf, (expr) => Math.max(...tables.map((table) => domainOf(expr, table))));
  const keyTests = new Set(classes.flatMap(({ tests }) => tests));

  const consider = (a: Group, b: Group) => {
    const shared = classes.filter(({ members }) =>
      [a, b].every((side) => members.some((member) => within(member, side.tables))),
    );
    const tests = pending.filter((test) => within(test, a.tables | b.tables));
    const share = tests.reduce((kept, test) => (keyTests.has(test) ? kept : kept * selectivity(test.expr)), 1);
    const rows =
      share *
      joinRows(
        a.rows,
        b.rows,
        shared.map(({ domain }) => domain),
        Math.min(a.largest, b.largest),
      );
    // Without a key every pair of rows is tried, which is cheap only against a single row.
    const rank =
      shared.length > 0 || (tests.length > 0 && Math.min(a.rows, b.rows) <= 1) ? 0 : tests.length > 0 ? 1 : 2;
    return { a, b, shared, tests, rows, rank };
  };

  let groups = tables.map((table, i): Group => {
    const largest = Math.max(rowsOf(table), ...outputOf(table).map((column) => domainOf(column, table)));
    return { plan: table, tables: 1n << BigInt(i), rows: rowsOf(table), largest };
  });
  let pairs = groups.flatMap((a, i) => groups.slice(i + 1).map((b) => consider(a, b)));
  while (pairs.length > 0) {
    const { a, b, shared, tests, rows } = pairs.reduce((best, pair) =>
      (pair.rank - best.rank || pair.rows - best.rows) < 0 ? pair : best,
    );
    const derived = shared
      .filter((keyClass) => !keyClass.tests.some((test) => tests.includes(test)))
      .map(({ members }) =>
        equals(...([a, b].map((side) => members.find((member) => within(member, side.tables))?.expr) as [Expr, Expr])),
      );
    // Engines build their hash table from the right input, so the smaller goes there.
    const [left, right] = a.rows >= b.rows ? [a, b] : [b, a];
    const joined: Group = {
      plan: joinOn('inner', left.plan, right.plan, allOf([...derived, ...tests.map(({ expr }) => expr)])),
      tables: a.tables | b.tables,
      rows: Math.max(1, rows),
      largest: Math.max(a.largest, b.largest),
    };
    pending = pending.filter((test) => !tests.includes(test));
    const others = groups.filter((group) => group !== a && group !== b);
    pairs = [
      ...pairs.filter((pair) => ((pair.a.tables | pair.b.tables) & joined.tables) === 0n),
      ...others.map((other) => consider(joined, other)),
    ];
    groups = [joined, ...others];
  }
  return filterBy(
    (groups[0] as Group).plan,
    pending.map(({ expr }) => expr),
  );
}

function flatten(plan: Plan): { inputs: Plan[]; predicates: Expr[] } {
  if (plan.kind !== 'join' || plan.type !== 'inner') return { inputs: [plan], predicates: [] };
  const [left, right] = [flatten(plan.left), flatten(plan.right)];
  return {
    inputs: [...left.inputs, ...right.inputs],
    predicates: [...left.predicates, ...right.predicates, ...conjuncts(plan.condition)],
  };
}

function keyClasses(tests: readonly Term[], termOf: (expr: Expr) => Term, domain: (expr: Expr) => number): KeyClass[] {
  const readsOneTable = ({ tables }: Term) => tables > 0n && (tables & (tables - 1n)) === 0n;
  let classes: KeyClass[] = [];
  for (const test of tests) {
    const sides = isCall(test.expr, '=') ? test.expr.args.map(termOf) : [];
    if (sides.length === 0 || !sides.every(readsOneTable) || sides[0]?.expr.type !== sides[1]?.expr.type) continue;
    const [linked, apart] = partition(classes, ({ members }) =>
      members.some((member) => sides.some((side) => sameExpr(side.expr, member.expr))),
    );
    const merged = [
      ...linked,
      { members: sides, tests: [test], domain: Math.min(...sides.map(({ expr }) => domain(expr))) },
    ];
    classes = [
      ...apart,
      {
        members: merged.flatMap(({ members }) => members),
        tests: merged.flatMap((keyClass) => keyClass.tests),
        domain: Math.min(...merged.map((keyClass) => keyClass.domain)),
      },
    ];
  }
  return classes;
}
