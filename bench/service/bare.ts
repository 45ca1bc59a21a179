// The peer: DuckDB alone behind Riffle's own HTTP server, reading the demo's files with their types given.
import { DuckDBInstance } from '@duckdb/node-api';
import { duckdbString } from '../../src/core/quote.ts';
import { createApp } from '../../src/server/app.ts';
import { DEFAULT_LIMITS } from '../../src/server/limits.ts';
import { queryRequest } from '../../src/server/schemas/requests.ts';
import { DEMO } from '../../src/session/demo.ts';

const TABLES = {
  users: "{userid: 'INT', age: 'INT', gender: 'TEXT', occupation: 'TEXT', zipcode: 'TEXT'}",
  zipcodes: "{zipcode: 'TEXT', zipcodetype: 'TEXT', city: 'TEXT', state: 'TEXT'}",
  rating: "{userid: 'INT', movieid: 'INT', rating: 'INT', timestamp: 'BIGINT'}",
};

const connection = await (await DuckDBInstance.create()).connect();
for (const [name, columns] of Object.entries(TABLES)) {
  const file = duckdbString(`${DEMO.data}/${name}.csv`);
  await connection.run(
    `CREATE VIEW ${name} AS FROM read_csv(${file}, header = true, auto_detect = false, columns = ${columns})`,
  );
}

const host = '127.0.0.1';
const app = createApp({ host }, DEFAULT_LIMITS);
app.post('/query', { schema: { body: queryRequest } }, async ({ body }) => ({
  result: { rows: (await connection.runAndReadAll(body.query)).getRowsJson() },
}));
console.log(await app.listen({ host, port: 0 }));
