/** One party to a comparison: a temporary table of columns `c0`, `c1`, ... whose `rowid` gives the order. */
export type Side = Readonly<{ name: string; table: string; rowCount: number }>;
