// Writes the explanation of a pasted message.

import { groupBy, unique } from '../../base/collections.ts';
import type { Place } from '../../base/origin.ts';
import { counted, listed } from '../../base/words.ts';
import type { Report } from '../report.ts';
import { diagnostics, type LineReader } from '../text/diagnostics.ts';
import { plain, type Style } from '../text/style.ts';
import { uncheckedLines } from '../text.ts';
import { wrapped } from './wrap.ts';

export interface CauseLine {
  rule: string;
  text: string;
  remedy: string;
  values: string[];
  containers: string[];
  /** What the policy allows instead. */
  allowed: string[];
  /** The SCCs that raise it, where the text names them. */
  policies: string[];
}

/** What the repository holds of a message's workload. */
export interface Whereabouts {
  workloads: (Place & { id: string })[];
  /** What the match rests on, when it is not the name. */
  basis?: string;
  /** Holds the findings of those workloads alone. */
  report?: Report;
  notes: string[];
}

export interface MessageAccount {
  engine: string;
  outcome: string;
  pod?: string;
  namespace?: string;
  label: string;
  isRefusal: boolean;
  headline: string;
  meaning: string;
  /** Of the policy that comes closest to admitting the pod. */
  causes: CauseLine[];
  /** For each other policy, what it objects to besides. */
  otherPolicies: CauseLine[][];
  notes: string[];
  whereabouts: Whereabouts;
}

export interface PasteAccount {
  readLine: LineReader;
  messages: MessageAccount[];
  omitted: number;
  /** What the text is, when it holds no message. */
  lookalikes: string[];
}

const EXPECTED =
  'Such a message says "violates PodSecurity", "unable to admit pod" or "unable to validate against any". A controller\'s pod is refused in its events: kubectl get events --field-selector reason=FailedCreate';

/** The findings as a scan shows them, without its verdict on the whole repository. */
function findingLines(report: Report, readLine: LineReader, style: Style): string[] {
  return [...diagnostics(report, readLine, style), ...uncheckedLines(report, style)];
}

function noteLines(notes: string[], style: Style): string[] {
  return notes.length > 0
    ? [...notes.flatMap((note) => wrapped(`note: ${note}`, '', '      ')).map(style.dim), '']
    : [];
}

function otherPolicyLines(policies: CauseLine[][]): string[] {
  if (policies.length === 0) return [];
  const rows = policies.flatMap((causes) => wrapped(`- ${causes.map(({ text }) => text).join('; ')}`, '  ', '    '));
  return [
    `That is the closest policy. ${policies.length > 1 ? 'Each of the others' : 'Another one'} objects to something else:`,
    ...rows,
    '',
  ];
}

function messageLines(account: MessageAccount, readLine: LineReader, style: Style): string[] {
  const { label, isRefusal, headline, meaning, causes, otherPolicies, notes, whereabouts } = account;
  const { workloads, basis = '', report } = whereabouts;
  const found = [...groupBy(workloads, ({ id }) => id)].map(
    ([id, places]) => `${id} (${listed(unique(places.map(({ file, line }) => `${file}:${line}`)))})`,
  );
  return [
    `${style.bold((isRefusal ? style.red : style.yellow)(`${label}:`))} ${plain(headline)}`,
    ...wrapped(meaning),
    '',
    ...causes.flatMap(({ rule, text, remedy }) => [
      `  ${style.bold(rule)}: ${plain(text)}`,
      ...wrapped(remedy, '    '),
    ]),
    ...(causes.length > 0 ? [''] : []),
    ...otherPolicyLines(otherPolicies),
    ...noteLines(notes, style),
    ...(report
      ? [
          ...found.map((one) => `${style.bold('In this repository:')} ${plain(one)}`),
          ...wrapped(basis),
          '',
          ...findingLines(report, readLine, style),
          ...noteLines(whereabouts.notes, style),
        ]
      : [...whereabouts.notes.flatMap((note) => wrapped(note)), '']),
  ];
}

export function pasteLines({ readLine, messages, omitted, lookalikes }: PasteAccount, style: Style): string[] {
  if (messages.length === 0) {
    const meanings = lookalikes.length > 0 ? lookalikes : [EXPECTED];
    return [
      style.bold('This is no message from PSA, PSP or SCC admission.'),
      ...meanings.flatMap((one) => wrapped(one)),
      '',
    ];
  }
  const rest = omitted > 0 ? [`and ${counted(omitted, 'more message')}; paste fewer lines to see them.`, ''] : [];
  return [...messages.flatMap((message) => messageLines(message, readLine, style)), ...rest];
}
