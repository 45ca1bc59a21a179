import type { Workspace } from '../../../../embedded/workspace.ts';
import { damagedStore } from '../../errors.ts';
import { Events } from '../../slice.ts';
import { DeadLetterFile } from '../dead-letter-file.ts';
import { EventFile } from '../event-file.ts';
import { type Position, type StoredEvents, samePartition } from '../store.ts';
import { type Cql, inParallel, int64, numberOf, type Row } from './cql.ts';
import { bucketOf } from './schema.ts';

export async function readPositions(cql: Cql): Promise<Position[]> {
  const table = cql.table('riffle_positions');
  const topics = await cql.rows(`SELECT DISTINCT topic_id FROM ${table}`);
  const rows = await Promise.all(
    topics.map((row) => cql.settled(`SELECT * FROM ${table} WHERE topic_id = ?`, [row.topic_id])),
  );
  return rows.flat().map((row) => ({
    topic: row.topic,
    topicId: String(row.topic_id),
    partition: row.partition,
    first: numberOf(row.first),
    next: numberOf(row.next),
    events: numberOf(row.events),
  }));
}

/** Reads the rows of offsets `from` up to the position. Those past it are not committed. */
async function readRange(
  cql: Cql,
  select: string,
  to: Position,
  from: number,
  signal: AbortSignal,
  take: (page: Row[]) => void,
) {
  const query = `${select} WHERE topic_id = ? AND partition = ? AND bucket = ? AND offset >= ? AND offset < ?`;
  const buckets = Array.from({ length: bucketOf(to.next - 1) - bucketOf(from) + 1 }, (_, at) => bucketOf(from) + at);
  await inParallel(buckets, async (bucket) => {
    for await (const page of cql.pages(query, [to.topicId, to.partition, ...[bucket, from, to.next].map(int64)])) {
      signal.throwIfAborted();
      take(page);
    }
  });
}

/** Cassandra acknowledges a write before it syncs it, so a crash can lose rows that a position vouches for. */
function missingRows(cql: Cql, from: Position, to: Position, found: number) {
  const rewind = `UPDATE ${cql.table('riffle_positions')} SET next = ${from.next}, events = ${from.events} WHERE topic_id = ${to.topicId} AND partition = ${to.partition} IF EXISTS`;
  return damagedStore(
    `offsets ${from.next} to ${to.next - 1} of partition ${to.partition} of "${to.topic}" held ${to.events - from.events} events, but Cassandra has ${found}`,
    `Run "nodetool repair". Or, while Kafka still has these offsets, collect them again after: ${rewind}`,
  );
}

export async function readEvents(cql: Cql, workspace: Workspace, after: readonly Position[]): Promise<StoredEvents> {
  const positions = await readPositions(cql);
  const reached = after.filter(
    (counted) => !positions.some((to) => samePartition(to, counted) && to.next > counted.next),
  );
  const files = new Map<string, EventFile>();
  for (const to of positions.filter((to) => !reached.some((counted) => samePartition(to, counted)))) {
    const from = after.find((counted) => samePartition(to, counted)) ?? { ...to, next: to.first, events: 0 };
    const file = files.get(to.topicId) ?? new EventFile(workspace, to.topicId);
    files.set(to.topicId, file);
    const before = file.rows;
    const select = `SELECT offset, record, metric, time FROM ${cql.table('riffle_events')}`;
    await readRange(cql, select, to, from.next, workspace.signal, (page) => {
      const events = new Events();
      for (const { offset, record, metric, time } of page)
        events.add(numberOf(offset), { record, metric, time: numberOf(time) });
      file.add(to.partition, events);
    });
    if (file.rows - before < to.events - from.events) throw missingRows(cql, from, to, file.rows - before);
    reached.push(to);
  }
  const filled = files.size > 0 ? [...files.values()] : [new EventFile(workspace, '')];
  const paths: string[] = [];
  for (const file of filled) paths.push(await file.save());
  return { paths, rows: filled.reduce((sum, { rows }) => sum + rows, 0), reached };
}

export async function readDeadLetters(cql: Cql, workspace: Workspace): Promise<string> {
  const positions = await readPositions(cql);
  const file = await DeadLetterFile.open(workspace);
  // A dead letter may hold a megabyte, so the pages are short.
  for await (const page of cql.pages(`SELECT * FROM ${cql.table('riffle_dead_letters')}`, [], 100)) {
    workspace.signal.throwIfAborted();
    for (const { topic_id, partition, offset, reason, message } of page) {
      const position = positions.find((at) => at.topicId === String(topic_id) && at.partition === partition);
      if (!position || numberOf(offset) >= position.next) continue;
      file.add({ id: position.topicId, name: position.topic }, partition, {
        offset: numberOf(offset),
        reason,
        message,
      });
    }
  }
  return file.save();
}
