import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, link, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { parquetSql } from '../../../../core/duckdb-paths.ts';
import type { Workspace } from '../../../../embedded/workspace.ts';
import { damagedStore, missingStore } from '../../errors.ts';
import { DeadLetterFile } from '../dead-letter-file.ts';
import type { Embedded } from '../embedded.ts';
import { EventFile } from '../event-file.ts';
import { scratchFile, writeParquet } from '../parquet.ts';
import { tailOf } from '../segments.ts';
import {
  type Append,
  type Position,
  type Segment,
  State,
  type Store,
  type StoredEvents,
  type TopicName,
} from '../store.ts';
import { seal, unseal } from '../versioned.ts';
import { Commit, EMPTY, type Series } from './commit.ts';
import { CommitLog, hasCode, sync } from './commit-log.ts';
import { FolderAppend } from './writer.ts';

const MARKER = 'riffle-store.json';
const Marker = z.object({ id: z.uuid() });

async function create(folder: string): Promise<void> {
  for (const name of ['collected', 'counted']) await mkdir(join(folder, name), { recursive: true });
  const draft = join(folder, `${MARKER}.${randomUUID()}`);
  try {
    await writeFile(draft, seal({ id: randomUUID() }), { flush: true });
    await link(draft, join(folder, MARKER));
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  } finally {
    await rm(draft, { force: true });
  }
  await Promise.all([sync(folder), sync(dirname(folder))]);
}

/** Parquet segments and commit files in a local folder. */
export class FolderStore implements Store {
  readonly id: string;
  readonly workspace: Workspace;
  readonly #folder: string;
  readonly #embedded: Embedded;
  readonly #collected: CommitLog<Commit>;
  readonly #counted: CommitLog<State>;

  private constructor(id: string, folder: string, embedded: Embedded) {
    this.id = id;
    this.workspace = embedded.workspace;
    this.#folder = folder;
    this.#embedded = embedded;
    this.#collected = new CommitLog(join(folder, 'collected'), Commit);
    this.#counted = new CommitLog(join(folder, 'counted'), State);
  }

  static async open(address: string, embedded: Embedded, mayCreate: boolean): Promise<FolderStore> {
    const folder = resolve(address);
    const marker = join(folder, MARKER);
    if (!existsSync(marker)) {
      if (!mayCreate) throw missingStore(folder);
      await create(folder);
    }
    const { id } = unseal(await readFile(marker, 'utf8'), Marker, marker);
    return new FolderStore(`${id}-${(await stat(marker)).ino}`, folder, embedded);
  }

  async positions(): Promise<Position[]> {
    return (await this.#collected.latest()).commit?.positions ?? [];
  }

  async append(topic: TopicName): Promise<Append> {
    return new FolderAppend(this.#collected, await this.#embedded.connect(), topic);
  }

  async events(after: readonly Position[]): Promise<StoredEvents> {
    const total = (positions: readonly Position[]) => positions.reduce((sum, { events }) => sum + events, 0);
    const { paths, commit } = await this.#read('events', total(after));
    const rows = total(commit.positions) - total(after);
    if (rows < 0) throw damagedStore(`${this.#folder} holds fewer events than were counted before`);
    if (paths.length === 0) paths.push(await new EventFile(this.workspace, '').save());
    return { paths, rows, reached: commit.positions };
  }

  async deadLetters(): Promise<string[]> {
    const { paths } = await this.#read('deadLetters', 0);
    return paths.length > 0 ? paths : [await (await DeadLetterFile.open(this.workspace)).save()];
  }

  async state(): Promise<{ revision: number; state?: State }> {
    if (!existsSync(join(this.#folder, 'counted'))) return { revision: 0 };
    const { number, commit } = await this.#counted.latest();
    return { revision: number, state: commit };
  }

  stateFile(segment: Segment): Promise<string> {
    return checked(this.#counted.path(segment.name), segment);
  }

  async putState(revision: number, state: State, files: ReadonlyMap<string, string>): Promise<boolean> {
    await mkdir(join(this.#folder, 'counted'), { recursive: true });
    for (const [name, path] of files) {
      await copyFile(path, this.#counted.path(name));
      await sync(this.#counted.path(name));
    }
    if (!(await this.#counted.publish(revision, state))) return false;
    await this.#counted.sweep(revision, [...state.seen, state.ledger]);
    return true;
  }

  async saveResults(results: string): Promise<void> {
    const draft = this.#counted.draftPath();
    this.workspace.onClose(() => rm(draft, { force: true }));
    await writeParquet(this.workspace, `${results} ORDER BY day, metric`, draft);
    await sync(draft);
    await rename(draft, join(this.#folder, 'duplicates.parquet'));
    await sync(this.#folder);
  }

  close(): Promise<void> {
    return this.workspace.close();
  }

  /** The rows of the latest commit, less the first `skipped`, in files that no writer will remove. */
  async #read(series: Series, skipped: number): Promise<{ paths: string[]; commit: Commit }> {
    for (;;) {
      const { number, commit = EMPTY } = await this.#collected.latest();
      try {
        return { paths: await this.#pin(commit[series], skipped), commit };
      } catch (error) {
        // A merge may have come between.
        if (this.workspace.signal.aborted || (await this.#collected.latest()).number === number) throw error;
      }
    }
  }

  async #pin(segments: readonly Segment[], skipped: number): Promise<string[]> {
    const mayBeMerged = tailOf(segments);
    const paths: string[] = [];
    let end = 0;
    for (const segment of segments) {
      const skip = skipped - end;
      end += segment.rows;
      if (end <= skipped) continue;
      const path = await checked(this.#collected.path(segment.name), segment);
      const copy = skip > 0 || mayBeMerged.includes(segment) ? scratchFile(this.workspace) : undefined;
      if (copy && skip > 0) await writeParquet(this.workspace, `FROM ${parquetSql([path])} OFFSET ${skip}`, copy);
      else if (copy) await copyFile(path, copy);
      paths.push(copy ?? path);
    }
    return paths;
  }
}

async function checked(path: string, { bytes }: Segment): Promise<string> {
  if (existsSync(path) && (await stat(path)).size === bytes) return path;
  throw damagedStore(`${path} is missing or has been changed`);
}
