// Builds `dist`: the command and library, the map/reduce task, the page and, with --types, the declarations.
import { execSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

// Every run loads these, and one file loads several times faster than their hundreds of modules.
const inlined = ['@duckdb/node-api', 'commander', 'fastest-levenshtein', 'p-limit', 'tinyglobby', 'yaml', 'zod'];
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const external = ['@duckdb/node-bindings', ...Object.keys(dependencies).filter((name) => !inlined.includes(name))];
const forNode = { bundle: true, platform: 'node', target: 'node20', external, logLevel: 'warning' };

for (const folder of ['dist/lib', 'dist/web']) rmSync(folder, { recursive: true, force: true });
await Promise.all([
  build({
    ...forNode,
    entryPoints: { riffle: 'src/cli/main.ts', index: 'src/index.ts', runner: 'src/server/runner/main.ts' },
    outdir: 'dist/lib',
    format: 'esm',
    splitting: true,
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
  }),
  build({
    ...forNode,
    entryPoints: { task: 'src/engines/mapreduce/task/main.ts' },
    outdir: 'dist/lib',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
  }),
  build({
    entryPoints: { app: 'web/main.tsx', index: 'web/index.html' },
    outdir: 'dist/web',
    bundle: true,
    minify: true,
    jsx: 'automatic',
    loader: { '.html': 'copy', '.svg': 'dataurl', '.woff2': 'file' },
    logLevel: 'warning',
  }),
]);
if (process.argv.includes('--types'))
  execSync('tsc --declaration --emitDeclarationOnly --noCheck', { stdio: 'inherit' });
