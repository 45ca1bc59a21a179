// Writing a value costs more than sorting it. Most columns of a ranking are the same for a whole row of its histogram,
// so their text is written once there, and goes through the join and the sort as the small code of an ENUM.
import { present } from '../../core/errors.ts';
import { isInteger } from '../../core/types.ts';
import { type Cell, type Line, lineSql } from '../../embedded/line.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import { extend } from '../../plan/build.ts';
import { aliasOf, isAmong } from '../../plan/expr.ts';
import type { ProjectItem, Query } from '../../plan/plan.ts';
import { columnMakerAfter, outputOf } from '../../plan/walk.ts';
import { printPlan, printQuery, type Views } from './print.ts';
import type { HistogramRanking } from './rank-by-histogram.ts';
import { verbatim } from './verbatim.ts';

/** DuckDB keeps an ENUM's texts several times over, outside its limit on memory. */
const MOST_TEXTS = 100_000;
const MOST_BYTES = 2 ** 22;
/** A shared text costs about as much as writing this many rows. */
const LEAST_COPIES = 4;

const readNothing = () => undefined;

/** A query whose plan is `ranking`, and whose `ranks` and `input` are both among `views`. */
export type StoredRanking = Readonly<{ query: Query; ranking: HistogramRanking; views: Views }>;

/** A SELECT of each row's line, in order; or nothing, if too little text is shared. */
export async function linesOfRanking(
  { query, ranking, views }: StoredRanking,
  line: Line,
  workspace: Workspace,
): Promise<string | undefined> {
  const { ranks, histogram, copies } = ranking;
  const view = `(${printPlan(histogram, readNothing, { views })})`;
  const columns = query.outputs.map(({ column }) => column);
  const columnAt = (place: number) => present(columns[place], 'column');
  const shared = columns.filter((column) => isAmong(column, outputOf(histogram)));
  const runs = runsOf(line, ({ column }) => isAmong(columnAt(column), shared));
  const textOf = (run: Line) => lineSql(run, (place) => aliasOf(columnAt(place)));
  const sharedText = textOf(runs.flatMap((run) => ('sql' in run ? [''] : run)));
  const integers = shared.filter(({ type }) => isInteger(type)).map((column) => `count(${aliasOf(column)})`);
  const holds = (condition: string, rows: string) => workspace.count(`SELECT ${condition} FROM ${rows}`);
  const areFew = `count(*) BETWEEN 1 AND least(${MOST_TEXTS}, sum(${aliasOf(copies)}) / ${LEAST_COPIES})`;
  const areShort = `sum(strlen(${sharedText})) <= ${MOST_BYTES}`;
  // A column of integers without a NULL shows that no row is blank.
  const areFilled = `count(*) = greatest(${[0, ...integers].join(', ')})`;
  if (
    !(await holds(areFew, present(views.get(ranks), 'ranks'))) ||
    !(await holds(`${areShort} AND ${areFilled}`, view))
  )
    return undefined;

  const newColumn = columnMakerAfter(query.plan);
  const items: ProjectItem[] = [];
  const cells: Cell[] = [];
  for (const run of runs) {
    if ('sql' in run) {
      cells.push(run);
      continue;
    }
    const column = newColumn('text', 'string');
    const text = textOf(run);
    const type = `riffle_text_${items.length}`;
    await workspace.rows(`CREATE OR REPLACE TEMP TYPE ${type} AS ENUM (SELECT DISTINCT ${text} FROM ${view})`);
    items.push({ column, expr: verbatim(`CAST(${text} AS ${type})`, column.type, shared) });
    cells.push({ column: columns.push(column) - 1, sql: (value) => `CAST(${value} AS VARCHAR)` });
  }
  const outputs = columns.map((column) => ({ name: column.name, column }));
  const rows = printQuery({ plan: ranking.joinedTo(extend(histogram, items)), outputs }, readNothing, { views });
  return `SELECT ${lineSql(cells)} FROM (${rows})`;
}

/** The cells that are not shared, and the stretches of the line between them. */
function runsOf(line: Line, isShared: (cell: Cell) => boolean): (Cell | Line)[] {
  const runs: (Cell | (Cell | string)[])[] = [];
  for (const part of line) {
    const last = runs.at(-1);
    if (typeof part !== 'string' && !isShared(part)) runs.push(part);
    else if (Array.isArray(last)) last.push(part);
    else runs.push([part]);
  }
  return runs;
}
