// Decides which lines of a text set a pod security field. It reads templates and other languages too, so it goes line by line.

import { actionsIn } from '../../gotemplate/actions.ts';
import { applySplices } from '../../yaml/splice.ts';
import { splitDocuments } from '../../yaml/split.ts';

export interface SecurityLine {
  line: number;
  field: string;
  /** The line without its comment, indentation and quotes. */
  setting: string;
  /** It sets nothing but false or an empty value, which a template rarely prints. */
  isEmpty: boolean;
  /** How many lines away the rest of the setting may be, as a JSON patch's operation and value are. */
  span: number;
}

const FOR_KUBERNETES = /\.(?:ya?ml|json|tpl|tmpl|template|gotmpl|j2|jinja2?|jsonnet|libsonnet|cue|tf)$|\.ya?ml\.\w+$/i;
const OTHER_TOOLS =
  /(?:^|\/)(?:\.(?:github|gitlab|circleci|buildkite|woodpecker|devcontainer|vscode)\b|\.drone|azure-pipelines|bitbucket-pipelines|cloudbuild|molecule\/|[^/]*compose[^/]*$|[^/]*schema[^/]*\.json$|[^/]*_test\.ya?ml$|__snapshot__\/|\.podgate\.)/i;
/** Documents that describe, match or test pods, or that use the same words for something else. */
const NO_POD =
  /^["']?kind["']?: *["']?(?:\w*Polic(?:y|ies)\w*|\w*Constraint\w*|SecurityContextConstraints|CustomResourceDefinition|Composit\w+|PersistentVolume|StorageClass|Test\w*)\b|^apiVersion: *["']?\S*(?:kyverno\.io|gatekeeper\.sh|kubewarden\.io|kuttl\.dev|kind\.x-k8s\.io|k3d\.io|kubeadm\.k8s\.io)\/|^(?:services|suite|jobs|machine|checks|openapi|swagger):\s*(?:#.*)?$(?![\s\S]*[sS]ecurityContext)|"containerDefinitions"/m;

const DISTINCTIVE = [
  'hostNetwork',
  'hostPID',
  'hostIPC',
  'hostProcess',
  'allowPrivilegeEscalation',
  'runAsUser',
  'runAsNonRoot',
  'procMount',
];
/** Words that other tools use too, with what must stand above them. */
const IN_CONTEXT: [fields: string[], above: RegExp][] = [
  [['privileged', 'runAsGroup', 'fsGroup', 'supplementalGroups', 'sysctls'], /security_?context/i],
  [['add', 'drop', '-'], /capabilities/],
  [['type', 'user', 'role', 'level'], /(?:seccomp|app_?armor)_?profile|se_?linux_?options/i],
  [['hostPath'], /volume|persistence/i],
  [['hostPort'], /\bports?\b/],
];
const PATCH_PATH = /\bpath["']?: *["']?\/\S*\b(securityContext|hostNetwork|hostPID|hostIPC|hostPath|hostPort)\b/;
const PAIR = /(?:^|[\s{,"'])([a-z][\w]*)["']?\s*(?:\+?:+|=)\s*([^\s,}]*)/gi;
const EMPTY = /^(?:false|null|0|""|''|\{|\[\]?)$/;
const MAX_ANCESTORS = 3;

function normalized(field: string): string {
  return field.replaceAll('_', '').toLowerCase();
}

function ancestorsAbove(lines: readonly string[], index: number): string {
  const depthOf = (line: string): number => line.search(/[^\s-]/);
  let depth = depthOf(lines[index] ?? '');
  const above: string[] = [];
  for (let position = index - 1; position >= 0 && depth > 0 && above.length < MAX_ANCESTORS; position--) {
    const line = lines[position] ?? '';
    if (depthOf(line) < 0 || depthOf(line) >= depth || /^\s*(?:#|\{[{%])/.test(line)) continue;
    depth = depthOf(line);
    above.push(line);
  }
  return above.join(' ');
}

/** Charts often keep the fields of a security context in a block of another name. */
function siblingsOf(lines: readonly string[], index: number): string {
  const neighbours = [lines[index - 1] ?? '', lines[index + 1] ?? ''];
  return neighbours.some((line) => DISTINCTIVE.some((field) => line.includes(`${field}:`))) ? 'securityContext' : '';
}

function fieldOf(code: string, above: () => string): Pick<SecurityLine, 'field' | 'isEmpty' | 'span'> | undefined {
  const patched = PATCH_PATH.exec(code)?.[1];
  if (patched) return { field: patched, isEmpty: false, span: 2 };
  const item = /^\s*-\s*["']?([A-Z_]{3,})["']?\s*$/.exec(code);
  const pairs = item
    ? [{ key: '-', value: item[1] ?? '', index: 0 }]
    : [...code.matchAll(PAIR)].map(({ 1: key = '', 2: value = '', index }) => ({ key, value, index }));
  for (const { key, value, index } of pairs) {
    const isKey = (field: string): boolean => normalized(field) === normalized(key);
    const context = IN_CONTEXT.find(([fields]) => fields.some(isKey))?.[1];
    if (!DISTINCTIVE.some(isKey) && !context?.test(`${above()} ${code.slice(0, index + 1)}`)) continue;
    // A block's own line says nothing; what is in it does.
    if (value === '' && !isKey('hostPath') && !isKey('sysctls')) continue;
    const isSwitch = !isKey('allowPrivilegeEscalation') && !isKey('runAsUser') && !isKey('runAsNonRoot');
    return { field: item ? 'a capability' : key, isEmpty: isSwitch && EMPTY.test(value), span: 0 };
  }
  return undefined;
}

/** Lines keep their numbers. */
function withoutTemplateComments(text: string): string {
  const comments = actionsIn(text).filter(({ tokens }) => tokens.length === 0);
  return applySplices(
    text,
    comments.map(({ open, close }) => ({ start: open, end: close, text: text.slice(open, close).replace(/.+/g, '') })),
  );
}

/** Empty for a file that is not meant for Kubernetes. */
export function securityLines(file: string, text: string): SecurityLine[] {
  if (!FOR_KUBERNETES.test(file) || OTHER_TOOLS.test(file)) return [];
  if (file.endsWith('.tf') && !/kubernetes_|helm_release|kubectl_manifest/.test(text)) return [];
  return splitDocuments(withoutTemplateComments(text)).flatMap((chunk) => {
    const lines = NO_POD.test(chunk.text) ? [] : chunk.text.split('\n');
    return lines.flatMap((written, index) => {
      const code = written.slice(0, 500).replace(/(?:^|\s)(?:#|\/\/).*/s, '');
      const found = fieldOf(code, () => `${ancestorsAbove(lines, index)} ${siblingsOf(lines, index)}`);
      return found ? [{ ...found, line: chunk.line + index, setting: code.replace(/^[\s-]+|[\s"',]/g, '') }] : [];
    });
  });
}
