import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import cassandra from 'cassandra-driver';
import { EngineError, messageOf, RiffleError } from '../../../../core/errors.ts';
import { Unavailable } from '../../errors.ts';
import { tlsOptions } from '../../tls.ts';
import type { CassandraAddress } from './address.ts';

const { errors, policies, types } = cassandra;
const { responseErrorCodes: CODES, consistencies } = types;
const PASSING_CODES: readonly number[] = [
  CODES.serverError,
  CODES.unavailableException,
  CODES.overloaded,
  CODES.isBootstrapping,
  CODES.writeTimeout,
  CODES.readTimeout,
  CODES.writeFailure,
];

export type Write = { query: string; params: unknown[] };
export type Row = cassandra.types.Row;

/** A `bigint` column's value. */
export const numberOf = (value: cassandra.types.Long) => value.toNumber();

/** A whole number as the bytes of a `bigint`, which is much quicker than the driver's own way. */
export function int64(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeInt32BE(Math.floor(value / 2 ** 32));
  bytes.writeUInt32BE(value >>> 0, 4);
  return bytes;
}

/** Works on a few items at a time. After a failure it starts no more, and waits for those under way. */
export async function inParallel<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  const queue = items.toReversed();
  const worker = async () => {
    try {
      for (let item = queue.pop(); item !== undefined; item = queue.pop()) await work(item);
    } finally {
      queue.length = 0;
    }
  };
  const outcomes = await Promise.allSettled(Array.from({ length: 4 }, worker));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

/**
 * After an outage the driver makes a new object for a node and forgets the old one, whose connection then outlives
 * `shutdown` and keeps the process from ending. Every such object passes through here, so that we can close them all.
 */
class RememberingPolicy extends policies.loadBalancing.RoundRobinPolicy {
  readonly #hosts = new Set<cassandra.Host>();

  override getDistance(host: cassandra.Host): cassandra.types.distance {
    this.#hosts.add(host);
    return super.getDistance(host);
  }

  async closeHosts(): Promise<void> {
    const hosts = [...this.#hosts] as (cassandra.Host & { shutdown(): Promise<void> })[];
    await Promise.all(hosts.map((host) => host.shutdown()));
  }
}

function clientOf({ contactPoints, credentials, tls }: CassandraAddress, policy: RememberingPolicy): cassandra.Client {
  const names = contactPoints.map((point) => point.replace(/:\d+$/, ''));
  // The driver connects by number, so a certificate for a name in the address is good too.
  const checkIdentity = (host: string, certificate: PeerCertificate) =>
    names.some((name) => !checkServerIdentity(name, certificate)) ? undefined : checkServerIdentity(host, certificate);
  return new cassandra.Client({
    contactPoints,
    // Nodes that the driver finds by itself are taken to be on this port.
    protocolOptions: { port: Number(contactPoints[0]?.split(':').at(-1)), maxVersion: 4 },
    credentials,
    sslOptions: tls && { ...tlsOptions(tls), checkServerIdentity: checkIdentity },
    policies: {
      loadBalancing: new policies.loadBalancing.TokenAwarePolicy(policy),
      reconnection: new policies.reconnection.ConstantReconnectionPolicy(500),
      // A node that was killed may have lost rows that it acknowledged, so retrying only the last write is not enough.
      retry: new policies.retry.FallthroughRetryPolicy(),
    },
    queryOptions: { prepare: true, consistency: consistencies.quorum, serialConsistency: consistencies.serial },
    socketOptions: { connectTimeout: 10_000, readTimeout: 30_000 },
  });
}

/** A connection to one keyspace, whose every failure is one of our errors. */
export class Cql {
  readonly keyspace: string;
  /** The address without its secrets. */
  readonly where: string;
  readonly #policy = new RememberingPolicy();
  readonly #client: cassandra.Client;

  constructor(address: CassandraAddress) {
    this.keyspace = address.keyspace;
    this.where = `cassandra://${address.contactPoints.join(',')}/${address.keyspace}`;
    this.#client = clientOf(address, this.#policy);
  }

  table(name: string): string {
    return `"${this.keyspace}".${name}`;
  }

  async *pages(query: string, params: unknown[] = [], fetchSize = 5000): AsyncGenerator<Row[]> {
    let pageState: string | undefined;
    do {
      const page = await this.#call(() => this.#client.execute(query, params, { pageState, fetchSize }));
      pageState = page.pageState;
      yield page.rows ?? [];
    } while (pageState);
  }

  async rows(query: string, params: unknown[] = []): Promise<Row[]> {
    return (await Array.fromAsync(this.pages(query, params))).flat();
  }

  /** Reads one partition, and first settles any conditional write to it whose outcome was left open. */
  async settled(query: string, params: unknown[]): Promise<Row[]> {
    const options = { consistency: consistencies.serial, fetchSize: 1_000_000 };
    return (await this.#call(() => this.#client.execute(query, params, options))).rows;
  }

  /** Writes to one partition, all or nothing. Returns false if a condition did not hold. */
  async write(writes: Write[]): Promise<boolean> {
    return (await this.#call(() => this.#client.batch(writes, { logged: false }))).wasApplied();
  }

  async define(statement: string): Promise<void> {
    await this.#call(() => this.#client.execute(statement, [], { prepare: false }));
  }

  /** The number of nodes in each data centre. */
  async dataCentres(): Promise<Map<string, number>> {
    await this.#call(() => this.#client.connect());
    const nodes = new Map<string, number>();
    for (const { datacenter } of this.#client.hosts.values()) nodes.set(datacenter, (nodes.get(datacenter) ?? 0) + 1);
    return nodes;
  }

  async close(): Promise<void> {
    await this.#client.shutdown();
    await this.#policy.closeHosts();
  }

  async #call<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await request();
    } catch (error) {
      throw this.#explain(error);
    }
  }

  /** Keeps only the text of the driver's error, whose objects could lead to the login. */
  #explain(error: unknown): RiffleError {
    if (error instanceof RiffleError) return error;
    const cause: unknown =
      (error instanceof errors.NoHostAvailableError && Object.values(error.innerErrors ?? {})[0]) || error;
    const detail = messageOf(cause).trim();
    const refused = (code: string, hint?: string) =>
      new EngineError({ code, message: `Cannot use ${this.where}: ${detail}`, hint });
    if (cause instanceof errors.AuthenticationError && !/timed out|consistency/i.test(detail)) {
      return refused('cassandra-login', 'Check RIFFLE_CASSANDRA_USERNAME and RIFFLE_CASSANDRA_PASSWORD.');
    }
    if (/certificate|SSL routines/i.test(detail))
      return refused('cassandra-tls', 'Check "tls" and "ca-file" in the address.');
    if (cause instanceof errors.ResponseError && !PASSING_CODES.includes(cause.code))
      return refused('cassandra-refused');
    return new Unavailable({
      code: 'cassandra-unavailable',
      message: `${this.where} does not answer: ${detail}`,
      hint: 'Check the address and whether it needs "?tls", or start a local node with: riffle services up cassandra',
    });
  }
}
