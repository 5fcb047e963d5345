import { describe, expect, test } from 'vitest';
import { app, applied, CONTAINER, CONTEXT, chartFile, container, lines, packaged, pod, render } from './release.ts';

const TEMPLATE = 'app/templates/pod.yaml';
const VALUES = 'app/values.yaml';
const GUARDED_CONTEXT = [
  '{{- with .Values.context }}',
  'securityContext:',
  '  {{- toYaml . | nindent 8 }}',
  '{{- end }}',
];
const FROM_VALUES = container(...GUARDED_CONTEXT);
const HARDEN = [
  { path: [...CONTEXT, 'allowPrivilegeEscalation'], value: false },
  { path: [...CONTEXT, 'capabilities', 'drop'], value: ['ALL'] },
];
const HARDENED = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

/** Applies one plan and renders again with the real helm. */
async function fix(files, changes, options, rank = 0) {
  const plan = (await render(files, options)).origin.rewrite(changes).at(rank);
  const after = applied(files, plan);
  const { spec } = (await render(after, options)).value;
  const edited = Object.keys(after).filter((file) => after[file] !== files[file]);
  return { after, edited, spec, context: spec.containers?.[0].securityContext, note: plan.note };
}

describe('where a value reaches the field', () => {
  test('an empty block is filled, as one block', async () => {
    const { after, edited, context, note } = await fix(app(FROM_VALUES, 'context: {}\nother: 1\n'), HARDEN);
    expect({ edited, context, note }).toEqual({ edited: [VALUES], context: HARDENED, note: undefined });
    expect(after[VALUES]).toBe(
      lines('context:', '  allowPrivilegeEscalation: false', '  capabilities:', '    drop:', '      - ALL', 'other: 1'),
    );
  });

  test('the user’s last file is edited, and overrides what lower sources set', async () => {
    const defaults = 'context: {privileged: true, runAsUser: 0, capabilities: {add: [KILL, CHOWN]}}';
    const files = app(FROM_VALUES, defaults, { 'a.yaml': 'a: 1\n', 'b.yaml': 'b: 1\n' });
    const removals = [['privileged'], ['runAsUser'], ['capabilities', 'add', 0]].map((path) => ({
      path: [...CONTEXT, ...path],
    }));
    const { edited, context } = await fix(files, removals, { values: ['a.yaml', 'b.yaml'] });
    expect(edited).toEqual(['b.yaml']);
    expect(context).toEqual({ privileged: false, capabilities: { add: ['CHOWN'] } });
  });

  test('a key that only the edited file has is removed', async () => {
    const { after } = await fix(app(FROM_VALUES, lines('context:', '  privileged: true', '  runAsUser: 1')), [
      { path: [...CONTEXT, 'privileged'] },
    ]);
    expect(after[VALUES]).toBe(lines('context:', '  runAsUser: 1'));
  });

  test('the flag that guards a block is switched on', async () => {
    const template = container(
      '{{- if .Values.context.enabled }}',
      'securityContext: {{- omit .Values.context "enabled" | toYaml | nindent 8 }}',
      '{{- end }}',
    );
    const { edited, context } = await fix(app(template, 'context:\n  enabled: false\n'), HARDEN);
    expect({ edited, context }).toEqual({ edited: [VALUES], context: HARDENED });
  });

  test('a flag that brings the field out is switched on, and its value set', async () => {
    const template = pod(
      '{{- if .Values.seccompProfile.enable }}',
      'securityContext:',
      '  seccompProfile: {type: {{ .Values.seccompProfile.type }}}',
      '{{- end }}',
    );
    const files = app(template, 'seccompProfile: {enable: false, type: Unconfined}\n');
    const { after } = await fix(files, [
      { path: ['spec', 'securityContext', 'seccompProfile', 'type'], value: 'RuntimeDefault' },
    ]);
    expect(after).toEqual({ ...files, [VALUES]: 'seccompProfile: {enable: true, type: RuntimeDefault}\n' });
  });

  test('a block and a flag are found whatever they are called', async () => {
    const template =
      FROM_VALUES.replace('.context', '.rights') +
      lines('  {{- if .Values.strict }}', '  hostUsers: false', '  {{- end }}');
    const files = app(template, 'rights: {}\nstrict: false\n');
    const { edited, spec, context } = await fix(files, [...HARDEN, { path: ['spec', 'hostUsers'], value: false }]);
    expect([edited, spec.hostUsers, context]).toEqual([[VALUES], false, HARDENED]);
  });

  test('a template’s fallback block is kept when the values take its place', async () => {
    const template = container(
      'securityContext:',
      '{{- with .Values.context }}{{ toYaml . | nindent 8 }}',
      '{{- else }}',
      '  runAsUser: 7',
      '{{- end }}',
    );
    const { edited, context } = await fix(app(template, 'context: {}\n'), HARDEN);
    expect({ edited, context }).toEqual({ edited: [VALUES], context: { ...HARDENED, runAsUser: 7 } });
  });

  test('a literal’s own switch is flipped, and never the whole workload’s', async () => {
    const body = pod('{{- if .Values.net }}', 'hostNetwork: true', '{{- end }}', 'hostPID: true', 'hostname: a');
    const files = app(`{{- if .Values.enabled }}\n${body}{{- end }}\n`, 'enabled: true\nnet: true\n');
    const { after, spec, note } = await fix(files, [
      { path: ['spec', 'hostNetwork'], value: false },
      { path: ['spec', 'hostPID'] },
    ]);
    expect(after[VALUES]).toBe('enabled: true\nnet: false\n');
    expect(spec).toEqual({ hostname: 'a' });
    expect(note).toBe("No value of the chart reaches the pod's hostPID, so this edits the template.");
  });

  test('the item that a range printed a volume and its mount for is removed', async () => {
    const each = (...body) => ['{{- range .Values.paths }}', ...body, '{{- end }}'];
    const template =
      container('volumeMounts:', ...each('- {name: {{ .name }}, mountPath: /{{ .name }}}')) +
      lines('  volumes:', ...each('  - name: {{ .name }}', '    hostPath: {path: /}'));
    const changes = [{ path: ['spec', 'volumes', 0] }, { path: [...CONTAINER, 'volumeMounts', 0] }];
    const { after, edited } = await fix(app(template, lines('paths:', '  - name: a', '  - name: b')), changes);
    expect([edited, after[VALUES]]).toEqual([[VALUES], lines('paths:', '  - name: b')]);
  });

  test('a packaged dependency is set from its parent’s values', async () => {
    const files = {
      'app/Chart.yaml': chartFile('app', 'dependencies: [{name: sub, version: 1.0.0, alias: other}]'),
      [VALUES]: 'a: 1\n',
      'app/charts/sub-1.0.0.tgz': packaged(`${FROM_VALUES}  hostPID: true\n`, 'context: {}'),
    };
    const { after, context } = await fix(files, HARDEN);
    expect(context).toEqual(HARDENED);
    expect(after[VALUES]).toContain('other:\n  context:\n');
    expect((await render(files)).origin.rewrite([{ path: ['spec', 'hostPID'] }])).toEqual([]);
  });

  test('a value from --set is left alone', async () => {
    const { origin } = await render(app(pod('hostPID: {{ .Values.pid }}'), 'pid: false'), { set: ['pid=true'] });
    expect(origin.rewrite([{ path: ['spec', 'hostPID'] }])).toMatchObject([
      { edits: [], manual: 'Change the assignment to --set pid=false' },
    ]);
  });

  test('no plan writes over the line that prints a value', async () => {
    const plans = (await render(app(FROM_VALUES, 'context: {runAsUser: 1}'))).origin.rewrite(HARDEN);
    expect([...new Set(plans.flatMap(({ edits }) => edits.map(({ file }) => file)))]).toEqual([VALUES]);
  });
});

