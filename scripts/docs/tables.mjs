import { code, table } from './markdown.mjs';

export function actionTable(head, entries) {
  return table(
    [head, 'Meaning'],
    Object.entries(entries).map(([name, { description }]) => [code(name), description]),
  );
}

function typeOf(schema) {
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (schema.type === 'array') return schema.items.properties ? 'list' : `list of ${typeOf(schema.items)}`;
  return [schema.type].flat().join(' or ').replace('object', 'map');
}

/** A key that repeats a top-level one, or has no description, is named on its parent's row. */
export function configTable(root) {
  const resolved = (schema) => (schema.$ref ? root.definitions[schema.$ref.split('/').at(-1)] : schema);
  const rows = (parent, prefix) =>
    Object.entries(parent.properties ?? {}).flatMap(([key, written]) => {
      if (prefix && (written.$ref || !written.description)) return [];
      const schema = resolved(written);
      const inner = schema.items ?? schema;
      const shared = Object.keys(inner.properties ?? {}).filter((name) => inner.properties[name].$ref);
      const meaning = [
        parent.required?.includes(key) && 'Required.',
        schema.description,
        shared.length > 0 && `Those keys: ${shared.map(code).join(', ')}.`,
        schema.examples && `Such as ${schema.examples.map(code).join(' or ')}.`,
      ];
      const row = [code(prefix + key), typeOf(schema), meaning.filter(Boolean).join(' ')];
      return [row, ...rows(inner, `${prefix}${key}${schema.items ? '[]' : ''}.`)];
    });
  return table(['Key', 'Type', 'Meaning'], rows(root, ''));
}

const MAX_EXEMPT = 4;

function profileRow([name, { summary, assumption, enforce, warn, since, exempt, policies = [], runsPsp }]) {
  const level = (value) => (value ? `${value}${since ? ` from 1.${since}` : ''}` : 'privileged');
  const namespaces = exempt?.(Infinity, Infinity) ?? [];
  const more = namespaces.length > MAX_EXEMPT ? ` and ${namespaces.length - MAX_EXEMPT} more` : '';
  const psps = policies.filter(({ kind }) => kind === 'PodSecurityPolicy').map(({ metadata }) => code(metadata.name));
  return [
    code(name),
    [summary, assumption].filter(Boolean).join(' '),
    level(enforce),
    level(warn),
    namespaces.slice(0, MAX_EXEMPT).map(code).join(', ') + more,
    `${runsPsp ? 'on: ' : ''}${psps.join(', ')}`,
  ];
}

export function profilesTable({ PROFILES, OLDEST_OPENSHIFT, ENFORCING_OPENSHIFT, openShiftPsa }) {
  const level = (mode) => {
    const steps = [];
    for (let release = OLDEST_OPENSHIFT; release <= ENFORCING_OPENSHIFT; release++) {
      const [before, now] = [release - 1, release].map((one) => openShiftPsa(one).defaults[mode]);
      if (steps.length === 0) steps.push(now);
      else if (now !== before) steps.push(`${now} from 4.${release}`);
    }
    return steps.join('; ');
  };
  const summary = `OpenShift 4.${OLDEST_OPENSHIFT} and later, by its own version, with each release's default SCCs and grants.`;
  return table(
    ['Profile', 'Cluster', 'Enforces', 'Warns at', 'Exempt namespaces', 'PSPs, up to 1.24'],
    [
      ...Object.entries(PROFILES).map(profileRow),
      [code('openshift'), summary, level('enforce'), level('warn'), '', ''],
    ],
  );
}

const LIMIT_WORDS = {
  fileBytes: 'Size of one file',
  documentBytes: 'Size of one YAML document',
  editedDocumentBytes: 'Size of a document for which fixes are offered',
  nesting: 'Depth of nesting in a document',
  aliasNodes: 'Nodes that aliases expand to',
  unitFiles: 'Files in one chart or kustomization',
  archiveBytes: 'Size of an unpacked chart archive',
  renderSeconds: 'Time for one render (`--timeout`)',
  renderOutputBytes: 'Output of one render',
  renderMemoryBytes: 'Memory for one render',
  fetchSeconds: 'Time for one download (`--timeout`)',
  releaseDepth: 'Depth of releases that deploy releases',
  releases: 'Releases in one scan',
};

export function limitsTable({ LIMITS, mebibytes }) {
  const rows = Object.entries(LIMITS).map(([key, value]) => {
    if (!LIMIT_WORDS[key]) throw new Error(`scripts/docs/tables.mjs has no words for the limit ${key}`);
    const unit = key.endsWith('Seconds') ? ' s' : '';
    return [LIMIT_WORDS[key], key.endsWith('Bytes') ? mebibytes(value) : value.toLocaleString('en-US') + unit];
  });
  return table(['What', 'Limit'], rows);
}

const SCANNING = ['scan', 'audit', 'explain', 'fix', 'table', 'list'].map(code).join(', ');

/** The flags that most commands take come first. */
export function flagTable(commands) {
  const flags = new Map();
  for (const [command, own] of Object.entries(commands)) {
    for (const [name, { value }] of Object.entries(own.flags)) {
      const flag = code(`--${name}${value ? ` ${value}` : ''}`);
      flags.set(flag, [...(flags.get(flag) ?? []), code(command)]);
    }
  }
  const all = [...flags].sort(([, a], [, b]) => b.length - a.length);
  const rows = all.map(([flag, takers]) => [flag, takers.join(', ').replace(SCANNING, 'Scanning')]);
  return table(['Flag', 'Commands'], rows);
}
