// Decides which files deploy through a tool that podgate does not run, and says how to bring each in.

import { nameOf } from '../tree/paths.ts';
import { peekText } from '../tree/tree.ts';
import type { Discovered, Source } from './source.ts';

interface Tool {
  name: string;
  file: RegExp;
  /** For a tool that has other uses too: what shows that a file deploys to Kubernetes. */
  text?: RegExp;
  way: string;
}

function generator(command: string): string {
  return `scan its output with --generator 'NAME=${command}'`;
}

const AS_CHART = 'name its charts and values under charts in .podgate.yaml';
const KUBERNETES = /\bapiVersion\b|k8s|kube|ksonnet|tanka/i;

const TOOLS: Tool[] = [
  { name: 'Jsonnet', file: /\.jsonnet$/, text: KUBERNETES, way: `${generator('jsonnet -y FILE')}, or with tk show` },
  {
    name: 'Fleet',
    file: /^fleet\.ya?ml$/,
    text: /^(?:helm|kustomize|yaml|defaultNamespace|namespace|targetCustomizations):/m,
    way: AS_CHART,
  },
  {
    name: 'Terraform',
    file: /\.(?:tf|tofu)$/,
    text: /^resource "(?:helm_release|kubectl_manifest|kustomization_resource|kubernetes_(?:manifest|pod|deployment|daemon|stateful|job|cron|repli|namespace)\w*)"/m,
    way: `${AS_CHART}, or ${generator('a script that prints its manifests')}`,
  },
  {
    name: 'CUE',
    file: /\.cue$/,
    text: /^\s*kind:\s*"(?:Deployment|StatefulSet|DaemonSet|Job|CronJob|Pod)"|^\s*"?bundle"?:|^timoni:/m,
    way: `${generator('cue export --out yaml')}, or with timoni build`,
  },
  { name: 'KCL', file: /^kcl\.mod$/, text: /k8s/, way: generator('kcl run') },
  { name: 'cdk8s', file: /^cdk8s\.ya?ml$/, way: generator('cdk8s synth --stdout') },
  {
    name: 'Pulumi',
    file: /^Pulumi\.ya?ml$/,
    text: /kube|k8s|helm/i,
    way: "have its provider's renderYamlToDirectory write the manifests, and scan those",
  },
  { name: 'Skaffold', file: /^skaffold\.ya?ml$/, text: /^\s+helm:/m, way: generator('skaffold render') },
  { name: 'DevSpace', file: /^devspace\.ya?ml$/, text: /^deployments:/m, way: generator('devspace deploy --render') },
  { name: 'Helmwave', file: /^helmwave\.ya?ml(?:\.tpl)?$/, way: AS_CHART },
  { name: 'Kluctl', file: /^\.kluctl\.ya?ml$/, way: generator('kluctl render --print-all') },
  { name: 'Kapitan', file: /^\.kapitan$/, way: 'scan what kapitan compile writes' },
];

const ANY_FILE = new RegExp(TOOLS.map(({ file }) => file.source.replace(/^\^/, '(?:^|/)')).join('|'));

export const otherToolsSource: Source = {
  discover({ revision: { tree }, isTaken }) {
    const taken: Discovered['taken'] = new Map();
    for (const file of tree.files()) {
      if (!ANY_FILE.test(file) || isTaken(file) || /(?:^|\/)(?:vendor|cue\.mod|\.terraform)\//.test(file)) continue;
      const tool = TOOLS.find(
        ({ file: name, text }) => name.test(nameOf(file)) && (text?.test(peekText(tree, file)) ?? true),
      );
      if (tool)
        taken.set(file, {
          code: 'other-tool',
          reason: `written for ${tool.name}, which podgate does not run; ${tool.way}`,
        });
    }
    return { candidates: [], taken };
  },
};
