import type { Sql } from '../duckdb.ts';

export type Hashed = Readonly<{ text: Sql } | { integer: Sql; bits: 32 | 64 }>;

/** Hashes compute on unsigned 64-bit words. */
export const word = (value: Sql | number | bigint) => `CAST(${value} AS UBIGINT)`;
export const fromHex = (hex: string) => word(`'0x' || ${hex}`);
