import { raise, type Sql } from './duckdb.ts';

/** Characters past U+FFFF, such as emoji, which Java's own string functions take as two. */
const ASTRAL = String.raw`'[\x{10000}-\x{10ffff}]'`;

export const utf16Length = (text: Sql) => `length(regexp_replace(${text}, ${ASTRAL}, '..', 'g'))`;

/** For functions in which Spark could cut such a character in half. */
export const unlessAstral = (text: Sql, sql: string) =>
  `CASE WHEN regexp_matches(${text}, ${ASTRAL}) THEN ${raise("Cutting '{}' this way is not supported, as it has a character past U+FFFF.", text)} ELSE ${sql} END`;
