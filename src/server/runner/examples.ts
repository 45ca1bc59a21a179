import { sparkName } from '../../core/quote.ts';
import { DEMO, type Riffle, type RunOptions, type TableInfo } from '../../index.ts';

export type Example = Readonly<{ title: string; sql: string }>;

const FOR_THE_DEMO: readonly Example[] = [
  {
    title: 'Join, group and sort',
    sql: `SELECT occupation, count(*) AS ratings, round(avg(rating), 2) AS average
FROM rating JOIN users USING (userid)
GROUP BY occupation HAVING count(*) > 50
ORDER BY ratings DESC, occupation`,
  },
  ...DEMO.queries,
  {
    title: 'Word count',
    sql: `SELECT word, count(*) AS times
FROM movies LATERAL VIEW explode(split(lower(title), '[^a-z]+')) AS word
WHERE word <> ''
GROUP BY word
ORDER BY times DESC, word`,
  },
  {
    title: 'Top three in each group',
    sql: `WITH votes AS (
  SELECT gender, title, count(*) AS votes
  FROM rating JOIN users USING (userid) JOIN movies USING (movieid)
  GROUP BY gender, title
), placed AS (
  SELECT *, rank() OVER (PARTITION BY gender ORDER BY votes DESC) AS place FROM votes
)
SELECT * FROM placed WHERE place <= 3 ORDER BY gender, place, title`,
  },
  {
    title: 'A skewed shuffle',
    sql: `SELECT gender, median(rating) AS median_rating
FROM rating JOIN users USING (userid)
GROUP BY gender`,
  },
  {
    title: 'Several right answers',
    sql: `-- Many users share an age, and each engine may break the tie its own way.
SELECT userid, age FROM users ORDER BY age DIV 10 LIMIT 3`,
  },
];

const MAX_TABLES = 5;

/** The demo's examples if they compile against the catalog, and otherwise simple ones made from its tables. */
export async function examplesFor(riffle: Riffle, options: RunOptions): Promise<readonly Example[]> {
  const checks = await Promise.allSettled(FOR_THE_DEMO.map(({ sql }) => riffle.check(sql, options)));
  const fitting = FOR_THE_DEMO.filter((_, i) => checks[i]?.status === 'fulfilled');
  if (fitting.length > 0) return fitting;
  const names = (await riffle.tableNames()).slice(0, MAX_TABLES);
  return (await riffle.tables({ ...options, names, rows: 0 })).flatMap(examplesOn);
}

function examplesOn({ name, columns }: TableInfo): Example[] {
  const key = columns.find(({ type }) => type === 'string') ?? columns[0];
  if (!key) return [];
  const [table, column] = [sparkName(name), sparkName(key.name)];
  return [
    {
      title: `Count ${name} by ${key.name}`,
      sql: `SELECT ${column}, count(*) AS row_count\nFROM ${table}\nGROUP BY 1\nORDER BY 2 DESC, 1`,
    },
    { title: `Some rows of ${name}`, sql: `SELECT * FROM ${table} LIMIT 100` },
  ];
}
