import { createHash, randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { EngineError } from '../../../core/errors.ts';
import type { Settings } from '../../../core/settings.ts';
import { sparkAddress } from '../../../services/spark.ts';
import { type Address, parseAddress } from './address.ts';
import { Channel } from './channel.ts';
import { causesOf, connectionError, errorIdOf, fromSpark, isServiceError } from './errors.ts';
import { MEANING, type Properties, SHARED_CLASS_LOADER } from './properties.ts';
import type { Message, Method, Request, Response } from './protocol.ts';

export type SessionOptions = Readonly<{
  /** Session settings, which the user's `spark.properties` override. */
  properties?: Properties;
  signal?: AbortSignal;
  /** How long a server may stay silent before it counts as hung. */
  patienceMs?: number;
}>;

const PATIENCE_MS = 30_000;
const CLEAN_UP_MS = 5000;
const UPLOAD_MS = 600_000;

/** A private session on a Spark Connect server. Its methods throw Riffle's errors, or their signal's reason. */
export class SparkSession {
  readonly #address: Address;
  readonly #channel: Channel;
  #identity: Pick<Request<'Config'>, 'sessionId' | 'userContext'>;
  readonly #hint: string;
  readonly #patienceMs: number;
  #serverSideId: string | undefined;
  #properties: Properties = {};
  #holdsUploads = false;
  #releasingOriginal: Promise<unknown> | undefined;
  /** Set once the server has stopped answering. */
  #lost: EngineError | undefined;

  private constructor(settings: Settings, patienceMs: number) {
    const { spark } = settings;
    this.#address = parseAddress(sparkAddress(settings), spark?.remote ? process.env : {});
    this.#channel = new Channel(this.#address, spark?.caFile);
    this.#identity = { sessionId: randomUUID(), userContext: { userId: this.#address.userId } };
    this.#hint = spark?.remote
      ? 'Check that the server is up, and the address, use_ssl and spark.caFile in the settings.'
      : 'Run: riffle services up spark';
    this.#patienceMs = patienceMs;
  }

  /** Connects to `spark.remote`, or else to the local service. The caller must `close` the session. */
  static async open(settings: Settings, { properties, signal, patienceMs = PATIENCE_MS }: SessionOptions = {}) {
    const session = new SparkSession(settings, patienceMs);
    try {
      session.#serverSideId = await session.#set(settings, properties, signal);
      await session.#replaceByClone();
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Throws unless a server answers. Releasing a session that it never had is the least that it can be asked. */
  static async ping(settings: Settings): Promise<void> {
    const session = new SparkSession(settings, PATIENCE_MS);
    await session.#call('ReleaseSession', {}).finally(() => session.#channel.close());
  }

  /** Readies the session for another run. False if the server has lost it, or does not answer. */
  async renew(settings: Settings, { properties, signal }: SessionOptions): Promise<boolean> {
    const isSame = (id?: string) => id === this.#serverSideId;
    return this.#set(settings, properties, signal).then(isSame, () => false);
  }

  /** Whether the server keeps data for this session. */
  get holdsUploads(): boolean {
    return this.#holdsUploads;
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
    this.#holdsUploads = true;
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
    const interrupt = () => this.#tidy('Interrupt', { interruptType: 'OPERATION_ID', operationId });
    const stopWatching = this.#watch(() => call.cancel());
    // Spark ends the stream once it has cleaned up after the job, which is worth a short wait.
    const onAbort = () => interrupt().then(() => setTimeout(() => call.cancel(), CLEAN_UP_MS).unref());
    signal?.addEventListener('abort', onAbort);
    let finished = false;
    try {
      for await (const response of call) if (!signal?.aborted) yield response;
      finished = true;
    } catch (error) {
      if (!signal?.aborted) throw this.#lost ?? (await this.#explain(error));
    } finally {
      stopWatching();
      signal?.removeEventListener('abort', onAbort);
      if (!finished) {
        call.cancel();
        await interrupt();
      }
    }
    signal?.throwIfAborted();
  }

  /** Ends the session on the server, with its jobs, streams and uploads. Never fails. */
  async close(): Promise<void> {
    await Promise.all([this.#releasingOriginal, this.#tidy('ReleaseSession', {})]);
    this.#channel.close();
  }

  /** Sends the settings that have changed, and gives the server's own id of the session. */
  async #set({ spark }: Settings, properties?: Properties, signal?: AbortSignal): Promise<string | undefined> {
    const all = { ...SHARED_CLASS_LOADER, ...properties, ...spark?.properties, ...MEANING };
    const pairs = Object.entries(all).flatMap(([key, value]) =>
      this.#properties[key] === value ? [] : { key, value },
    );
    this.#properties = all;
    return (await this.#call('Config', { operation: { set: { pairs } } }, signal)).serverSideSessionId;
  }

  /** Spark reads `SHARED_CLASS_LOADER` only when it makes a session. Servers before 4.1 cannot clone one. */
  async #replaceByClone(): Promise<void> {
    const clone = await this.#tidy('CloneSession', {});
    if (!clone) return;
    this.#releasingOriginal = this.#tidy('ReleaseSession', {});
    this.#identity = { ...this.#identity, sessionId: clone.newSessionId };
    this.#serverSideId = clone.newServerSideSessionId;
  }

  /** Asks for a sign of life now and then, since a hung server looks like a long job. Returns how to stop asking. */
  #watch(onLost: () => void): () => void {
    const done = new AbortController();
    const ask = () => this.version(done.signal).catch(() => this.#lost && onLost());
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
      this.#lost = lost;
      return lost;
    }
    const errorId = errorIdOf(error);
    const causes = errorId ? causesOf((await this.#tidy('FetchErrorDetails', { errorId })) ?? {}) : [];
    return fromSpark(causes.length > 0 ? causes : [{ message: error.details }]);
  }
}
