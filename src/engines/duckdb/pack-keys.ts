// Grouping by one integer is several times faster than by strings and times, so keys are packed into one.
import { duckdbString } from '../../core/quote.ts';
import { as } from '../../functions/duckdb.ts';
import { deduplicatorOf, estimate, pruneColumns } from '../../optimizer/index.ts';
import { extend, passThrough } from '../../plan/build.ts';
import { aliasOf, type Column, isAmong, type NewColumn } from '../../plan/expr.ts';
import type { Aggregate, Measure, Plan, ProjectItem, ScanColumn, Window } from '../../plan/plan.ts';
import { columnMakerAfter, mapInputs, outputOf, readsOf, scanUnder } from '../../plan/walk.ts';
import { readingOf } from '../../tables/index.ts';
import { type Code, codeFor, type Packing, raiseNoCode, type Slot } from './key-codes.ts';
import type { Grouping } from './steps.ts';
import { verbatim } from './verbatim.ts';

const LEAST_ROWS = 100_000;
const WORD_BITS = 63;

/** Each of `packed` unpacks the keys of an aggregate, which fails at a value that the sample did not foresee. */
export type Packed = Readonly<{ plan: Plan; packed: ReadonlyMap<Plan, Grouping> }>;

type Placed = Code & Slot;

export function packKeys(plan: Plan, packing: Packing): Packed {
  const newColumn = columnMakerAfter(plan);
  const packed = new Map<Plan, Grouping>();

  function rewrite(node: Plan): Plan {
    const windows: Window[] = [];
    let below = node;
    for (; below.kind === 'window'; below = below.input) windows.unshift(below);
    const codes = below.kind === 'aggregate' ? codesFor(below, packing, newColumn) : [];
    const strings = codes.flatMap(({ key, values }) =>
      values ? { key, values, place: newColumn(key.name, 'tinyint') } : [],
    );
    // A window may partition by a string's place in its list, but needs the string for anything else.
    const needed = windows.flatMap((window) => readsOf({ ...window, partitionBy: [] }));
    if (below.kind !== 'aggregate' || codes.length === 0 || strings.some(({ key }) => isAmong(key, needed)))
      return mapInputs(node, rewrite);

    const placeOf = (column: Column) => strings.find(({ key }) => key.id === column.id)?.place ?? column;
    const word = newColumn('word', 'bigint');
    const grouping = groupByWord(below, codes, word);
    const items = outputOf(below).map((column) => unpackedItem(placeOf(column), codeOf(column, codes), word));
    const unpacked: Plan = { kind: 'project', input: grouping.aggregate, items };
    packed.set(unpacked, grouping);
    return extend(
      windows.reduce<Plan>(
        (input, window) => ({ ...window, input, partitionBy: window.partitionBy.map(placeOf) }),
        unpacked,
      ),
      strings.map(({ key, values, place }) => ({
        column: key,
        expr: verbatim(`[${values.map(duckdbString).join(', ')}][${aliasOf(place)} + 1]`, key.type, [place]),
      })),
    );
  }

  return { plan: rewrite(plan), packed };
}

const codeOf = (column: Column, codes: readonly Placed[]) => codes.find(({ key }) => key.id === column.id);

/** The DISTINCT right below an aggregate, which is packed with it, or else the aggregate itself. */
const firstOf = (aggregate: Aggregate) =>
  deduplicatorOf(aggregate) === aggregate.input ? (aggregate.input as Aggregate) : aggregate;

/** The keys that are worth packing, each with its slot. */
function codesFor(aggregate: Aggregate, packing: Packing, newColumn: NewColumn): Placed[] {
  const { input } = firstOf(aggregate);
  const scan = scanUnder(input);
  const isText = scan?.table.source.files.every(({ format }) => format !== 'parquet');
  if (packing === 'none' || !scan || !isText || estimate(input).rows < LEAST_ROWS) return [];
  // Beside a string with many values, what packing saves is less than what storing the groups costs.
  if (aggregate.keys.some((key) => key.type === 'string' && readingOf(scan, key)?.unique !== false)) return [];
  const measured = readsOf({ ...aggregate, keys: [] });
  const candidates = aggregate.keys.flatMap((key) =>
    isAmong(key, measured) || (packing === 'numbers' && key.type === 'string')
      ? []
      : (codeFor(key, input, scan, newColumn) ?? []),
  );
  const codes = intoOneWord(candidates);
  // Finding a string in its list costs as much as grouping by it once.
  const savesStrings = deduplicatorOf(aggregate) && codes.length > 1 && codes.some(({ values }) => values);
  return savesStrings || codes.some(({ clock }) => clock) ? codes : [];
}

