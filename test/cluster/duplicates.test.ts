/**
 * The collector and the daily run, on real servers and under faults.
 * RIFFLE_TEST_SEED picks the events and the moments of the kills, and RIFFLE_TEST_ROUNDS how many kills there are.
 * RIFFLE_TEST_SERVERS names a folder in which the servers are left running, for the next run to use.
 */
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { execa } from 'execa';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { collect, deadLetters, duplicates, Riffle } from '../../src/index.ts';
import { parseAddress } from '../../src/jobs/duplicates/stores/cassandra/address.ts';
import { Cql } from '../../src/jobs/duplicates/stores/cassandra/cql.ts';
import { startServer, stopServer } from '../../src/services/index.ts';
import { kafkaDriver } from '../duplicates/kafka-driver.ts';
import { BROKERS, CASSANDRA, PASSWORD, testServers } from '../duplicates/servers.ts';
import { storeSuite } from '../duplicates/store-suite.ts';
import {
  DAYS,
  expectStored,
  LAST_DAY,
  oracleByDay,
  put,
  randomEvents,
  rowsOf,
  SEED,
  seeded,
  storedCount,
  TOPIC,
  withStore,
} from '../duplicates/support.ts';

const ROUNDS = Number(process.env.RIFFLE_TEST_ROUNDS ?? 3);
const RIFFLE = 'dist/lib/riffle.cjs';
const root = mkdtempSync(join(tmpdir(), 'duplicates-'));
const { kafka, cassandra, certFile, keyFile } = testServers(process.env.RIFFLE_TEST_SERVERS ?? join(root, 'servers'));
const riffle = new Riffle();
const random = seeded(SEED);
const running = new Set<() => Promise<unknown>>();
let driver: ReturnType<typeof kafkaDriver>;

const newFolder = () => join(root, `store ${randomUUID()}`);
const newKeyspace = () => `cassandra://${CASSANDRA}/test_${randomUUID().slice(0, 8)}`;
const STORES = [
  { kind: 'folder', newStore: newFolder },
  { kind: 'Cassandra', newStore: newKeyspace },
];
const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 300 });
const catchUp = (topic, store, options = {}) =>
  collect({ brokers: [BROKERS.plain], topic, store, untilCaughtUp: true, ...options });
const collectArgs = (topic, store) => [
  RIFFLE,
  'collect',
  '--brokers',
  BROKERS.plain,
  '--topic',
  topic,
  '--store',
  store,
];

/** A collector in this process that follows the topic until it is stopped. */
function follow(topic, store, options = {}) {
  const [controller, seen] = [new AbortController(), { notices: [], progress: undefined }];
  const done = catchUp(topic, store, {
    untilCaughtUp: false,
    signal: controller.signal,
    onNotice: (text) => seen.notices.push(text),
    onProgress: (progress) => Object.assign(seen, { progress }),
    ...options,
  });
  const stop = () => {
    controller.abort();
    return done;
  };
  done.catch(() => {});
  running.add(stop);
  return { seen, done, stop };
}

/** The command in a process of its own. */
function launch(args) {
  const child = execa(process.execPath, args, { reject: false, all: true });
  const kill = (signal = 'SIGKILL') => {
    child.kill(signal);
    return child;
  };
  running.add(kill);
  return { kill };
}

async function cql(store, statement) {
  const connection = new Cql(parseAddress(store));
  return connection.rows(statement.replaceAll('$keyspace', connection.keyspace)).finally(() => connection.close());
}

const saved = async (store) =>
  (await cql(store, 'SELECT * FROM $keyspace.duplicates')).map(({ day, metric, dup }) => [
    day.toISOString().replace('T00:00:00.000Z', ''),
    metric,
    Number(dup),
  ]);

beforeAll(async () => {
  vi.stubEnv('RIFFLE_CASSANDRA_USERNAME', 'cassandra').stubEnv('RIFFLE_CASSANDRA_PASSWORD', 'cassandra');
  await Promise.all([startServer(kafka), startServer(cassandra)]);
  driver = kafkaDriver(BROKERS.plain);
  await eventually(() => cql(newKeyspace(), 'SELECT key FROM system.local'));
});

afterEach(async () => {
  await Promise.allSettled([...running].map((stop) => stop()));
  running.clear();
});

afterAll(async () => {
  driver?.close();
  await riffle.close();
  if (!process.env.RIFFLE_TEST_SERVERS)
    await Promise.all([kafka, cassandra].map((server) => stopServer(server, 'SIGKILL')));
  rmSync(root, { recursive: true });
});

