import { createHash, randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Settings } from '../../../core/settings.ts';
import { type Address, parseAddress } from './address.ts';
import { Channel } from './channel.ts';
import { causesOf, connectionError, errorIdOf, fromSpark, isServiceError } from './errors.ts';
import type { Message, Method, Request, Response } from './protocol.ts';

export type Properties = Readonly<Record<string, string>>;
export type SessionOptions = Readonly<{
  /** Session settings, which the user's `spark.properties` override. */
  properties?: Properties;
  signal?: AbortSignal;
  /** How long a server may stay silent before it counts as hung. */
  patienceMs?: number;
}>;

const LOCAL_SERVER = 'sc://127.0.0.1:15002';
const PATIENCE_MS = 30_000;
const CLEAN_UP_MS = 3000;
const UPLOAD_MS = 600_000;

/** What fixes the meaning of SQL, whatever the server's defaults are. Nothing overrides these. */
export const MEANING: Properties = {
  'spark.sql.ansi.enabled': 'true',
  'spark.sql.session.timeZone': 'UTC',
};

/** A private session on a Spark Connect server. Its methods throw Riffle's errors, or their signal's reason. */
export class SparkSession {
  readonly #address: Address;
  readonly #channel: Channel;
  readonly #identity: Pick<Request<'Config'>, 'sessionId' | 'userContext'>;
  readonly #hint: string;
  readonly #patienceMs: number;
  #serverSideId: string | undefined;
  #lost = false;

  private constructor({ spark }: Settings, patienceMs: number) {
    this.#address = parseAddress(spark?.remote ?? LOCAL_SERVER, spark?.remote ? process.env : {});
    this.#channel = new Channel(this.#address, spark?.caFile);
    this.#identity = { sessionId: randomUUID(), userContext: { userId: this.#address.userId } };
    this.#hint = spark?.remote
      ? 'Check that the server is up, and the address, use_ssl and spark.caFile in the settings.'
      : 'Run: riffle services up spark';
    this.#patienceMs = patienceMs;
  }

  /** Connects to `spark.remote`, or else to the local service. The caller must `close` the session. */
  static async open(settings: Settings, { properties, signal, patienceMs }: SessionOptions = {}) {
    const session = new SparkSession(settings, patienceMs ?? PATIENCE_MS);
    try {
      await session.set({ ...properties, ...settings.spark?.properties, ...MEANING }, signal);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  async set(properties: Properties, signal?: AbortSignal): Promise<void> {
    const pairs = Object.entries(properties).map(([key, value]) => ({ key, value }));
    const response = await this.#call('Config', { operation: { set: { pairs } } }, signal);
    this.#serverSideId ??= response.serverSideSessionId;
  }

  async get(key: string, signal?: AbortSignal): Promise<string | undefined> {
    return (await this.#call('Config', { operation: { getOption: { keys: [key] } } }, signal)).pairs?.[0]?.value;
  }

  async version(signal?: AbortSignal): Promise<string | undefined> {
    return (await this.#call('AnalyzePlan', { sparkVersion: {} }, signal)).sparkVersion?.version;
  }

  /** Keeps bytes on the server until the session ends, and returns the hash that names them. */
  async upload(data: Uint8Array, signal?: AbortSignal): Promise<string> {
    const hash = createHash('sha256').update(data).digest('hex');
    const artifacts = [{ name: `cache/${hash}`, data: { data, crc: crc32(data) } }];
    await this.#call('AddArtifacts', { batch: { artifacts } }, signal, UPLOAD_MS);
    return hash;
  }

  /** Runs a plan. Aborting, or leaving the loop early, stops its jobs on the server. */
  async *execute(plan: Message<'Plan'>, signal?: AbortSignal): AsyncGenerator<Response<'ExecutePlan'>> {
    signal?.throwIfAborted();
    const operationId = randomUUID();
    // With this id, a restarted server refuses the plan instead of running it without our settings.
    const request = { ...this.#identity, plan, operationId, clientObservedServerSideSessionId: this.#serverSideId };
    const call = this.#channel.stream('ExecutePlan', request);
    let [running, silence]: [boolean, unknown] = [true, undefined];
    const cancel = () => call.cancel();
    const stopWatching = this.#watch((error) => {
      silence = error;
      cancel();
    });
    signal?.addEventListener('abort', cancel);
    try {
      yield* call;
      running = false;
    } catch (error) {
      signal?.throwIfAborted();
      running = false;
      throw silence ?? (await this.#explain(error));
    } finally {
      stopWatching();
      signal?.removeEventListener('abort', cancel);
      if (running) {
        cancel();
        await this.#tidy('Interrupt', { interruptType: 'OPERATION_ID', operationId });
      }
    }
  }

  /** Ends the session on the server, with its jobs, streams and uploads. Never fails. */
  async close(): Promise<void> {
    await this.#tidy('ReleaseSession', {});
    this.#channel.close();
  }

  /** Asks for a sign of life now and then, since a hung server looks like a long job. Returns how to stop asking. */
  #watch(onSilence: (error: unknown) => void): () => void {
    const done = new AbortController();
    const ask = () =>
      this.version(done.signal).catch((error) => !done.signal.aborted && this.#lost && onSilence(error));
    const timer = setInterval(ask, this.#patienceMs / 6);
    return () => {
      clearInterval(timer);
      done.abort();
    };
  }

  async #call<M extends Method>(method: M, request: Request<M>, signal?: AbortSignal, timeoutMs = this.#patienceMs) {
    try {
      return await this.#channel.call(method, { ...this.#identity, ...request }, timeoutMs, signal);
    } catch (error) {
      throw await this.#explain(error);
    }
  }

  /** A call whose failure must not hide the outcome of the run. The server expires what is left behind. */
  async #tidy<M extends Method>(method: M, request: Request<M>): Promise<Response<M> | undefined> {
    if (this.#lost) return undefined;
    return this.#channel.call(method, { ...this.#identity, ...request }, CLEAN_UP_MS).catch(() => undefined);
  }

  async #explain(error: unknown): Promise<unknown> {
    if (!isServiceError(error)) return error;
    const lost = connectionError(error, this.#address.endpoint, this.#hint);
    if (lost) {
      this.#lost = true;
      return lost;
    }
    const errorId = errorIdOf(error);
    const causes = errorId ? causesOf((await this.#tidy('FetchErrorDetails', { errorId })) ?? {}) : [];
    return fromSpark(causes.length > 0 ? causes : [error.details]);
  }
}
