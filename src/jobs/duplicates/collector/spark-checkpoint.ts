import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { writeAtomically } from '../../../core/write-file.ts';
import { seal, unseal } from '../stores/versioned.ts';

/** Offsets by partition, as Spark writes them. */
const Offsets = z.record(z.string(), z.int());
export type Offsets = z.infer<typeof Offsets>;

/** The store has every batch of the query in the folder `run`, up to and with `batch`, which ended at `offsets`. */
const Loaded = z.object({ run: z.uuid(), batch: z.int(), offsets: Offsets });
type Loaded = z.infer<typeof Loaded>;

export type SparkBatch = Readonly<{ files: readonly string[]; ends: Offsets }>;

const lines = async (path: string) => (await readFile(path, 'utf8')).trim().split('\n');

/**
 * The folder in which Spark keeps its checkpoint and commits its Parquet files, and where we note how far they are
 * loaded. The store has the last word: a checkpoint that cannot continue from its positions is started afresh.
 */
export class Checkpoint {
  readonly #folder: string;
  #loaded: Loaded;

  private constructor(folder: string, loaded: Loaded) {
    this.#folder = folder;
    this.#loaded = loaded;
  }

  static async open(folder: string, stored: Offsets): Promise<Checkpoint> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const note = join(folder, 'loaded.json');
    const loaded = await readFile(note, 'utf8')
      .then((text) => unseal(text, Loaded, note))
      .catch(() => undefined);
    const old = loaded && new Checkpoint(folder, loaded);
    const checkpoint =
      old && (await old.#continues(stored))
        ? old
        : new Checkpoint(folder, { run: randomUUID(), batch: -1, offsets: stored });
    await checkpoint.#note(checkpoint.#loaded);
    const stale = (await readdir(folder)).filter(
      (name) => Loaded.shape.run.safeParse(name).success && name !== checkpoint.#loaded.run,
    );
    // The query of a killed collector may still be writing there. What is left goes next time.
    await Promise.allSettled(stale.map((name) => rm(join(folder, name), { recursive: true, force: true })));
    return checkpoint;
  }

  /** Spark's own checkpoint. */
  get location(): string {
    return join(this.#folder, this.#loaded.run, 'checkpoint');
  }

  get output(): string {
    return join(this.#folder, this.#loaded.run, 'output');
  }

  /** False before the query starts, and ever after if Spark writes to another machine's disk. */
  get isVisible(): boolean {
    return existsSync(this.location);
  }

  /** The first batch that is not loaded, once Spark has committed its files. */
  async nextBatch(): Promise<SparkBatch | undefined> {
    const { fileLog, offsetLog } = this.#logs(this.#loaded.batch + 1);
    if (!fileLog) return undefined;
    const files = (await lines(fileLog)).slice(1).map((line) => join(this.output, basename(JSON.parse(line).path)));
    // The last line maps the one topic to its offsets.
    const ends = Offsets.parse(Object.values(JSON.parse((await lines(offsetLog)).at(-1) ?? ''))[0]);
    // Every tenth log lists the files of earlier batches too, which are gone by then.
    return { files: fileLog.endsWith('.compact') ? files.filter(existsSync) : files, ends };
  }

  async markLoaded({ files, ends }: SparkBatch): Promise<void> {
    await this.#note({ ...this.#loaded, batch: this.#loaded.batch + 1, offsets: ends });
    const checksums = files.map((file) => join(this.output, `.${basename(file)}.crc`));
    await Promise.all([...files, ...checksums].map((file) => rm(file, { force: true })));
  }

  /** Whether the store stands at the end of the last loaded batch, or within the next. */
  async #continues(stored: Offsets): Promise<boolean> {
    const { batch, offsets } = this.#loaded;
    // Spark keeps the logs of its latest batches only. While it has this one's, it has those of all that follow.
    const { fileLog, offsetLog } = this.#logs(Math.max(batch, 0));
    if (!fileLog || !existsSync(offsetLog)) return false;
    const ends = (await this.nextBatch())?.ends ?? offsets;
    return Object.entries(stored).every(
      ([partition, next]) => (offsets[partition] ?? 0) <= next && next <= (ends[partition] ?? 0),
    );
  }

  #logs(batch: number) {
    const fileLog = [`${batch}`, `${batch}.compact`]
      .map((name) => join(this.output, '_spark_metadata', name))
      .find(existsSync);
    return { fileLog, offsetLog: join(this.location, 'offsets', `${batch}`) };
  }

  async #note(loaded: Loaded): Promise<void> {
    await writeAtomically(join(this.#folder, 'loaded.json'), (file) => writeFile(file, seal(loaded)));
    this.#loaded = loaded;
  }
}
