import { describe, test } from 'vitest';
import { LATE_CASES } from './late-cases.ts';
import { PARQUET_CASES } from './parquet-cases.ts';
import { SMALL_CASES } from './small-cases.ts';
import { check } from './support.ts';

describe('a small file with', () => {
  test.each(Object.entries(SMALL_CASES))('%s', (_, given) => check(given, 'duckdb'));
});

describe('a large file that late on has', () => {
  test.each(Object.entries(LATE_CASES))('%s', (_, given) => check(given, 'duckdb'));
});

describe('Parquet with', () => {
  test.each(Object.entries(PARQUET_CASES))('%s', (_, given) => check(given, 'duckdb'));
});