describe.each(STORES)('into a $kind store', ({ newStore }) => {
  test('every codec, committed transactions only, and bad messages', async () => {
    const [topic, store, events] = [await driver.newTopic(3), newStore(), []];
    const send = (options, { counts = true } = {}) => {
      const sent = randomEvents(random, 3000);
      if (counts) events.push(...sent);
      return driver.send(topic, sent, { partitions: 3, ...options });
    };
    const bad = [
      'not json',
      null,
      '',
      Buffer.from([0x7b, 0xff]),
      { record: 'r', metric: 'm' },
      `"${'x'.repeat(900_000)}"`,
    ];
    const twin = { record: 'r'.repeat(4096), metric: '€'.repeat(4096), time: 0 };
    events.push(twin, twin);
    await driver.send(topic, [twin, ...bad, twin]);
    for (const codec of ['none', 'gzip', 'snappy', 'lz4', 'zstd']) await send({ codec });
    await send({ transaction: `${topic}-lost`, codec: 'lz4' }, { counts: false });
    await send({ transaction: `${topic}-kept`, codec: 'zstd' });
    await send({ transaction: `${topic}-lost` }, { counts: false });
    await driver.run('commit', `${topic}-kept`);
    await driver.run('abort', `${topic}-lost`);
    const late = randomEvents(random, 100);
    await driver.send(topic, late, { transaction: `${topic}-open` });

    await eventually(async () => {
      await catchUp(topic, store);
      expect(await storedCount(store)).toBe(events.length);
    });
    await expectStored(riffle, store, events);
    expect((await rowsOf(deadLetters(riffle, store))).map((row) => row.slice(2, 5))).toEqual([
      [1, 'the message is not JSON', 'not json'],
      [2, 'the message is empty', null],
      [3, 'the message is empty', ''],
      [4, 'the message is not UTF-8', '{\\xFF'],
      [5, '"time" is missing', '{"record":"r","metric":"m"}'],
      [6, 'the message is not a JSON object', bad[5]],
    ]);
    await driver.run('commit', `${topic}-open`);
    await eventually(async () => expect(await catchUp(topic, store)).toEqual({ events: 100, deadLetters: 0 }));
    await expectStored(riffle, store, [...events, ...late]);
  });

  test('kill -9 of two collectors and the daily run, at random moments', async () => {
    const [topic, store, events] = [await driver.newTopic(4), newStore(), []];
    await catchUp(topic, store);
    // Kills are timed by how long the command takes to start, so that they hit work on a slow machine too.
    const { durationMs: startMs } = await execa(process.execPath, [...collectArgs(topic, store), '--until-caught-up']);
    for (let round = 0; round < ROUNDS; round++) {
      const sent = randomEvents(random, 20_000, 5000);
      events.push(...sent);
      const sending = driver.send(topic, sent, { partitions: 4, codec: 'lz4' });
      const commands = [
        collectArgs(topic, store),
        [...collectArgs(topic, store), '--until-caught-up'],
        [RIFFLE, 'duplicates', DAYS[round % 5], '--store', store],
      ];
      const ends = commands.map(async (args) => {
        const { kill } = launch(args);
        await sleep(startMs * (1 + random() * 4));
        return kill();
      });
      for (const { signal, exitCode, all } of await Promise.all(ends))
        expect(signal ?? exitCode, all).toBeOneOf(['SIGKILL', 0]);
      await sending;
    }
    await catchUp(topic, store);
    await expectStored(riffle, store, events);
    expect(await rowsOf(duplicates(riffle, { store }, { date: DAYS[0], through: LAST_DAY }))).toEqual(
      await oracleByDay(events, DAYS),
    );
  });

  test('a retention gap stops it, and a recreated topic overwrites nothing', async () => {
    const [topic, store, events] = [await driver.newTopic(), newStore(), randomEvents(random, 500)];
    await driver.send(topic, events.slice(0, 100));
    await driver.run('expire', topic, 30);
    expect(await catchUp(topic, store)).toEqual({ events: 70, deadLetters: 0 });
    await driver.send(topic, events.slice(100, 200));
    await driver.run('expire', topic, 150);
    await expect(catchUp(topic, store)).rejects.toMatchObject({
      code: 'retention-gap',
      message: expect.stringContaining('offsets 100 to 149 of partition 0'),
    });

    const collector = follow(topic, store, { acceptGap: true });
    await eventually(async () => expect(await storedCount(store)).toBe(120));
    await driver.run('delete', topic);
    await eventually(() => driver.run('create', topic, 2));
    await driver.send(topic, events.slice(200), { partitions: 2 });
    await eventually(async () => expect(await storedCount(store)).toBe(420));
    expect(await collector.stop()).toEqual({ events: 350, deadLetters: 0 });
    expect(collector.seen.notices).toContainEqual(expect.stringContaining('new topic under an old name'));
    await expectStored(riffle, store, [...events.slice(30, 100), ...events.slice(150)]);
  });

  test('by Spark, resuming from its checkpoint and from another collector’s positions', async () => {
    const [topic, store, events] = [await driver.newTopic(2), newStore(), randomEvents(random, 4000)];
    const spark = { engine: 'spark', checkpoint: join(root, `check points ${randomUUID()}`) };
    const send = (from, options = {}) =>
      driver.send(topic, events.slice(from, from + 1000), { partitions: 2, ...options });
    await send(0, { codec: 'zstd' });
    await driver.send(topic, ['bad', null]);
    await send(0, { transaction: topic });
    await driver.run('abort', topic);
    expect(await catchUp(topic, store, spark)).toEqual({ events: 1000, deadLetters: 2 });
    const runs = () => readdirSync(spark.checkpoint).flatMap((name) => readdirSync(join(spark.checkpoint, name)));
    const firstRuns = runs();

    const killed = launch([...collectArgs(topic, store), '--engine', 'spark', '--checkpoint', spark.checkpoint]);
    await send(1000);
    await eventually(async () => expect(await storedCount(store)).toBe(2000));
    await send(2000);
    await sleep(random() * 1500);
    await killed.kill();
    await driver.send(topic, ['bad again']);
    await catchUp(topic, store, spark);
    expect(runs()).toEqual(firstRuns);

    await send(3000);
    await catchUp(topic, store);
    await driver.send(topic, [events[0]]);
    expect(await catchUp(topic, store, spark)).toEqual({ events: 1, deadLetters: 0 });
    await expectStored(riffle, store, [...events, events[0]]);
  });
});

