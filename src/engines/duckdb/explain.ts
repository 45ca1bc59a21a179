import { machineMemory } from '../../core/memory.ts';
import type { Explanation } from '../../core/report.ts';
import type { Settings } from '../../core/settings.ts';
import { deduplicatorOf, estimate } from '../../optimizer/index.ts';
import type { Plan, Query } from '../../plan/plan.ts';
import { columnMakerAfter, readsOf, scanUnder } from '../../plan/walk.ts';
import { scanSql } from '../../tables/index.ts';
import { converting, deferralsIn, deferredOf } from './convert-late.ts';
import { groupAsText, hasFewGroups } from './group-as-text.ts';
import type { Packing } from './key-codes.ts';
import { packKeys } from './pack-keys.ts';
import { printPlan, printQuery, type ReadNode, type Tweaks, type Views } from './print.ts';
import { rankByHistogram } from './rank-by-histogram.ts';
import type { StoredRanking } from './share-text.ts';
import { BYTES_PER_CELL, SLICE, type Step, stepsOf } from './steps.ts';
import { type GroupsKind, groupsIn, LARGE_ROWS } from './threads.ts';

/** What DuckDB runs for a query: `steps`, if it packs keys, starts early or outgrows `memoryBytes`, and then `sql`. */
export type Program = Readonly<{
  steps: readonly Step[];
  sql: string;
  memoryBytes: number;
  groups?: GroupsKind;
  ranked?: StoredRanking;
}>;

/** DuckDB's own limit. */
const MEMORY_SHARE = 0.8;

const rowsOf = (plan: Plan) => estimate(plan).rows;

/** A stored step runs during the search for misleading bytes, and one with few groups costs little to store. */
function isWorthStartingEarly(node: Plan): boolean {
  if (node.kind !== 'aggregate' || rowsOf(node.input) < LARGE_ROWS || !hasFewGroups(node)) return false;
  return scanUnder(node.input)?.table.source.files.every(({ csv }) => csv?.plainIntegers) ?? false;
}

export function programFor(
  query: Query,
  { memoryBytes = machineMemory() * MEMORY_SHARE }: Settings,
  packing: Packing = 'all',
): Program {
  const { plan: coded, packed } = packKeys(query.plan, packing);
  const { plan: grouped, partials } = groupAsText(coded);
  const isLarge = (node: Plan): boolean => {
    if (node.kind !== 'aggregate' || node.keys.length === 0 || partials.has(node) || partials.has(node.input))
      return false;
    const first = deduplicatorOf(node) ?? node;
    return rowsOf(first.input) * readsOf(first).length * BYTES_PER_CELL > memoryBytes;
  };
  const isStored = (node: Plan) => packed.has(node) || isLarge(node);
  const found = rankByHistogram(grouped, isStored, columnMakerAfter(grouped));
  const ranking = found && isStored(found.input) ? found : undefined;
  const plan = ranking?.joinedTo(ranking.histogram) ?? grouped;
  const isCut = (node: Plan) =>
    isLarge(node) || node === ranking?.ranks || (!partials.has(node) && isWorthStartingEarly(node));
  const printing = (part: Plan, views: Views): [ReadNode, Tweaks] => {
    const deferrals = deferralsIn(part, partials);
    const read = (node: Plan) => (node.kind === 'scan' ? scanSql(node, deferredOf(node, deferrals)) : undefined);
    return [read, { amend: converting(deferrals), views }];
  };
  const print = (part: Plan, views: Views) => printPlan(part, ...printing(part, views));
  const { steps, views } = stepsOf(plan, { isCut, grouped: packed, print, rowsOf });
  const rest = { ...query, plan };
  const ranked = ranking && { query: rest, ranking, views };
  const groups = groupsIn(query.plan, packed.size > 0);
  return { steps, sql: printQuery(rest, ...printing(plan, views)), memoryBytes, groups, ranked };
}

/** The program as statements that run as printed, with each step's input taken in one slice. */
export function programSql({ steps, sql }: Program): string {
  const stored = steps.flatMap(({ name, sql, groups }) => [
    ...(groups ? [`CREATE OR REPLACE TEMP VIEW ${SLICE} AS ${groups.sql}`] : []),
    `CREATE TEMP TABLE ${name} AS ${sql}`,
  ]);
  return [...stored, sql].join(';\n');
}

export const explainDuckDb = (query: Query, settings: Settings): Explanation['duckdb'] => ({
  sql: programSql(programFor(query, settings)),
});
