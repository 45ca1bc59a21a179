import { SQLDialect } from '@codemirror/lang-sql';

/** The words and quoting of Spark SQL, for colouring and completion. */
export const SPARK_SQL = SQLDialect.define({
  keywords: `all and anti as asc between by case cast cross cube current desc distinct div else end escape except exists
    extract filter first following from full group grouping having ilike in inner intersect interval is join last lateral
    left like limit not nulls offset on or order outer over partition preceding range right rlike rollup row rows select
    semi sets then try_cast unbounded union using values view when where window with`.replace(/\s+/g, ' '),
  types: 'bigint boolean date decimal double float int integer smallint string timestamp tinyint',
  backslashEscapes: true,
  doubleQuotedStrings: true,
  identifierQuotes: '`',
  caseInsensitiveIdentifiers: true,
  specialVar: ':',
});