/** As many codes as fit. Integers gain least, so they come last, and share the bits that are left. */
function intoOneWord(candidates: readonly Code[]): Placed[] {
  let spare = WORD_BITS;
  const codes: Code[] = [];
  for (const code of candidates.toSorted((a, b) => Number(!a.raw) - Number(!b.raw) || a.bits - b.bits)) {
    if (code.bits > spare) continue;
    codes.push(code);
    spare -= code.bits;
  }
  const share = Math.floor(spare / codes.filter(({ raw }) => !raw).length);
  let shift = 0;
  return codes.toReversed().map((code) => {
    const bits = code.bits + (code.raw ? 0 : share);
    shift += bits;
    return { ...code, bits, shift: shift - bits };
  });
}

/** The same aggregate, with `word` for the keys that have codes. */
function groupByWord(aggregate: Aggregate, codes: readonly Placed[], word: Column): Grouping {
  const first = firstOf(aggregate);
  const clockOf = (column: Column) => codes.find(({ clock }) => clock?.time.id === column.id)?.clock?.column;
  const uncoded = (keys: readonly Column[]) => [word, ...keys.filter((key) => !codeOf(key, codes))];
  const over = (node: Aggregate): Aggregate => ({
    ...node,
    input: pruneColumns(withWord(first.input, codes, word), readsOf(node)),
  });
  const outer = { ...aggregate, keys: uncoded(aggregate.keys) };
  if (first === aggregate) {
    const byClock = (measure: Measure): Measure => {
      const [time] = measure.args;
      const clock = measure.name === 'count' && time?.kind === 'column' && clockOf(time);
      return clock ? { ...measure, args: measure.args.with(0, clock) } : measure;
    };
    const only = over({ ...outer, measures: outer.measures.map(byClock) });
    return { aggregate: only, first: only };
  }
  const standIn = (key: Column) => (isAmong(key, readsOf(outer)) ? undefined : clockOf(key));
  // A clock's codes are chosen for the last key.
  const keys = [
    ...uncoded(first.keys).filter((key) => !standIn(key)),
    ...first.keys.flatMap((key) => standIn(key) ?? []),
  ];
  const distinct = over({ ...first, keys });
  return { aggregate: { ...outer, input: distinct }, first: distinct };
}

function withWord(input: Plan, codes: readonly Placed[], word: Column): Plan {
  const raws = codes.flatMap(({ raw }) => raw ?? []);
  const clocks = codes.flatMap(({ clock }) => clock ?? []);
  const parts = codes.map((code) => code.encode(code));
  // One comparison for all ranges is quicker than two for each.
  const excess = parts.flatMap(({ excess }) => excess ?? []).join(' | ') || '0';
  const proof = [`(${excess}) = 0`, ...parts.flatMap(({ proof }) => proof ?? [])].join(' AND ');
  const sql = `CASE WHEN ${proof} THEN ${parts.map(({ sql }) => sql).join(' | ')} ELSE ${raiseNoCode('none')} END`;
  const reads = [...codes.map(({ key, raw }) => raw?.column ?? key), ...clocks.map(({ column }) => column)];
  return extend(extend(alsoReading(input, raws), clocks), [{ column: word, expr: verbatim(sql, word.type, reads) }]);
}

/** Has the scan under `plan` read `columns` too, and passes them up. */
function alsoReading(plan: Plan, columns: readonly ScanColumn[]): Plan {
  if (plan.kind === 'scan') return { ...plan, columns: [...plan.columns, ...columns] };
  const node = mapInputs(plan, (input) => alsoReading(input, columns));
  return node.kind === 'project'
    ? { ...node, items: [...node.items, ...columns.map(({ column }) => passThrough(column))] }
    : node;
}

function unpackedItem(column: Column, code: Placed | undefined, word: Column): ProjectItem {
  if (!code) return passThrough(column);
  const bits = `((${aliasOf(word)} >> ${code.shift}) & ${2n ** BigInt(code.bits) - 1n})`;
  return { column, expr: verbatim(code.decode?.(bits) ?? as(bits, column.type), column.type, [word]) };
}
