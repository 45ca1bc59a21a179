import { expect, test } from 'vitest';
import { parseAddress } from '../../src/jobs/duplicates/stores/cassandra/address.ts';

test('an address has defaults, and takes its login from the environment', () => {
  expect(parseAddress('cassandra://db', {})).toEqual({ contactPoints: ['db:9042'], keyspace: 'metrics' });
  expect(
    parseAddress('cassandra://a:1,[::1]/Mine?tls', { RIFFLE_CASSANDRA_USERNAME: 'u', RIFFLE_CASSANDRA_PASSWORD: 'p' }),
  ).toEqual({
    contactPoints: ['a:1', '[::1]:9042'],
    keyspace: 'mine',
    credentials: { username: 'u', password: 'p' },
    tls: {},
  });
});

test('a login in the address may hold any character', () => {
  expect(parseAddress('cassandra://u:p@s/s%25@db/k?ca-file=/a%20b.pem', {})).toMatchObject({
    credentials: { username: 'u', password: 'p@s/s%' },
    tls: { caFile: '/a b.pem' },
  });
});

test.each([
  'u:secret@db/a"b',
  'u:secret@db/k?ssl=true',
  'u:secret%@db',
  'u:secret@db:99999',
  'u:secret',
  'db?password=secret',
])('cassandra://%s is refused without showing the secret', (rest) => {
  const refusal = { code: 'invalid-store', message: expect.not.stringContaining('secret') };
  expect(() => parseAddress(`cassandra://${rest}`, {})).toThrow(expect.objectContaining(refusal));
});
