// DuckDB as its own users call it from Node. Plain JavaScript, so that no TypeScript loader is timed.
import { createInterface } from 'node:readline';
import { DuckDBInstance } from '@duckdb/node-api';

const connection = await (await DuckDBInstance.create(':memory:')).connect();
for await (const line of createInterface(process.stdin)) {
  const { sql, output } = JSON.parse(line);
  const answer = await connection
    .run(`COPY (${sql}) TO '${output.replaceAll("'", "''")}' (FORMAT csv, HEADER false)`)
    .then(
      () => ({}),
      (error) => ({ error: error.message }),
    );
  console.log(JSON.stringify(answer));
}
