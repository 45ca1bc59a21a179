const table = (name, rows, columns) => ({
  name,
  rows,
  bytes: rows * 100,
  columns: Object.entries(columns).map(([name, type]) => ({ name, type })),
  source: { files: [] },
});

const TABLES = [
  table('people', 1_000, {
    id: 'int',
    name: 'string',
    city: 'string',
    age: 'int',
    score: 'double',
    balance: 'decimal(12,2)',
    joined: 'date',
    seen: 'timestamp',
    active: 'boolean',
  }),
  table('orders', 1_000_000, {
    id: 'int',
    person: 'int',
    item: 'string',
    qty: 'int',
    price: 'decimal(8,2)',
    big: 'bigint',
    zip: 'string',
  }),
  table('nothing', 10, { id: 'int', v: 'int' }),
];

/** The fixture tables' shapes, for tests that only compile. */
export const catalog = {
  names: async () => TABLES.map(({ name }) => name),
  table: async (name) => TABLES.find((table) => table.name === name),
};
