import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { kafkaClasspath } from '../../src/services/index.ts';
import { log4jFlag } from '../../src/services/java.ts';

const SOURCE = fileURLToPath(new URL('fixtures/KafkaDriver.java', import.meta.url));

const bytesOf = (message) =>
  Buffer.isBuffer(message)
    ? message
    : Buffer.from(typeof message === 'string' ? message : message === null ? 'null!' : JSON.stringify(message));

/** Kafka's own Java producer and admin client, in one JVM. */
export function kafkaDriver(broker: string) {
  const flags = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', log4jFlag('client'), '-cp', kafkaClasspath()];
  const java = spawn('java', [...flags, SOURCE, broker], { stdio: ['pipe', 'pipe', 'ignore'] });
  const answers = createInterface({ input: java.stdout })[Symbol.asyncIterator]();

  async function run(...words) {
    java.stdin.write(`${words.join('\t')}\n`);
    const { value } = await answers.next();
    if (value !== 'ok') throw new Error(`${words[0]} failed: ${value ?? 'the driver, which needs a JDK, has ended'}`);
  }

  const sendFile = (topic, file, { partitions = 1, codec = 'none', transaction = '' } = {}) =>
    run('send', topic, partitions, codec, transaction, file);

  /** A message is an object, text, bytes or null, and holds no line break. */
  async function send(topic, messages, options = {}) {
    const file = join(tmpdir(), `messages-${randomUUID()}`);
    await writeFile(file, Buffer.concat(messages.flatMap((message) => [bytesOf(message), Buffer.from('\n')])));
    await sendFile(topic, file, options).finally(() => rm(file));
  }

  async function newTopic(partitions = 1) {
    const topic = `test-${randomUUID()}`;
    await run('create', topic, partitions);
    return topic;
  }

  return { run, send, sendFile, newTopic, close: () => java.stdin.end() };
}
