import { type Completion, type CompletionSource, ifNotIn } from '@codemirror/autocomplete';
import { sql } from '@codemirror/lang-sql';
import type { Extension } from '@codemirror/state';
import { sparkName } from '../../src/core/quote.ts';
import type { TableInfo } from '../api/types.ts';
import { SPARK_SQL } from './dialect.ts';

export const quotedIfNeeded = (name: string) => (/^[A-Za-z_]\w*$/.test(name) ? name : sparkName(name));

const columnsOf = (table: TableInfo): Completion[] =>
  table.columns.map(({ name, type }) => ({ label: name, apply: quotedIfNeeded(name), detail: type, boost: 2 }));

/** Completes keywords, tables, `alias.column`, functions, and the columns of the tables that the query names. */
export function completion(tables: readonly TableInfo[], functions: readonly string[]): Extension {
  const schema = Object.fromEntries(tables.map((table) => [table.name.replaceAll('.', '\\.'), columnsOf(table)]));
  const calls = functions.map((name) => ({ label: name, apply: `${name}(`, detail: 'function', boost: -1 }));
  const words: CompletionSource = (context) => {
    const word = context.matchBefore(/[\w.]*/);
    if (!word || word.text.includes('.') || (!word.text && !context.explicit)) return null;
    const text = context.state.doc.toString().toLowerCase();
    const named = tables.filter(({ name }) => text.includes(name.toLowerCase()));
    const columns = (named.length > 0 ? named : tables).flatMap(columnsOf);
    return { from: word.from, options: [...columns, ...calls], validFor: /^\w*$/ };
  };
  return [
    sql({ dialect: SPARK_SQL, schema, upperCaseKeywords: true }),
    SPARK_SQL.language.data.of({ autocomplete: ifNotIn(['String', 'LineComment', 'BlockComment'], words) }),
  ];
}
