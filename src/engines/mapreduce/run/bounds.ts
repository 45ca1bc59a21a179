// Chooses the key ranges of a sorting job's reducers from a sample of its input, as Hadoop's InputSampler does.

import { appendFileSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { parquetSql } from '../../../core/duckdb-paths.ts';
import { present } from '../../../core/errors.ts';
import { leadingLines, scanSql, splitSql } from '../../../tables/index.ts';
import type { SiteFile } from '../site.ts';
import { type Job, sourceColumns } from '../stages/job.ts';
import { fragmentSql, noRowsSql, orderedKeySql } from '../stages/print.ts';
import { excerptOf, joinLines, linesOf } from '../task/lines.ts';
import { SPLIT } from '../task/spec.ts';
import { noticeIn } from '../task/wire.ts';
import { type Input, inputBytes, scanOf, sum, type TextFile, withFiles } from './inputs.ts';
import { blocksAsSql } from './output.ts';
import type { Run } from './run.ts';

const PROBES = 16;
const PROBE_BYTES = 2 ** 16;
const SAMPLED_KEYS = 20_000;

/** The lowest key of each reducer after the first. A poor sample makes their shares uneven, never the order wrong. */
export async function rangeBounds(job: Job, inputs: readonly Input[], folder: string, run: Run): Promise<string[]> {
  const { stage, reducers } = job;
  if (stage.kind === 'map' || !stage.order || reducers === 1) return [];
  const maps = stage.shuffles.flatMap((shuffle) => shuffle.branches.map(({ plan }) => ({ ...shuffle, plan })));
  const keyed = maps
    .map((map, i) => ({ ...map, input: present(inputs[i], 'an input') }))
    .filter((map) => !map.replicated);
  const { plan, key, input } = present(keyed.sort((a, b) => inputBytes(b.input) - inputBytes(a.input))[0], 'a shuffle');

  const split = `(${await sampleSql(input, Math.max(PROBES, Math.min(reducers, 100)), run)})`;
  const rows = fragmentSql(plan, (name) => (name === SPLIT ? split : parquetSql([join(folder, `${name}.parquet`)])));
  const keys = `SELECT hex(${orderedKeySql(key, stage.order)}) AS k FROM (${rows}) USING SAMPLE ${SAMPLED_KEYS} ROWS`;
  const counted = await run.workspace.rows(`SELECT k, count(*) FROM (${keys}) GROUP BY k ORDER BY k`);
  return evenBounds(
    counted.map(([hex, count]) => [String(hex), Number(count)]),
    reducers,
  );
}

/** Takes keys in order, each with its number of rows. A key goes to the reducer whose share holds most of them. */
export function evenBounds(counts: readonly (readonly [string, number])[], reducers: number): string[] {
  const total = sum(counts.map(([, count]) => count));
  const bounds: string[] = [];
  let [before, previous] = [0, Infinity];
  for (const [key, count] of counts) {
    const share = Math.floor(((before + count / 2) / total) * reducers);
    if (share > previous) bounds.push(key);
    [before, previous] = [before + count, share];
  }
  return bounds;
}

/** Evenly spaced places in the files taken end to end, and the start of each if they are few. */
function probesIn<File extends SiteFile>(files: readonly File[], probes: number): [File, number[]][] {
  const step = Math.max(PROBE_BYTES, Math.ceil(sum(files.map(({ bytes }) => bytes)) / probes));
  let next = 0;
  return files.flatMap((file) => {
    const offsets = files.length <= probes && next > 0 ? [0] : [];
    for (; next < file.bytes; next += step) offsets.push(next);
    next -= file.bytes;
    return offsets.length > 0 ? [[file, offsets]] : [];
  });
}

async function sampleSql(input: Input, probes: number, run: Run): Promise<string> {
  const columns = sourceColumns(input.source);
  const selects = [noRowsSql(columns)];
  for (const [file, offsets] of probesIn(input.text, probes)) selects.push(await textSql(input, file, offsets, run));
  if (input.blocks.length > 0) selects.push(await blocksAsSql(probedBlocks(input.blocks, probes, run), columns, run));
  if (input.parquet.length > 0) {
    selects.push(`FROM (${scanSql(withFiles(scanOf(input), input.parquet))}) USING SAMPLE ${SAMPLED_KEYS} ROWS`);
  }
  return selects.map((select) => `(${select})`).join(' UNION ALL ');
}

async function textSql(input: Input, { address, file }: TextFile, offsets: readonly number[], run: Run) {
  const path = join(mkdtempSync(join(run.folder, 'sample-')), 'lines.txt');
  // A compressed file can only be read from its start.
  const bytes = PROBE_BYTES * (file.gzip ? offsets.length : 1);
  for (const offset of file.gzip || leadingLines(file) > 1 ? [0] : offsets) {
    const excerpt = { gzip: file.gzip, skip: offset === 0 ? leadingLines(file) : 1, lines: Infinity, bytes };
    appendFileSync(path, joinLines(await excerptOf(await run.site.read(address, offset), excerpt)));
  }
  return splitSql(scanOf(input), file, { path, first: false });
}

async function* probedBlocks(files: readonly SiteFile[], probes: number, run: Run): AsyncGenerator<Buffer> {
  for (const [{ address }, offsets] of probesIn(files, probes)) {
    for (const offset of offsets) {
      let isPartial = offset > 0;
      for await (const line of linesOf(await run.site.read(address, offset))) {
        const isBlock = !isPartial && !noticeIn(line);
        isPartial = false;
        if (!isBlock) continue;
        yield line;
        break;
      }
    }
  }
}
