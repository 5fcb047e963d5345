// Finds rules by id, and shows their examples.

import type { Example, Rule, Scene } from '../admission/rule.ts';
import { UsageError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { nearest } from '../base/words.ts';
import { EXAMPLE_NAMESPACE, policyScene } from '../findings/examples.ts';
import { RULES, ruleOf } from '../findings/rules.ts';
import type { RuleLesson, Trial } from '../report/explain/rule.ts';
import { toYaml } from '../yaml/write.ts';

const MAX_EDITS = 4;

const bareName = (id: string): string => id.slice(id.indexOf('/') + 1);
const familyOf = (id: string): string => id.replace(/\/.*/s, '');

export function isRuleFamily(word: string): boolean {
  return RULES.some(({ id }) => familyOf(id) === word.toLowerCase());
}

/** The rule with this id; else those of this family, or whose name holds this one. Case is free. */
export function findRules(typed: string): Rule[] {
  const word = typed.toLowerCase().replace(/\/\*?$/, '');
  const [family, name] = word.includes('/') ? [familyOf(word), bareName(word)] : [undefined, word];
  const tests: ((id: string) => boolean)[] = [
    (id) => id === word || familyOf(id) === word,
    (id) => (!family || familyOf(id) === family) && name.length > 2 && bareName(id).includes(name),
  ];
  const found = tests.map((test) => RULES.filter(({ id }) => test(id.toLowerCase()))).find(({ length }) => length > 0);
  if (found) return found;
  const ofPolicy = ruleOf(word);
  if (ofPolicy) return [ofPolicy];
  const ids = RULES.map(({ id }) => id);
  const guess = nearest(word, family ? ids : ids.map(bareName), MAX_EDITS);
  throw new UsageError(
    `no rule is called "${typed}"; ${guess ? `did you mean ${guess}?` : 'podgate explain lists them, and a workload is named as KIND/NAME'}`,
  );
}

function manifestsOf(spec: JsonObject, scenes: Scene[]): string {
  const annotations: JsonObject = Object.assign({}, ...scenes.map((scene) => scene.annotations));
  const metadata = {
    name: 'app',
    namespace: EXAMPLE_NAMESPACE,
    ...(Object.keys(annotations).length > 0 && { annotations }),
  };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata, spec };
  return [pod, ...scenes.flatMap(({ objects = [] }) => objects)].map(toYaml).join('---\n');
}

function filesOf(manifests: string, { files = {} }: Scene): Record<string, string> {
  const texts = Object.entries(files).map(([path, file]) => [path, typeof file === 'string' ? file : toYaml(file)]);
  return { 'app.yaml': manifests, ...Object.fromEntries(texts) };
}

function trialOf(example: Example, side: 'failing' | 'passing'): Trial {
  const { cluster, engine, level, policy, base, scenes, [side]: spec } = example;
  const scene = scenes?.[side] ?? {};
  const manifests = manifestsOf(spec, policy ? [scene, policyScene(engine ?? 'scc', policy)] : [scene]);
  const flags = Object.entries({ cluster, engines: engine, level, base: base && 'HEAD' }).flatMap(([flag, value]) =>
    value ? [`--${flag}`, value] : [],
  );
  if (!base && !scene.files) return { flags, stdin: manifests, files: {} };
  return { flags, files: filesOf(manifests, scene), base: base && filesOf(manifestsOf(spec, [base]), base) };
}

export function lessonOf(rule: Rule): RuleLesson {
  const { example } = rule;
  return { rule, failing: example && trialOf(example, 'failing'), passing: example && trialOf(example, 'passing') };
}
