// Runs a typical query through the built command, and saves the bytecode of the functions that it used.
const { writeFileSync } = require('node:fs');
const { devNull } = require('node:os');

const QUERY = `SELECT occupation, sum(rating) FROM rating JOIN users USING (userid) WHERE age > 20
  GROUP BY occupation HAVING count(*) > 1 ORDER BY 2 DESC`;

// V8 takes bytecode only under the flags that it was saved with, which must be those of a fresh process.
require('node:v8').setFlagsFromString = () => {};
process.argv.splice(
  2,
  Infinity,
  'query',
  QUERY,
  '--config',
  devNull,
  '--data',
  'demo/data',
  '--set',
  'users.header=true',
);
const { script } = require('../dist/lib/riffle.cjs');
process.on('exit', () => writeFileSync('dist/lib/command.cjs.v8', script.createCachedData()));
