// Turns proven attempts into fixes. Those that share an edit become one, so that each edit is offered once.

import { groupBy, unique } from '../base/collections.ts';
import { wayOf } from '../base/origin.ts';
import { capitalised } from '../base/words.ts';
import { exposedContainers } from '../findings/kubelet.ts';
import type { PendingFinding } from '../findings/pending.ts';
import { describeEffects } from '../kube/effects.ts';
import { nameOf } from '../tree/paths.ts';
import { advice } from './advice.ts';
import { type FileChange, planChanges } from './apply.ts';
import { connected } from './connected.ts';
import { isQuotable, replacementsOf, unifiedDiff } from './diff.ts';
import type { Fix } from './fix.ts';
import { editsOf, type Proven } from './prove.ts';
import { editKey, type Task, withNote } from './task.ts';
import type { Sandbox } from './trial.ts';

/** A fix, and the findings that it goes with. */
export interface Offer {
  fix: Fix;
  findings: readonly PendingFinding[];
}

const UNKNOWN_IMAGE =
  'With runAsNonRoot, a container starts only if its image has a numeric USER other than 0; --images checks that.';

export function showChanges(changes: FileChange[] = []): Pick<Fix, 'diff' | 'replacements'> {
  const diff = changes.map(unifiedDiff).join('');
  if (!diff || !isQuotable(diff)) return {};
  // A new file has no lines to replace.
  if (changes.some(({ isNew }) => isNew)) return { diff };
  return { diff, replacements: changes.flatMap(({ file, before, splices }) => replacementsOf(file, before, splices)) };
}

/** The edit makes a container's start rest on an image of which nothing is known. */
function trustsImage({ task: { review, findings }, outcome }: Proven, { users }: Sandbox): boolean {
  const after = outcome.after(review);
  const names = findings.flatMap(({ rule, container }) => (rule === 'psa/runAsNonRoot' ? [container] : []));
  if (!after || names.length === 0) return false;
  return exposedContainers(after).some(
    ({ ref, image }) => !users(image) && names.some((name) => !name || name === ref.name),
  );
}

function titleOf(group: readonly Proven[]): string {
  const options = unique(group.map(({ option }) => option));
  const text = describeEffects(options.flatMap(({ effects }) => effects));
  if (options.every((option) => wayOf(option) === 'patch' && !option.namesFile)) return `Add a patch to ${text}`;
  const [file, other] = unique(editsOf(group).map((edit) => edit.file));
  return capitalised(
    file && !other && options.some(({ namesFile }) => namesFile) ? `${text} in ${nameOf(file)}` : text,
  );
}

/** Hardening stays a fix of its own, so an edit that builds on it, and does more, shows only what it adds. */
function apartFromHardening(proven: readonly Proven[]): Proven[] {
  const plain = proven.flatMap(({ option }) => (option.isHardening ? option : []));
  const offered = new Set(plain.flatMap(({ edits }) => edits.map(editKey)));
  const told = new Set(plain.flatMap(({ effects }) => effects.map((effect) => JSON.stringify(effect))));
  return proven.map((one) => {
    const { option, task } = one;
    const edits = option.edits.filter((edit) => !offered.has(editKey(edit)));
    const effects = option.effects.filter((effect) => !told.has(JSON.stringify(effect)));
    const isMore = edits.length > 0 && edits.length < option.edits.length && effects.length > 0;
    if (option.isHardening || task.touches.length > 0 || !isMore) return one;
    return {
      ...one,
      option: withNote({ ...option, edits, effects }, 'It goes with the fix that hardens the same values.'),
    };
  });
}

export function editOffers(sandbox: Sandbox, proven: readonly Proven[]): (Offer & { files: string[] })[] {
  return connected(apartFromHardening(proven), ({ option }) => option.edits.map(editKey)).map((group) => {
    const notes = [
      ...group.map(({ option }) => option.note),
      group.some((one) => trustsImage(one, sandbox)) && UNKNOWN_IMAGE,
    ];
    const fix: Fix = {
      summary: titleOf(group),
      kind: 'edit',
      verified: true,
      changesBehaviour: group.some(({ option }) => !option.isHardening),
      ...showChanges(planChanges(sandbox.tree, editsOf(group))),
      note:
        unique(notes.flatMap((note) => (note ? note.split(/(?<=\.) (?=[A-Z])/) : [])))
          .slice(0, 4)
          .join(' ') || undefined,
    };
    return {
      fix,
      findings: group.flatMap(({ task }) => task.findings),
      files: unique(editsOf(group).map(({ file }) => file)),
    };
  });
}

function adviceFor({ options: [option], advice: fallback }: Task): Fix | undefined {
  return option?.manual ? advice(option.manual, { note: option.note }) : fallback?.();
}

/** The same fix for several tasks or pods is one. */
export function merged(offers: readonly Offer[]): Offer[] {
  return [...groupBy(offers, ({ fix }) => JSON.stringify(fix)).values()].map((same) => ({
    fix: same[0].fix,
    findings: same.flatMap(({ findings }) => findings),
  }));
}

export function adviceOffers(failed: readonly Task[]): Offer[] {
  return merged(
    failed.flatMap((task) => {
      const fix = adviceFor(task);
      return fix ? { fix, findings: task.findings } : [];
    }),
  );
}
