// Puts together what the hint on unjudged changes needs to know of a change.

import { lazy } from '../../base/collections.ts';
import type { Place } from '../../base/origin.ts';
import type { Settings } from '../../config/settings.ts';
import { unjudgedChanges } from '../../findings/hints/unjudged-change.ts';
import type { PendingFinding } from '../../findings/pending.ts';
import type { Commit } from '../../host/commit.ts';
import type { Finding, Unchecked } from '../../report/report.ts';
import { recordingFiles } from '../../sources/running/index.ts';
import { isUnder } from '../../tree/paths.ts';
import { peekText } from '../../tree/tree.ts';
import type { ClusterScan } from '../admit/admit.ts';
import { ledgerFiles } from '../report/ledger.ts';

const CUSTOM_RESOURCE = /^apiVersion: *["']?[\w-]+\.[\w.-]+\/v/m;
const UNREAD =
  'no chart, kustomization or release reads this file. Name values under charts in .podgate.yaml; scan what another tool makes of it with --generator';

export function unjudgedChangeFindings(
  base: Commit,
  head: readonly ClusterScan[],
  { paths, isExcluded }: Pick<Settings, 'paths' | 'isExcluded'>,
  isChanged: (place: Place) => boolean,
  findings: Iterable<Finding>,
  entries: readonly Unchecked[],
): PendingFinding[] {
  const [first] = head;
  if (!first) return [];
  const states = lazy(() => new Map(ledgerFiles(head, paths).map(({ file, code }) => [file, code])));
  const whyUnread = (file: string): string | undefined => {
    const code = states().get(file);
    if (code === 'other-cluster' || code === 'test-assertion') return undefined;
    if (code === 'unused-patch' || code === 'unused-component')
      return 'no kustomization uses this file. List it in one, or exclude it';
    if (CUSTOM_RESOURCE.test(peekText(first.tree, file)))
      return 'podgate does not know which pods this kind makes. Declare its pod template under workloads in .podgate.yaml';
    return UNREAD;
  };
  const recordings = recordingFiles(first.discovery.revision.config.settings);
  const files = [...base.changed]
    .filter((file) => paths.some((path) => isUnder(file, path)) && !isExcluded(file) && !recordings.has(file))
    .map((file) => ({ file, before: peekText(base.tree, file), after: peekText(first.tree, file) }));
  const unchecked = new Set(entries.flatMap(({ status, unit }) => (status === 'new' ? unit : [])));
  const reported = [...findings].flatMap((finding) => [finding, ...finding.related]);
  return unjudgedChanges({ files, isChanged, clusters: head, reported, unchecked, whyUnread });
}
