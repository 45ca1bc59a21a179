import { get } from 'node:http';
import { describe, expect, test } from 'vitest';
import { type Access, accessCheck } from '../../src/server/access.ts';
import { useService } from './service.ts';

const token = 'a-token-for-these-tests';

/** The code with which a request is refused, if it is. */
function refusalOf(access: Access, headers: object) {
  try {
    accessCheck(access)({ headers, routeOptions: { config: {} } } as never);
  } catch (error) {
    return error.report?.code ?? error.code;
  }
}

test.each([
  ['127.0.0.1:8420', undefined, undefined],
  ['localhost:9000', 'http://localhost:9000', undefined],
  ['[::1]:8420', 'http://[::1]:8420', undefined],
  ['riffle.example', 'https://riffle.example', undefined],
  [undefined, undefined, 'foreign-host'],
  ['other.example:8420', undefined, 'foreign-host'],
  ['localhost.other.example', undefined, 'foreign-host'],
  ['127.0.0.1.other.example', undefined, 'foreign-host'],
  ['192.0.2.1', undefined, 'foreign-host'],
  ['localhost:8420', 'https://other.example', 'foreign-origin'],
  ['localhost:8420', 'http://localhost:3000', 'foreign-origin'],
  ['localhost:8420', 'null', 'foreign-origin'],
])('on loopback, Host %s with Origin %s gives %s', (host, origin, code) => {
  expect(refusalOf({ host: '127.0.0.1', allowedHosts: ['Riffle.example'] }, { host, origin })).toBe(code);
});

test('any other address needs a sound token, and still refuses foreign names', () => {
  const headers = { host: '192.0.2.1:8420', authorization: `Bearer ${token}` };
  for (const host of ['0.0.0.0', '::', '', 'server.example']) expect(refusalOf({ host }, headers)).toBe('needs-token');
  expect(refusalOf({ host: '0.0.0.0', token: 'short' }, headers)).toBe('weak-token');
  expect(refusalOf({ host: '0.0.0.0', token }, headers)).toBeUndefined();
  expect(refusalOf({ host: '0.0.0.0', token }, { ...headers, host: 'other.example' })).toBe('foreign-host');
});

describe('with a token', () => {
  const service = useService({ token });
  const headers = { authorization: `Bearer ${token}` };
  const statusOf = async (path: string) => (await fetch(service.url + path)).status;

  test('every route but /health needs it', async () => {
    const { paths } = (await service.call('/openapi.json')).body;
    for (const [path, methods] of Object.entries<object>(paths)) {
      for (const method of Object.keys(methods)) {
        const { status } = await service.call(path, { method, headers: { authorization: 'Bearer wrong' } });
        expect([path, status]).toEqual([path, path === '/health' ? 200 : 401]);
      }
    }
  });

  test("a ticket opens only its own run's events and downloads", async () => {
    const start = async () =>
      (await service.post('/runs', { query: 'SELECT 1', engines: ['duckdb'] }, { headers })).body;
    const [{ id, ticket }, other] = [await start(), await start()];
    expect(await (await fetch(`${service.url}/runs/${id}/events?ticket=${ticket}`)).text()).toContain('"state":"done"');
    expect(await statusOf(`/runs/${id}/download?ticket=${ticket}`)).toBe(200);
    expect(await statusOf(`/runs/${other.id}/download?ticket=${ticket}`)).toBe(401);
    expect(await statusOf(`/tables?ticket=${ticket}`)).toBe(401);
  });

  test('it does not excuse a foreign Host or Origin', async () => {
    const foreignHost = await new Promise((resolve) =>
      get(`${service.url}/tables`, { headers: { ...headers, host: 'other.example' } }, (reply) =>
        resolve(reply.resume().statusCode),
      ),
    );
    const foreignOrigin = await service.query(
      'SELECT 1',
      {},
      { headers: { ...headers, origin: 'https://other.example' } },
    );
    expect([foreignHost, foreignOrigin.status]).toEqual([403, 403]);
  });

  test('the page loads without it, under a strict policy, and serves no other file', async () => {
    const policy = (await fetch(service.url)).headers.get('content-security-policy');
    expect(policy).toContain("default-src 'none'");
    expect(policy).not.toMatch(/unsafe|\*|http/);
    expect(await statusOf('/web/app.js')).toBe(200);
    expect([403, 404]).toContain(await statusOf('/web/..%2Flib%2Friffle.cjs'));
  });
});
