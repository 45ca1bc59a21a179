import type { Settings } from '../../core/settings.ts';
import { type SessionOptions, SparkSession } from './connect/session.ts';

/** An unused session is released after this long, which is well before a server would expire it. */
const IDLE_MS = 5 * 60_000;

/** Keeps the session of a finished run for the next, because opening one takes longer than a small query. */
export class SpareSession {
  #spare: Readonly<{ session: SparkSession; timer: NodeJS.Timeout }> | undefined;
  #closing: Promise<unknown> = Promise.resolve();

  get isThere(): boolean {
    return this.#spare !== undefined;
  }

  /** The session is the caller's alone, to `close` or to `keep`. */
  async take(settings: Settings, options: SessionOptions): Promise<SparkSession> {
    const session = this.#remove();
    if (session && (await session.renew(settings, options))) return session;
    await session?.close();
    return SparkSession.open(settings, options);
  }

  keep(session: SparkSession): void {
    if (session.holdsUploads) this.#release(session);
    else {
      this.#release(this.#remove());
      this.#spare = { session, timer: setTimeout(() => this.close(), IDLE_MS).unref() };
    }
  }

  async close(): Promise<void> {
    this.#release(this.#remove());
    await this.#closing;
  }

  #remove(): SparkSession | undefined {
    const { session, timer } = this.#spare ?? {};
    clearTimeout(timer);
    this.#spare = undefined;
    return session;
  }

  #release(session: SparkSession | undefined): void {
    this.#closing = Promise.all([this.#closing, session?.close()]).then(() => {});
  }
}
