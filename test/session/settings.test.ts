import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { InputError, loadSettings, mergeSettings } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';

const load = (text) => loadSettings(join(folderWith({ 'riffle.yaml': text }), 'riffle.yaml'));

test('values keep their spelling, and paths are relative to the file', async () => {
  const folder = folderWith({
    'conf/riffle.yaml': `\uFEFF
data: ../data
memory: 1.5G
broadcastBytes: 0
tables:
  logs: [a.csv, "hdfs://nn:9000/b"]
  users:
    path: u.user
    delimiter: ctrl-a
    header: no
    nullMarker: null
    columns: user id int not null, price decimal(8, 2)
    types: { zip: StringType }
pathconfig:
  host_ip_port : hdfs://nn:9000
  input_dir: input
  child_output_dir:
hadoop:
  properties: { mapreduce.map.speculative: false, fs.permissions.umask-mode: 022 }
`.replaceAll('\n', '\r\n'),
  });
  expect(await loadSettings(join(folder, 'conf/riffle.yaml'))).toEqual({
    data: join(folder, 'data'),
    memoryBytes: 1.5 * 2 ** 30,
    broadcastBytes: 0,
    tables: {
      logs: { path: [join(folder, 'conf/a.csv'), 'hdfs://nn:9000/b'] },
      users: {
        path: join(folder, 'conf/u.user'),
        delimiter: '\x01',
        header: false,
        nullMarker: 'null',
        columns: [
          { name: 'user id', type: 'int', required: true },
          { name: 'price', type: 'decimal(8,2)' },
        ],
        types: { zip: 'string' },
      },
    },
    pathconfig: { host_ip_port: 'hdfs://nn:9000', input_dir: 'input' },
    hadoop: { properties: { 'mapreduce.map.speculative': 'false', 'fs.permissions.umask-mode': '022' } },
  });
});

test.each(['', '# nothing yet\n', 'tables:\nspark:\n  # remote: sc://host\n'])(
  'a file of blanks sets nothing: %j',
  async (text) => {
    expect(await load(text)).toEqual({});
  },
);

test.each([
  ['data: x\nreducers: 0', /riffle\.yaml:2: reducers must be a whole number from 1 up, not "0"/],
  ['tables:\n  t:\n    types:\n      a: integr', /riffle\.yaml:4: tables\.t\.types\.a must be a type/],
  ['tables:\n  t:\n    delimeter: ";"', /riffle\.yaml:3: tables\.t has no "delimeter"/],
  ['data: a\ndata: b', /riffle\.yaml:2: .*unique/],
  ['- a', /top level must be/],
  ['data: *nowhere', /nowhere/],
  [Buffer.from('data: caf\xe9', 'latin1'), /not UTF-8/],
  [`a: ${'['.repeat(100_000)}`, /riffle\.yaml/],
])('a fault is named with its line: %#', async (text, message) => {
  const error = await load(text).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test('a misspelt name gets the right one', async () => {
  await expect(load('reducer: 2')).rejects.toMatchObject({ hint: 'Did you mean "reducers"?' });
});

test('later settings are laid over earlier ones entry by entry', () => {
  const base = {
    reducers: 2,
    tables: { T: { path: 'a', types: { x: 'int' } } },
    spark: { remote: 'sc://a', properties: { p: '1' } },
  };
  const over = { reducers: undefined, tables: { t: { types: { y: 'date' } } }, spark: { properties: { q: '2' } } };
  expect(mergeSettings(base, over)).toEqual({
    reducers: 2,
    tables: { t: { path: 'a', types: { x: 'int', y: 'date' } } },
    spark: { remote: 'sc://a', properties: { p: '1', q: '2' } },
  });
});

test('any file gives settings or an InputError', async () => {
  const words =
    'data tables path types columns header skip delimiter memory reducers hadoop spark properties pathconfig input_dir __proto__ constructor << int true 1 -1 9e99 2G'.split(
      ' ',
    );
  const word = fc.constantFrom(...words);
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(word, fc.string(), fc.constant(null)),
      fc.dictionary(word, tie('tree'), { maxKeys: 2 }),
      fc.array(tie('tree'), { maxLength: 2 }),
    ),
  }));
  const soup = fc.array(
    fc.oneof(
      word,
      fc.constantFrom(': ', '\n', '\n  ', '- ', '&a ', '*a', '[', '{', '}', '"', '!!set ', '? ', '---\n', '\t'),
    ),
  );
  const path = join(folderWith(), 'riffle.yaml');
  const texts = fc.oneof(
    fc.dictionary(word, tree, { maxKeys: 2 }).map((value) => stringify(value)),
    soup.map((parts) => parts.join('')),
  );
  const property = fc.asyncProperty(texts, async (text) => {
    writeFileSync(path, text);
    await loadSettings(path).catch((error) => expect(error).toBeInstanceOf(InputError));
    expect(Object.keys(Object.prototype)).toEqual([]);
  });
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 500) });
});
