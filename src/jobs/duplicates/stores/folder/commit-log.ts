import { randomUUID } from 'node:crypto';
import { link, open, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import { unused } from '../segments.ts';
import type { Segment } from '../store.ts';
import { seal, unseal } from '../versioned.ts';

/** Older commits are removed. Each one is complete, so readers need only the latest. */
const KEPT = 16;
/** A draft this old was left by a killed process. If its writer does live, it fails and has committed nothing. */
const DRAFT_MS = 3_600_000;

export const hasCode = (error: unknown, code: string) => (error as NodeJS.ErrnoException).code === code;

/** Makes a file's content, or a folder's entries, survive a power cut. */
export async function sync(path: string): Promise<void> {
  const handle = await open(path, 'r');
  await handle.sync().finally(() => handle.close());
}

/**
 * Numbered commit files beside the segments that they name. Of the writers that try for one number, `link` lets exactly
 * one win, so there is no lock for a killed process to leave behind.
 */
export class CommitLog<T> {
  readonly #folder: string;
  readonly #schema: z.ZodType<T>;

  constructor(folder: string, schema: z.ZodType<T>) {
    this.#folder = folder;
    this.#schema = schema;
  }

  path(name: string): string {
    return join(this.#folder, name);
  }

  /** A name for a file that is being written. It tells `sweep` when that began. */
  draftPath(): string {
    return this.path(`draft-${Date.now()}-${randomUUID()}`);
  }

  /** Number 0 has no commit. */
  async latest(): Promise<{ number: number; commit?: T }> {
    for (;;) {
      const number = await this.#latestNumber();
      if (number === 0) return { number };
      const path = this.#commitPath(number);
      try {
        return { number, commit: unseal(await readFile(path, 'utf8'), this.#schema, path) };
      } catch (error) {
        if (!hasCode(error, 'ENOENT') || (await this.#latestNumber()) === number) throw error;
      }
    }
  }

  /** Whether `commit` became commit `number`. The segments that it adds must be synced already. */
  async publish(number: number, commit: T): Promise<boolean> {
    const draft = this.draftPath();
    try {
      await writeFile(draft, seal(commit), { flush: true });
      await sync(this.#folder);
      await link(draft, this.#commitPath(number));
    } catch (error) {
      if (hasCode(error, 'EEXIST')) return false;
      throw error;
    } finally {
      await rm(draft, { force: true });
    }
    await sync(this.#folder);
    // A writer that was paused for long finds its number free again. Its commit is then not the latest, and never read.
    return (await this.#latestNumber()) < number + KEPT;
  }

  /** Removes old commits, merged segments, and what killed writers left. `used` is all that commit `number` names. */
  async sweep(number: number, used: readonly Segment[]): Promise<void> {
    const names = await readdir(this.#folder);
    const isOldCommit = (name: string) => commitNumber(name) > 0 && commitNumber(name) <= number - KEPT;
    const isOldDraft = (name: string) => Number(/^draft-(\d+)-[\da-f-]{36}$/.exec(name)?.[1]) < Date.now() - DRAFT_MS;
    const old = names.filter((name) => isOldCommit(name) || isOldDraft(name));
    await Promise.all([...old, ...unused(names, number, used)].map((name) => rm(this.path(name), { force: true })));
  }

  async #latestNumber(): Promise<number> {
    return (await readdir(this.#folder)).reduce((latest, name) => Math.max(latest, commitNumber(name)), 0);
  }

  #commitPath(number: number): string {
    return this.path(`commit-${number}.json`);
  }
}

const commitNumber = (name: string) => Number(/^commit-([1-9]\d*)\.json$/.exec(name)?.[1] ?? 0);
