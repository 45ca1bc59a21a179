#!/usr/bin/env node
// Starts the command from the bytecode that the build saved, since compiling its source takes longer than a small query.
// V8 ignores bytecode of another version, and then compiles the source.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

const filename = join(__dirname, 'command.cjs');
const cachedData = readFileSync(`${filename}.v8`);
export const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
script.runInThisContext()(require, (specifier: string) => import(specifier), pathToFileURL(filename).href);
