import { statSync } from 'node:fs';
import { link, rm } from 'node:fs/promises';
import { parquetSql } from '../../../../core/duckdb-paths.ts';
import type { Workspace } from '../../../../embedded/workspace.ts';
import type { Slice } from '../../slice.ts';
import { DeadLetterFile } from '../dead-letter-file.ts';
import { EventFile } from '../event-file.ts';
import { writeParquet } from '../parquet.ts';
import { MERGE_COUNT, segmentName, tailOf } from '../segments.ts';
import type { Append, Move, Segment, TopicName } from '../store.ts';
import { type Commit, EMPTY, merged, moved, SERIES, type Series } from './commit.ts';
import { type CommitLog, sync } from './commit-log.ts';

/** A file that is written but not yet committed. */
type Draft = Readonly<{ series: Series; path: string; rows: number }>;
type Change = (latest: Commit, added: (series: Series) => Segment[]) => Commit | undefined;

/** Adds to a folder store, beside any number of other writers. */
export class FolderAppend implements Append {
  readonly #log: CommitLog<Commit>;
  readonly #workspace: Workspace;
  readonly #topic: TopicName;
  readonly #files: { events?: EventFile; deadLetters?: DeadLetterFile } = {};

  constructor(log: CommitLog<Commit>, workspace: Workspace, topic: TopicName) {
    this.#log = log;
    this.#workspace = workspace;
    this.#topic = topic;
  }

  async add({ partition, events, deadLetters }: Slice): Promise<void> {
    if (events.offsets.length > 0) {
      this.#files.events ??= new EventFile(this.#workspace, this.#topic.id, this.#draftPath());
      this.#files.events.add(partition, events);
    }
    for (const letter of deadLetters) {
      this.#files.deadLetters ??= await DeadLetterFile.open(this.#workspace);
      this.#files.deadLetters.add(this.#topic, partition, letter);
    }
  }

  async commit(moves: readonly Move[]): Promise<boolean> {
    const drafts: Draft[] = [];
    for (const series of SERIES) {
      const file = this.#files[series];
      if (file) drafts.push({ series, path: await file.save(this.#draftPath()), rows: file.rows });
    }
    const commit = await this.#publish(drafts, (latest, added) => {
      const positions = moved(latest.positions, moves);
      const extended = (series: Series) => [...latest[series], ...added(series)];
      return positions && { positions, events: extended('events'), deadLetters: extended('deadLetters') };
    });
    if (!commit) return false;
    for (const series of SERIES) await this.#merge(series, tailOf(commit[series]));
    return true;
  }

  close(): Promise<void> {
    return this.#workspace.close();
  }

  #draftPath(): string {
    const path = this.#log.draftPath();
    this.#workspace.onClose(() => rm(path, { force: true }));
    return path;
  }

  async #merge(series: Series, small: readonly Segment[]): Promise<void> {
    if (small.length < MERGE_COUNT) return;
    const path = this.#draftPath();
    try {
      const select = `FROM ${parquetSql(small.map(({ name }) => this.#log.path(name)))}`;
      const rows = await writeParquet(this.#workspace, select, path);
      await this.#publish([{ series, path, rows }], (latest, added) => merged(latest, series, small, added(series)));
    } catch (error) {
      // Another writer may have merged these files away first.
      if (merged((await this.#log.latest()).commit ?? EMPTY, series, small, [])) throw error;
    }
  }

  /** Makes `change` to the latest commit, again and again until it wins or the change no longer applies. */
  async #publish(drafts: readonly Draft[], change: Change): Promise<Commit | undefined> {
    for (const { path } of drafts) await sync(path);
    for (;;) {
      const { number, commit: latest = EMPTY } = await this.#log.latest();
      const named = drafts.map(({ series, path, rows }) => ({
        series,
        path,
        segment: { name: segmentName(number + 1), rows, bytes: statSync(path).size },
      }));
      const commit = change(latest, (wanted) =>
        named.filter(({ series }) => series === wanted).map(({ segment }) => segment),
      );
      if (!commit) return undefined;
      for (const { path, segment } of named) await link(path, this.#log.path(segment.name));
      if (await this.#log.publish(number + 1, commit)) {
        await this.#log.sweep(number + 1, [...commit.events, ...commit.deadLetters]);
        return commit;
      }
    }
  }
}
