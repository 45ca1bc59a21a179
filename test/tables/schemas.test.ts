import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { InputError, Riffle } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';

const VALID = ['t', ':', '\n  ', 'a', ': ', 'IntegerType', '\n  ', 'b', ': ', 'DecimalType(', '5', ',', '0', ')', '\n'];
const PIECES = [
  ...VALID,
  'T',
  'A',
  '- ',
  '[',
  ']',
  '{',
  '}',
  '&x ',
  '*x',
  '<<',
  '? ',
  '"',
  "'",
  '#',
  '~',
  '\t',
  '\0',
  '99',
  '---\n',
  '!!binary ',
  '__proto__',
  ' not null',
  'string',
  'date',
];

test('a damaged schemas.yaml gives the right rows or an input error', async () => {
  const data = folderWith({ 't.csv': 'a,b\n1,2\n3,4\n' });
  const riffle = new Riffle({ data, cache: false });
  onTestFinished(() => riffle.close());
  const edit = fc.tuple(fc.nat(VALID.length), fc.nat(2), fc.array(fc.constantFrom(...PIECES), { maxLength: 2 }));
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), async (edits) => {
      const text = edits
        .reduce((parts, [at, removed, added]) => parts.toSpliced(at, removed, ...added), VALID)
        .join('');
      writeFileSync(join(data, 'schemas.yaml'), text);
      const outcome = await riffle
        .query('SELECT count(*) FROM t')
        .then((result) => result.toArray())
        .catch((error) => error);
      if (!(outcome instanceof InputError)) expect(outcome, text).toEqual([[2]]);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500), endOnFailure: true },
  );
});