describe('where no value does', () => {
  test('the plan says so, and the block goes where other values cannot split it', async () => {
    const rest = ['args:', '  - a', '  {{- if .Values.debug }}', '  - b', '  {{- end }}'];
    const { after, note } = await fix(app(container(...rest)), HARDEN);
    const block = ['{{- with .Values.securityContext }}', ...GUARDED_CONTEXT.slice(1)];
    expect(after[TEMPLATE]).toBe(container(...block, ...rest));
    expect(note).toBe('No value reached the securityContext of container "app", so this adds one.');
  });

  test('a helper is edited at its own indentation', async () => {
    const files = app(pod('containers:', '  {{- include "one" . | nindent 4 }}'), '', {
      'app/templates/_one.tpl': lines('{{- define "one" -}}', '- name: app', '  image: app', '{{- end }}'),
    });
    expect(await fix(files, HARDEN)).toMatchObject({ edited: [VALUES, 'app/templates/_one.tpl'], context: HARDENED });
  });

  test('flow style and comments stay', async () => {
    const template = (add, user) =>
      container('securityContext:', `  capabilities: {add: [${add}]}`, `  runAsUser: ${user} # why`);
    const changes = [
      { path: [...CONTEXT, 'capabilities', 'add', 1] },
      { path: [...CONTEXT, 'runAsUser'], value: 1000 },
    ];
    expect((await fix(app(template('CHOWN, KILL', 0)), changes)).after[TEMPLATE]).toBe(template('CHOWN', 1000));
  });

  test('a removed item leaves the next item’s conditional lines, and stays if a value reaches it', async () => {
    const kept = ['{{- if .Values.cache }}', '- name: cache', '{{- end }}', '- name: data'];
    const gone = [
      '- name: host',
      '  hostPath:',
      '    path: /',
      '    {{- with .Values.type }}',
      '    type: {{ . }}',
      '    {{- end }}',
    ];
    const removal = [{ path: ['spec', 'volumes', 0] }];
    const { after } = await fix(app(pod('volumes:', ...gone.slice(0, 3), ...kept)), removal);
    expect(after[TEMPLATE]).toBe(pod('volumes:', ...kept));
    expect((await render(app(pod('volumes:', ...gone, ...kept)))).origin.rewrite(removal)).toEqual([]);
  });

  test('a list that loses its last item goes too', async () => {
    const { after } = await fix(app(pod('hostname: a', 'volumes:', '- name: host', '  hostPath: {path: /}')), [
      { path: ['spec', 'volumes', 0] },
    ]);
    expect(after[TEMPLATE]).toBe(pod('hostname: a'));
  });

  test('the first key of a list item can be removed', async () => {
    const files = app(container('ports:', '  - hostPort: 80', '    containerPort: 80'));
    const { spec } = await fix(files, [{ path: [...CONTAINER, 'ports', 0, 'hostPort'] }]);
    expect(spec.containers[0].ports).toEqual([{ containerPort: 80 }]);
  });
});
