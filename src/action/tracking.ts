// Keeps an audit's open items in its issue, to tell what changed since the last one.

import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { shortened } from '../base/words.ts';
import { workloadId } from '../report/groups.ts';
import type { AuditChanges, TrackedItem } from '../report/markdown/index.ts';
import type { Report } from '../report/report.ts';
import { sha256 } from '../tree/blob.ts';

// An audit remembers its open items in a hidden line of its issue. They only tell what changed, never the verdict.

const MAX_STATE = 24_000;
const MAX_INFLATED = 8 * 1024 * 1024;
const MAX_LABEL = 160;
const STATE = /^.*\r?\n<!-- state (\d+) (\w+) ([\w+/=]*) -->/;

export type OpenItems = Map<string, TrackedItem>;

export interface AuditState {
  count: number;
  digest: string;
  /** Each item's label by its id. Labels are empty, then the map is absent, as the items outgrow the issue. */
  labels: Map<string, string> | undefined;
}

/** What keeps the issue open. Warnings count only where they fail the gate. */
export function openItems({ findings, unchecked, audit, summary }: Report): OpenItems {
  const items: OpenItems = new Map();
  const add = (identity: string[], label: string, { file, line }: { file: string; line: number }): void => {
    const id = Buffer.from(sha256(identity.join('\0')), 'hex').toString('base64', 0, 6);
    items.set(id, { label: shortened(label, MAX_LABEL), place: { file, line } });
  };
  const counted = summary.result === 'failed' && summary.errors === 0 ? 'warning' : 'error';
  for (const one of findings.filter(({ status, severity }) => status !== 'waived' && severity === counted)) {
    add([one.fingerprint], `\`${one.rule}\` in \`${one.workload ? workloadId(one.workload) : one.unit}\``, one);
  }
  for (const one of unchecked) add(['unchecked', one.unit, one.file], `\`${one.unit}\` not checked`, one);
  for (const one of audit?.waivers ?? []) {
    const stage = one.daysLeft < 0 ? 'expired' : 'expires';
    add([stage, one.rule, one.workload ?? '', one.expires], `waiver of \`${one.rule}\` ${stage} ${one.expires}`, one);
  }
  for (const { cluster, next, refused, unchecked: unseen } of audit?.upgrades ?? []) {
    for (const one of refused)
      add([cluster, next, workloadId(one), one.unit], `\`${workloadId(one)}\` refused on \`${next}\``, one);
    for (const one of unseen) add([cluster, next, one.file], `\`${one.file}\` not checked on \`${next}\``, one);
  }
  return items;
}

export function digestOf(items: OpenItems): string {
  return sha256([...items.keys()].sort().join()).slice(0, 16);
}

export function stateLine(items: OpenItems): string {
  const pack = (lines: string[]): string => deflateRawSync(lines.join('\n')).toString('base64');
  const labelled = [...items].map(([id, { label }]) => `${id} ${label.replace(/\s+/g, ' ')}`);
  const packed = [pack(labelled), pack([...items.keys()])].find(({ length }) => length <= MAX_STATE);
  return `<!-- state ${items.size} ${digestOf(items)} ${packed ?? ''} -->`;
}

function unpack(packed: string): Map<string, string> | undefined {
  try {
    const lines = inflateRawSync(Buffer.from(packed, 'base64'), { maxOutputLength: MAX_INFLATED })
      .toString()
      .split('\n');
    return new Map(lines.filter(Boolean).map((line) => [line.replace(/ .*/, ''), line.replace(/^\S* ?/, '')]));
  } catch {
    return undefined;
  }
}

/** Undefined if someone edited the line away. */
export function readState(body: string): AuditState | undefined {
  const [, count, digest, packed = ''] = STATE.exec(body) ?? [];
  return digest ? { count: Number(count), digest, labels: unpack(packed) } : undefined;
}

export function changesSince({ count, digest, labels }: AuditState, items: OpenItems): AuditChanges {
  if (digest === digestOf(items)) return { added: [], resolved: [] };
  if (!labels) return { added: [], resolved: [], totals: { before: count, now: items.size } };
  return {
    added: [...items].flatMap(([id, item]) => (labels.has(id) ? [] : item)),
    resolved: [...labels].flatMap(([id, label]) => (items.has(id) ? [] : { label })),
  };
}