test('collectors share the partitions, new ones too, and take over from one that stops', async () => {
  const [topic, store, events] = [await driver.newTopic(2), newFolder(), randomEvents(random, 8000)];
  const collectors = [follow(topic, store), follow(topic, store)];
  const expectShares = (count) =>
    eventually(() => {
      const shares = collectors.map(({ seen }) => seen.progress.partitions);
      expect([shares.map((share) => share.length), new Set(shares.flat()).size]).toEqual([
        [count / 2, count / 2],
        count,
      ]);
    });
  await expectShares(2);
  await driver.run('grow', topic, 4);
  await expectShares(4);
  await driver.send(topic, events.slice(0, 4000), { partitions: 4 });
  await eventually(() =>
    expect(collectors.map(({ seen }) => seen.progress)).toMatchObject(collectors.map(() => ({ events: 2000, lag: 0 }))),
  );
  await collectors[0].stop();
  await driver.send(topic, events.slice(4000), { partitions: 4 });
  await eventually(async () => expect(await storedCount(store)).toBe(8000));
  await expectStored(riffle, store, events);
});

test('a partition that was empty when last seen can have a gap too', async () => {
  const [topic, store] = [await driver.newTopic(), newFolder()];
  await catchUp(topic, store);
  await driver.send(topic, randomEvents(random, 10));
  await driver.run('expire', topic, 10);
  const { exitCode, stderr } = await execa(process.execPath, collectArgs(topic, store), { reject: false });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('Retention gap')]);
});

test('a full disk stops the collector and the daily run, and loses nothing', async () => {
  const [topic, disk, store] = [await driver.newTopic(), join(root, 'disk'), newFolder()];
  const events = randomEvents(random, 60_000);
  await driver.send(topic, events);
  mkdirSync(disk);
  const script = `disk=$1 copy=$2; shift 2
    daily() { "$node" ${RIFFLE} duplicates ${LAST_DAY} --store "$disk/store" > /dev/null; echo $?; }
    node=$1; mount -t tmpfs -o size=256k tmpfs "$disk"
    "$@"; echo $?
    mount -o remount,size=8m "$disk"; "$@"; echo $?
    cat /dev/zero > "$disk/filler" 2> /dev/null; daily
    rm "$disk/filler"; daily; cp -r "$disk/store" "$copy"`;
  const command = [process.execPath, ...collectArgs(topic, join(disk, 'store')), '--until-caught-up'];
  const { stdout, stderr } = await execa('unshare', ['-rm', 'sh', '-c', script, 'sh', disk, store, ...command]);
  expect([stdout, stderr.match(/The disk is full/g)?.length], stderr).toEqual(['3\n0\n3\n0', 2]);
  await expectStored(riffle, store, events);
});

