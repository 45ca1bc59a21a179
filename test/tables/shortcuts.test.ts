import { listValue } from '@duckdb/node-api';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { guessFor } from '../../src/tables/sql/duckdb-shortcuts.ts';
import { fitsType, trimSpaces } from '../../src/tables/values/fit.ts';
import { ColumnProfile } from '../../src/tables/values/profile.ts';
import { folderWith } from '../support/files.ts';
import { nearMisses } from './near-misses.ts';

/** Those of `texts` that a shortcut takes, with no other check. */
async function taken(texts, column) {
  const { guess, shortcuts } = guessFor('text', column);
  const proofs = shortcuts('guess').map(({ when, value }) => `(${when ?? `${value} IS NOT NULL`})`);
  const workspace = await Workspace.open(await openDatabase(folderWith()));
  onTestFinished(() => workspace.close());
  const sql = `SELECT text FROM (SELECT text, ${guess} AS guess FROM unnest($1) AS t(text)) WHERE ${proofs.join(' OR ')}`;
  return (await workspace.connection.runAndReadAll(sql, [listValue(texts)])).getRows().flat();
}

function inferredFrom(...texts) {
  const profile = new ColumnProfile({ name: 'v', key: 'v' }, 't', {});
  for (const text of texts) profile.add(text, 't.csv', 1);
  return profile.describe({ usedElsewhere: false, isDelimiter: true });
}

test.each([
  ['bigint', undefined, ['7', '1200', '99999999']],
  ['int', undefined, ['-70', '99999999']],
  ['decimal(6,2)', undefined, ['0.50', '-12.25']],
  ['double', undefined, ['0.5', '-12.25']],
  ['boolean', undefined, ['true']],
  ['date', undefined, ['2020-01-31']],
  ['date', 'dd/MM/yyyy', ['31/01/2020']],
  ['timestamp', 'yyyyMMddHHmm', ['202001312300']],
  ['timestamp', 'yyyyMMddHHmmss', ['20200229235900']],
  ['timestamp', 'yyyy-MM-dd HH', ['2020-01-31 23']],
])('a shortcut takes only values of a declared %s (%s)', async (type, pattern, examples) => {
  const reading = { key: 'v', pattern };
  const texts = await taken(nearMisses(examples), { type, reading });
  const fits = fitsType(type, reading);
  expect(texts).toEqual(expect.arrayContaining(examples));
  const misfits = texts.map(trimSpaces).filter((text) => !fits(text));
  expect(misfits.slice(0, 10)).toEqual([]);
});

test.each([
  ['bigint', ['7', '1200', '99999999']],
  ['double', ['0.5', '-12.25']],
])('a shortcut takes no value that would change an inferred %s', async (type, examples) => {
  const texts = await taken(nearMisses(examples), inferredFrom(...examples));
  expect(texts).toEqual(expect.arrayContaining(examples));
  expect(texts.filter((text) => inferredFrom(...examples, text).type !== type).slice(0, 10)).toEqual([]);
});
