// Checks that an instrumented file, with one switch on, is the program of that mutant's patch; and with none, the original.
// It reads [{ file, source, instrumented, edits: { site: [start, end, text] } }] from stdin.
import { readFileSync } from 'node:fs';
import { parse } from '@babel/parser';
import { LAYOUT, babelOptions } from './trees.mjs';

const STATEMENT_FIELDS = new Set(['body', 'consequent', 'alternate']);
const calls = (node, name) => node?.type === 'CallExpression' && node.callee.name === name;
const siteOf = (node) => (calls(node, '__isMutant') ? node.arguments[0].value : undefined);
const countsLoop = (node) => node.type === 'IfStatement' && calls(node.test, '__countLoop');
const isMark = (node) => calls(node?.right, '__entered');
const isObserving = (node) => node?.declarations?.[0].id.name === '__began' || calls(node?.expression, '__end');
const isStatement = (node) => /(Statement|Declaration)$/.test(node?.type ?? '');

/** The tree as text, with every switch resolved and blocks that only group statements opened. */
function shape(program, active) {
  function statements(node) {
    if (Array.isArray(node)) {
      const returnsEarly = node.some((each) => each.type === 'IfStatement' && !each.alternate && siteOf(each.test) === active);
      return returnsEarly ? [] : node.flatMap(statements);
    }
    if (!node || node.type === 'EmptyStatement' || calls(node.expression, '__isMutant')) return [];
    if (countsLoop(node)) return statements(node.alternate);
    if (isMark(node.expression) || isObserving(node)) return [];
    if (node.type === 'FunctionDeclaration' && /^__(isMutant|askOnce|countLoop|showLoop|value|operand|begin|end|entered)$/.test(node.id?.name)) return [];
    if (node.type === 'BlockStatement') return statements(node.body);
    const [on, off] = node.type === 'IfStatement' ? [siteOf(node.test), siteOf(node.test.argument)] : [];
    if (on !== undefined) return statements(on === active ? node.consequent : node.alternate);
    if (off !== undefined) return off === active ? [] : statements(node.consequent);
    return [node];
  }

  function resolved(node) {
    if (calls(node, '__value')) return resolved(node.arguments[1]);
    if (calls(node, '__operand') || calls(node, '__end')) return resolved(node.arguments[2]);
    if (node.type === 'ConditionalExpression' && siteOf(node.test) !== undefined) {
      return resolved(siteOf(node.test) === active ? node.consequent : node.alternate);
    }
    const named = node.type === 'MemberExpression' && node.computed && node.object !== resolved(node.object) && resolved(node.object);
    const only = named?.properties?.length === 1 && named.properties[0];
    if (only && only.key?.value === node.property.value) return resolved(only.value);
    const [first, ...rest] = node.type === 'SequenceExpression' ? node.expressions : [];
    if (first?.operator === 'void' || isMark(first)) return rest.length > 1 ? { ...node, expressions: rest } : resolved(rest[0]);
    return node;
  }

  function visit(given, field) {
    if (given === null || typeof given !== 'object') return String(given);
    const holdsStatements = STATEMENT_FIELDS.has(field) && [given].flat().every(isStatement);
    if (holdsStatements) return `[${statements(given).map((each) => visit(each))}]`;
    if (Array.isArray(given)) return `[${given.map((each) => visit(each))}]`;
    const node = resolved(given);
    const keys = Object.keys(node).filter((key) => !LAYOUT.has(key) && node[key] != null);
    return `{${keys.sort().map((key) => `${key}:${visit(node[key], key)}`)}}`;
  }
  return visit(program);
}

let [checked, wrong] = [0, 0];
for (const { file, source, instrumented, edits } of JSON.parse(readFileSync(0, 'utf8'))) {
  const treeOf = (text) => parse(text, { ...babelOptions(file), errorRecovery: true }).program;
  const characters = [...source];
  const tree = treeOf(instrumented);
  for (const [site, [start, end, text]] of [[-1, [0, 0, '']], ...Object.entries(edits)]) {
    const patched = characters.slice(0, start).join('') + text + characters.slice(end).join('');
    checked += 1;
    if (shape(tree, Number(site)) !== shape(treeOf(patched), -1)) {
      wrong += 1;
      console.error(file, site, JSON.stringify(characters.slice(start, end).join('').slice(0, 80)), '→', text.slice(0, 80));
    }
  }
}
console.log(`${wrong} of ${checked} programs are wrong`);
