import { expect, test } from 'vitest';
import { fromDuckDb } from '../../src/embedded/errors.ts';

test.each([
  ['Out of Range Error: Overflow in addition of INT32 (2147483647 + 1)!', 'QueryError', 'overflow'],
  ["Conversion Error: Could not convert string 'x' to INT32\n\nLINE 1: SELECT", 'QueryError', 'invalid-cast'],
  ['Invalid Input Error: Division by zero.', 'QueryError', 'division-by-zero'],
  ['IO Error: Could not write file "x": No space left on device', 'EngineError', 'disk-full'],
  ['ENOSPC: no space left on device, write', 'EngineError', 'disk-full'],
  ['Out of Memory Error: failed to allocate data\nPossible solutions', 'EngineError', 'out-of-memory'],
  ['Binder Error: no such column', 'InternalError', 'internal'],
])('%s', (message, name, code) => {
  const error = fromDuckDb(new Error(message));
  expect(error).toMatchObject({ name, code });
  expect(error.message).not.toContain('LINE 1');
});
