// Builds `dist`: the command and library, the map/reduce task, the page and, with --types, the declarations.
import { execFileSync, execSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { saveTrees } from './save-trees.mjs';

// Every run loads these, and one file loads several times faster than their hundreds of modules.
const inlined = ['@duckdb/node-api', 'commander', 'fastest-levenshtein', 'p-limit', 'tinyglobby', 'yaml', 'zod'];
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const external = ['@duckdb/node-bindings', ...Object.keys(dependencies).filter((name) => !inlined.includes(name))];
const forNode = { bundle: true, platform: 'node', target: 'node26', external, logLevel: 'warning' };

/** The command as one function, which `src/cli/launch.ts` calls. */
async function buildCommand() {
  const { outputFiles } = await build({
    ...forNode,
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    write: false,
    minifyWhitespace: true,
    lineLimit: 200,
    define: { 'import.meta.url': 'moduleUrl' },
    plugins: [saveTrees],
  });
  // A script that is loaded from bytecode cannot import by itself.
  const body = outputFiles[0].text.replaceAll(/\bimport\(/g, 'importModule(');
  writeFileSync('dist/lib/command.cjs', `(function (require, importModule, moduleUrl) {${body}})`);
  writeFileSync('dist/lib/command.cjs.v8', '');
}

for (const folder of ['dist/lib', 'dist/web']) rmSync(folder, { recursive: true, force: true });
mkdirSync('dist/lib', { recursive: true });
await Promise.all([
  buildCommand(),
  build({
    ...forNode,
    entryPoints: { index: 'src/index.ts', runner: 'src/server/runner/main.ts' },
    outdir: 'dist/lib',
    format: 'esm',
    splitting: true,
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
  }),
  build({
    ...forNode,
    entryPoints: { riffle: 'src/cli/launch.ts', task: 'src/engines/mapreduce/task/main.ts' },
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
execFileSync(process.execPath, ['scripts/save-bytecode.cjs'], { stdio: ['ignore', 'ignore', 'inherit'] });
if (process.argv.includes('--types'))
  execSync('tsc --declaration --emitDeclarationOnly --noCheck', { stdio: 'inherit' });
