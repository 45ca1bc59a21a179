/** The layers of `src`, lowest first. A folder imports only from its own row and the rows above it. */
const layers = [
  'core/',
  'plan/',
  'functions/',
  '(sql|optimizer)/',
  'embedded/',
  'services/',
  'tables/',
  'engines/',
  'session/',
  'jobs/',
  'index\\.ts',
  'server/',
  'cli/',
];
const inLayers = (rows) => `^src/(${rows.join('|')})`;

module.exports = {
  forbidden: [
    ...layers.slice(0, -1).map((layer, row) => ({
      name: 'layers',
      severity: 'error',
      from: { path: inLayers([layer]) },
      to: { path: inLayers(layers.slice(row + 1)) },
    })),
    {
      name: 'compiler-does-no-io',
      severity: 'error',
      // The parser's loader reads its own WebAssembly file.
      from: { path: '^src/(plan|functions|sql|optimizer)/', pathNot: '^src/sql/parse/library\\.ts' },
      to: { path: '^(node:)?(fs|net|http|child_process)|@duckdb' },
    },
    {
      name: 'interfaces-call-only-the-library',
      severity: 'error',
      from: { path: '^src/(server|cli)/' },
      to: { path: '^src/', pathNot: '^src/(index\\.ts|core/|server/|cli/)' },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
