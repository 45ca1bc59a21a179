import { execa, type Options } from 'execa';
import { packagePath } from '../../src/core/paths.ts';

export const BIN = packagePath('dist', 'lib', 'riffle.cjs');

/** Starts the built command. Awaiting it gives `exitCode`, `stdout` and `stderr`, and never throws. */
export const riffle = (args: readonly string[], options: Options = {}) =>
  execa(process.execPath, [BIN, ...args], { reject: false, stripFinalNewline: false, ...options });
