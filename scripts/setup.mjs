// Lets `npm start` and `npm test` be the first command in a fresh clone.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// Installing also builds, through the `prepare` script.
if (existsSync('node_modules/esbuild')) await import('./build.mjs');
else execSync('npm ci --include=dev --no-audit --no-fund --loglevel=error', { stdio: 'inherit' });
