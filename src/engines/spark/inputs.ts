import pLimit from 'p-limit';
import { isHdfs } from '../../core/addresses.ts';
import type { StagedTable } from '../../core/report.ts';
import type { Workspace } from '../../embedded/workspace.ts';
import type { Plan, Query, Scan } from '../../plan/plan.ts';
import { scansOf } from '../../plan/walk.ts';
import { stageFor, stageQuery } from '../../tables/index.ts';
import type { Frame } from './connect/frame.ts';
import type { SparkSession } from './connect/session.ts';
import type { Exchange } from './exchange.ts';
import { translateScan } from './translate.ts';
import { uploadRows } from './upload-rows.ts';

export type Inputs = Readonly<{ query: Query; uploads: ReadonlyMap<Plan, Frame>; staged: readonly StagedTable[] }>;

const PARALLEL_UPLOADS = 4;

/** Uploads each local file once, however many scans read it. */
function fileUploader(upload: (path: string) => Promise<string>): (scan: Scan) => Promise<Frame> {
  const addresses = new Map<string, Promise<string>>();
  const limit = pLimit(PARALLEL_UPLOADS);
  const addressOf = (path: string) => {
    const address = addresses.get(path) ?? (isHdfs(path) ? Promise.resolve(path) : limit(upload, path));
    addresses.set(path, address);
    return address;
  };
  return async (scan) => {
    const { source } = scan.table;
    const moves = source.files.map(async (file) => ({ ...file, path: await addressOf(file.path) }));
    // No upload may still be writing when a failure removes the folder.
    await Promise.allSettled(moves);
    return translateScan({ ...scan, table: { ...scan.table, source: { ...source, files: await Promise.all(moves) } } });
  };
}

/** Makes every table of a query readable by the server, and says which had to be converted or uploaded. */
export async function prepareInputs(
  original: Query,
  session: SparkSession,
  exchange: Exchange | undefined,
  workspace: Workspace,
): Promise<Inputs> {
  const { query, staged } = await stageQuery('spark', original, workspace);
  const uploads = new Map<Plan, Frame>();
  if (exchange && !exchange.upload) return { query, uploads, staged };
  const send = exchange?.upload
    ? fileUploader(exchange.upload)
    : async (scan: Scan) => uploadRows(session, (await stageFor('duckdb', scan, workspace)).scan, workspace);
  const reason = `uploaded ${exchange ? 'to HDFS' : 'to the server'}, because Spark does not share this disk`;
  const times = new Map<string, number>();
  for (const scan of new Set(scansOf(query.plan))) {
    const { name, source } = scan.table;
    if (source.files.every(({ path }) => isHdfs(path))) continue;
    const started = performance.now();
    uploads.set(scan, await send(scan));
    times.set(name, (times.get(name) ?? 0) + performance.now() - started);
  }
  const sent = [...times].map(([table, timeMs]) => ({ table, reason, timeMs: Math.round(timeMs) }));
  return { query, uploads, staged: [...staged, ...sent] };
}
