// CodeMirror, set up for YAML. Its mistakes are found by the server, which reads a manifest as kubectl does.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { LRLanguage, indentService, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, linter } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { parser } from "@lezer/yaml";

import { find, show } from "../common/dom.js";
import { post } from "../common/server.js";

const view = new EditorView({ parent: find("#editor") });

/** @param {any} edited */
async function mistakes({ state }) {
  const mistake = await post("yaml", state.doc.toString()).catch(() => null);
  if (state.doc === view.state.doc) show(find("#mistake"), [mistake && `Line ${mistake.line}: ${mistake.cause}`]);
  if (!mistake) return [];
  const { from, to } = state.doc.line(Math.max(1, Math.min(mistake.line, state.doc.lines)));
  return [
    {
      from: from + mistake.column - 1 < to ? from + mistake.column - 1 : from,
      to,
      severity: "error",
      message: mistake.cause,
    },
  ];
}

/**
 * The column at which a new line begins: under the key of the line above, or further in if that key opens a block.
 * @type {(context: any, position: number) => number}
 */
function indentation(context, position) {
  const above = context.lineAt(position, -1).text.replace(/\s#.*/, "");
  const [, spaces, dashes, rest] = /^( *)((?:- +)*)(.*)/.exec(above) ?? ["", "", "", ""];
  const isKey = /^[^#].*:(\s|$)/.test(rest);
  const opensBlock = isKey && /:(\s+[|>][-+]?)?\s*$/.test(rest);
  return spaces.length + (isKey ? dashes.length : 0) + (opensBlock ? context.unit : 0);
}

const yaml = [
  LRLanguage.define({ parser }),
  indentService.of(indentation),
  syntaxHighlighting(classHighlighter),
  linter(mistakes, { delay: 300 }),
  lintGutter(),
];

/** @type {(name: string, text: string, onChange: () => void) => void} */
export function edit(name, text, onChange) {
  const extensions = [
    lineNumbers(),
    history(),
    indentUnit.of("  "),
    keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
    EditorView.contentAttributes.of({ "aria-label": `The text of ${name}` }),
    EditorView.updateListener.of((/** @type {any} */ update) => update.docChanged && onChange()),
    /\.ya?ml$/i.test(name) ? yaml : [],
  ];
  show(find("#mistake"), []);
  view.setState(EditorState.create({ doc: text, extensions }));
}

/** With plain line ends, whatever the file has. @returns {string} */
export const text = () => view.state.doc.toString();

export const focus = () => view.focus();