describe('with TLS and logins', () => {
  const sasl = (mechanism, password = PASSWORD) => ({
    brokers: [BROKERS.sasl],
    tls: { caFile: certFile },
    sasl: { mechanism, username: 'ada', password },
  });

  test('Kafka takes each kind, from Spark too', async () => {
    const [topic, store] = [await driver.newTopic(), newFolder()];
    await driver.run('user', 'ada', PASSWORD);
    const mutual = { brokers: [BROKERS.mutual], tls: { caFile: certFile, certFile, keyFile } };
    const spark = { engine: 'spark', checkpoint: newFolder() };
    for (const access of [
      sasl('PLAIN'),
      sasl('SCRAM-SHA-512'),
      mutual,
      { ...sasl('SCRAM-SHA-512'), ...spark },
      { ...mutual, ...spark },
    ]) {
      await driver.send(topic, randomEvents(random, 10));
      expect(await catchUp(topic, store, access)).toEqual({ events: 10, deadLetters: 0 });
    }
  });

  test('Cassandra takes both', async () => {
    const [topic, events] = [await driver.newTopic(), randomEvents(random, 100)];
    const store = `${newKeyspace().replace('//', '//cassandra:cassandra@')}?ca-file=${certFile}`;
    await driver.send(topic, events);
    await catchUp(topic, store);
    await expectStored(riffle, store, events);
  });

  test.each([
    ['kafka-login', sasl('PLAIN', `${PASSWORD}-wrong`)],
    ['kafka-login', sasl('SCRAM-SHA-512', `${PASSWORD}-wrong`)],
    ['kafka-tls', { ...sasl('PLAIN'), tls: {} }],
    ['kafka-unavailable', { ...sasl('PLAIN'), tls: undefined }],
    ['cassandra-login', { store: `cassandra://ada:${PASSWORD}@${CASSANDRA}` }],
    ['cassandra-tls', { store: `cassandra://ada:${PASSWORD}@${CASSANDRA}?tls` }],
  ])('%s is an error that holds no secret (%#)', async (code, access) => {
    const error = await catchUp('records', newFolder(), access).catch((error) => error);
    expect(error).toMatchObject({ name: 'EngineError', code });
    expect(inspect(error, { depth: null, showHidden: true })).not.toContain(PASSWORD);
  });
});

describe('a Cassandra store', () => {
  storeSuite(riffle, newKeyspace, saved);

  test('refuses to overflow an int column, and takes a bigint one', async () => {
    const store = newKeyspace();
    const save = () =>
      withStore(store, (open) => open.saveResults(`SELECT DATE '2017-05-11' AS day, 'm' AS metric, ${2 ** 31} AS dup`));
    await expect(save()).rejects.toMatchObject({ code: 'dup-overflow' });
    expect(await saved(store)).toEqual([]);
    await cql(store, 'DROP TABLE $keyspace.duplicates');
    await cql(
      store,
      'CREATE TABLE $keyspace.duplicates (day timestamp, metric text, dup bigint, PRIMARY KEY (day, metric))',
    );
    await save();
    expect(await saved(store)).toEqual([['2017-05-11', 'm', 2 ** 31]]);
  });

  test('publishes nothing while rows are missing, and its hint mends that', async () => {
    const [store, events] = [newKeyspace(), randomEvents(random, 300)];
    const remove = (test) =>
      cql(
        store,
        `DELETE FROM $keyspace.riffle_events WHERE topic_id = ${TOPIC.id} AND partition = 0 AND bucket = 0 AND offset ${test}`,
      );
    const count = () => rowsOf(duplicates(riffle, { store }, { date: LAST_DAY, through: LAST_DAY }));
    await put(store, events.slice(0, 200));
    await count();
    await put(store, events.slice(200));
    await remove('= 250');
    const error = await count().catch((error) => error);
    expect(error).toMatchObject({
      code: 'store-damaged',
      message: expect.stringContaining('held 100 events, but Cassandra has 99'),
    });
    await cql(store, error.hint.slice(error.hint.indexOf('UPDATE')));
    await put(store, events.slice(200));
    // The events that were counted are never read again.
    await remove('< 200');
    expect(await count()).toEqual(await oracleByDay(events, [LAST_DAY]));
  });
});

test('collectors ride out kill -9 of Kafka and of Cassandra', async () => {
  const [topic, stores, events] = [
    await driver.newTopic(2),
    [newFolder(), newKeyspace()],
    randomEvents(random, 120_000),
  ];
  const collectors = stores.map((store) => launch(collectArgs(topic, store)));
  await driver.send(topic, events.slice(0, 1000), { partitions: 2 });
  for (const store of stores) await eventually(async () => expect(await storedCount(store)).toBe(1000));
  await driver.send(topic, events.slice(1000, 100_000), { partitions: 2 });
  await sleep(random() * 500);
  await Promise.all([kafka, cassandra].map((server) => stopServer(server, 'SIGKILL').then(() => startServer(server))));
  await driver.send(topic, events.slice(100_000), { partitions: 2 });
  for (const store of stores) await eventually(async () => expect(await storedCount(store)).toBe(events.length));
  for (const { kill } of collectors) {
    const { exitCode, all } = await kill('SIGTERM');
    expect([exitCode, all]).toEqual([0, expect.stringMatching(/Trying again.*Stored [\d,]+ events/s)]);
  }
  for (const store of stores) await expectStored(riffle, store, events);
});
