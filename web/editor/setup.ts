import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching, syntaxHighlighting } from '@codemirror/language';
import { lintKeymap } from '@codemirror/lint';
import type { Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';

/** What every editor has. Tab accepts a completion and otherwise moves on, so the keyboard is never trapped. */
export const setup = (): Extension => [
  EditorView.cspNonce.of(document.querySelector('script')?.nonce ?? ''),
  EditorView.contentAttributes.of({ 'aria-label': 'SQL query' }),
  EditorView.lineWrapping,
  placeholder('SELECT …'),
  lineNumbers(),
  highlightSpecialChars(),
  history(),
  bracketMatching(),
  closeBrackets(),
  autocompletion({ icons: false }),
  syntaxHighlighting(classHighlighter),
  keymap.of([
    // The form around the editor runs the query on this key, so it must not also add a line.
    { key: 'Mod-Enter', run: () => true },
    { key: 'Tab', run: acceptCompletion },
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
    ...lintKeymap,
  ]),
];
