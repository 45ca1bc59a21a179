// The built library in a long-lived process. Plain JavaScript, so that no TypeScript loader adds to its memory.
import { createInterface } from 'node:readline';
import { duplicatesStatement, Riffle, rankStatement } from '../../dist/lib/index.js';

let riffle;

async function run({ settings, engine, kind, sql, paths, date, output }) {
  riffle ??= new Riffle(settings);
  const jobs = { rank: () => rankStatement({ paths }), duplicates: () => duplicatesStatement({ paths }, { date }) };
  await riffle.write(jobs[kind]?.() ?? sql, output, { engine, format: 'csv', header: false });
}

// The end of its input stops it, once Riffle has removed its scratch files.
process.on('SIGTERM', () => {});
for await (const line of createInterface(process.stdin)) {
  const answer = await run(JSON.parse(line)).then(
    () => ({}),
    (error) => ({ error: error.message }),
  );
  console.log(JSON.stringify(answer));
}
await riffle?.close();
