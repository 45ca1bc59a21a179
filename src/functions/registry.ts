import { present } from '../core/errors.ts';
import type { Aggregate, Definition, Scalar, Shorthand } from './definition.ts';
import { aggregate, decimalMeanFunction } from './families/aggregate.ts';
import { arithmetic } from './families/arithmetic.ts';
import { array } from './families/array.ts';
import { arraySet } from './families/array-set.ts';
import { bits } from './families/bits.ts';
import { calendar } from './families/calendar.ts';
import { conditional } from './families/conditional.ts';
import { conversion } from './families/conversion.ts';
import { dateParts } from './families/date-parts.ts';
import { dateText } from './families/date-text.ts';
import { encoding } from './families/encoding.ts';
import { formatting } from './families/formatting.ts';
import { hash } from './families/hash.ts';
import { interval } from './families/interval.ts';
import { json } from './families/json.ts';
import { letterCase } from './families/letter-case.ts';
import { like } from './families/like.ts';
import { logic } from './families/logic.ts';
import { matching } from './families/matching.ts';
import { maths } from './families/maths.ts';
import { rounding } from './families/rounding.ts';
import { searching } from './families/searching.ts';
import { pooling, statistics } from './families/statistics.ts';
import { string } from './families/string.ts';
import { timestamp } from './families/timestamp.ts';
import { url } from './families/url.ts';
import { window } from './families/window.ts';

/** By the headings of the reference page. */
export const SCALAR_FAMILIES: Readonly<Record<string, readonly (Scalar | Shorthand)[]>> = {
  'Comparison and logic': logic,
  Arithmetic: [...arithmetic, ...interval, decimalMeanFunction],
  'Conditions and NULL': conditional,
  Casts: conversion,
  Maths: [...rounding, ...maths],
  Bits: bits,
  Text: [...string, ...letterCase, ...searching, ...formatting],
  'Patterns and regular expressions': [...like, ...matching],
  'Dates and times': [...dateParts, ...calendar, ...timestamp, ...dateText],
  Arrays: [...array, ...arraySet],
  'Hashes and encodings': [...hash, ...encoding],
  'JSON and URLs': [...json, ...url],
};

export const AGGREGATE_FAMILIES: Readonly<Record<string, readonly Aggregate[]>> = {
  Aggregates: aggregate,
  Statistics: [...statistics, pooling],
  Windows: window,
};

const byName = <T extends Definition>(families: Readonly<Record<string, readonly T[]>>) =>
  new Map(
    Object.values(families)
      .flat()
      .flatMap((definition) => [definition.name, ...(definition.aliases ?? [])].map((name) => [name, definition])),
  );

export const scalars = byName(SCALAR_FAMILIES);
export const aggregates = byName(AGGREGATE_FAMILIES);

/** The definition behind a call in a plan, where shorthands have been spelled out. */
export const scalarOf = (name: string) => present(scalars.get(name), `function ${name}`) as Scalar;
export const aggregateOf = (name: string) => present(aggregates.get(name), `aggregate ${name}`);

/** Undefined for a name that a query may not call. */
export function functionKind(name: string): 'scalar' | 'aggregate' | 'window' | undefined {
  if (scalars.get(name)?.summary) return 'scalar';
  const definition = aggregates.get(name);
  if (!definition?.summary) return undefined;
  return definition.windowOnly ? 'window' : 'aggregate';
}

export const functionNames = () =>
  [...scalars.keys(), ...aggregates.keys()].filter((name) => /^\w+$/.test(name) && functionKind(name)).sort();
