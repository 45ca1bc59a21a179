import { link, rm, stat } from 'node:fs/promises';
import type { Workspace } from '../../../../embedded/workspace.ts';
import type { Slice } from '../../slice.ts';
import { DeadLetterFile } from '../dead-letter-file.ts';
import { EventFile } from '../event-file.ts';
import { readParquet, writeParquet } from '../parquet.ts';
import { MERGE_COUNT, segmentName, tailOf } from '../segments.ts';
import type { Append, Move, Segment, TopicName } from '../store.ts';
import { type Commit, EMPTY, moved, SERIES, type Series } from './commit.ts';
import { type CommitLog, sync } from './commit-log.ts';

/** A file that is written but not yet committed. */
type Draft = Readonly<{ series: Series; path: string; rows: number }>;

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
    const commit = await this.#publish(drafts, (latest) => {
      const positions = moved(latest.positions, moves);
      return positions && { ...latest, positions };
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

  async #merge(series: Series, tail: readonly Segment[]): Promise<void> {
    if (tail.length < MERGE_COUNT) return;
    const isTail = (commit: Commit) =>
      tailOf(commit[series])
        .map(({ name }) => name)
        .join() === tail.map(({ name }) => name).join();
    const path = this.#draftPath();
    try {
      const select = `FROM ${readParquet(tail.map(({ name }) => this.#log.path(name)))}`;
      const rows = await writeParquet(this.#workspace, select, path);
      await this.#publish([{ series, path, rows }], (latest) =>
        isTail(latest) ? { ...latest, [series]: latest[series].slice(0, -tail.length) } : undefined,
      );
    } catch (error) {
      // Another writer may have merged these files away first.
      if (isTail((await this.#log.latest()).commit ?? EMPTY)) throw error;
    }
  }

  /** Commits the drafts on top of `change(latest)`, unless that is undefined. */
  async #publish(
    drafts: readonly Draft[],
    change: (latest: Commit) => Commit | undefined,
  ): Promise<Commit | undefined> {
    for (const { path } of drafts) await sync(path);
    for (;;) {
      const { number, commit: latest = EMPTY } = await this.#log.latest();
      let commit = change(latest);
      if (!commit) return undefined;
      for (const { series, path, rows } of drafts) {
        const name = segmentName(number + 1);
        await link(path, this.#log.path(name));
        commit = { ...commit, [series]: [...commit[series], { name, rows, bytes: (await stat(path)).size }] };
      }
      if (await this.#log.publish(number + 1, commit)) {
        await this.#log.sweep(number + 1, [...commit.events, ...commit.deadLetters]);
        return commit;
      }
    }
  }
}
