import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parquetSql } from '../../src/core/duckdb-paths.ts';
import { Events } from '../../src/jobs/duplicates/slice.ts';
import { openEmbedded } from '../../src/jobs/duplicates/stores/embedded.ts';
import { EventFile } from '../../src/jobs/duplicates/stores/event-file.ts';
import { SEED } from './support.ts';

test('any text, time and offset reaches Parquet unchanged', async () => {
  const { workspace } = await openEmbedded(undefined);
  const text = fc.oneof(fc.string({ unit: fc.constantFrom(...'",\r\n\0\\ #\ufeffa') }), fc.string({ unit: 'binary' }));
  const row = fc.tuple(text, text, fc.maxSafeInteger(), fc.maxSafeNat());
  const property = fc.asyncProperty(
    fc.array(row, { maxLength: 200, size: 'max' }),
    fc.nat(),
    async (rows, partition) => {
      const [events, file] = [new Events(), new EventFile(workspace, 'id')];
      for (const [record, metric, time, offset] of rows) events.add(offset, { record, metric, time });
      file.add(partition, events);
      const read = await workspace.rows(
        `SELECT hex(record), hex(metric), time, "offset", partition FROM ${parquetSql([await file.save()])}`,
      );
      const hex = (value) => Buffer.from(value).toString('hex').toUpperCase();
      expect(read).toEqual(
        rows.map(([record, metric, time, offset]) => [
          hex(record),
          hex(metric),
          BigInt(time),
          BigInt(offset),
          partition,
        ]),
      );
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 30 }).finally(() => workspace.close());
});
