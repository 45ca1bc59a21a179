import type { Workspace } from '../embedded/workspace.ts';
import { canFail, exprSql } from '../functions/index.ts';
import { aliasOf, conjuncts, dependsOnlyOn } from '../plan/expr.ts';
import type { Plan, Scan } from '../plan/plan.ts';
import { nodesOf } from '../plan/walk.ts';
import { withFiles } from './description.ts';
import { readColumnsOf } from './sql/rows.ts';
import { DUCKDB } from './sql/syntax.ts';
import { convertSql } from './sql/values.ts';

/** Leaves out the files whose `key=value` folders the filter just above the scan rejects. The filter stays. */
export async function pruneFiles(scan: Scan, root: Plan, workspace: Workspace): Promise<Scan> {
  const columns = readColumnsOf(scan).filter(({ reading }) => reading.partition);
  const { files } = scan.table.source;
  if (columns.length === 0 || files.length === 0) return scan;
  const nodes = nodesOf(root);
  const filter = nodes.find((node) => node.kind === 'filter' && node.input === scan);
  if (filter?.kind !== 'filter' || nodes.filter((node) => node === scan).length > 1) return scan;
  const keys = columns.map(({ column }) => column);
  const tests = conjuncts(filter.predicate).filter((test) => dependsOnlyOn(test, keys));
  if (tests.length === 0) return scan;

  const values = columns.map((column) => {
    const texts = files.map(({ partition }) => partition?.[column.reading.key] ?? null);
    const list = `[${texts.map((text) => (text === null ? 'NULL' : DUCKDB.string(text))).join(', ')}]::VARCHAR[]`;
    const value = convertSql('folder', { ...column, reading: { ...column.reading, plain: false } }, DUCKDB);
    return `unnest([${value} FOR folder IN ${list}]) AS ${aliasOf(column.column)}`;
  });
  const keptBy = async (some: typeof tests) => {
    const condition = some.map((test) => exprSql(test, 'duckdb')).join(' AND ') || 'TRUE';
    return (await workspace.rows(`SELECT ${condition} FROM (SELECT ${values.join(', ')})`)).flat();
  };
  // A test that fails on some folder's value is left to the query, which may have no row there to fail on.
  const isKept = await keptBy(tests).catch(() => keptBy(tests.filter((test) => !canFail(test))));
  const kept = files.filter((_, i) => isKept[i] === true);
  const sizeOf = (some: typeof files) => some.reduce((sum, { bytes }) => sum + bytes, 0);
  const share = sizeOf(kept) / sizeOf(files);
  const { rows, bytes } = scan.table;
  return {
    ...scan,
    table: { ...withFiles(scan.table, kept), rows: Math.ceil(rows * share), bytes: Math.ceil(bytes * share) },
  };
}
