// Follows VolSync 0.16: internal/controller/mover/*/mover.go and internal/controller/utils/{namespace,sahandler}.go.

import { escapeRegExp } from '../../base/words.ts';
import type { Addon } from '../addons/addon.ts';
import { ABSENT, built, fieldIn } from '../fields/field.ts';
import { orElse } from '../fields/merge.ts';
import { CONFINED, READ_ONLY, UNPRIVILEGED } from './contexts.ts';
import type { Model, PodDraft, Resource } from './model.ts';

const addon: Addon = { name: 'volsync', title: 'VolSync', version: '0.16', image: /[/"' ]volsync[:@]/ };

const PRIVILEGED_MOVERS = 'volsync.backube/privileged-movers';
const OWNING = ['DAC_OVERRIDE', 'CHOWN', 'FOWNER'];

/** By their key in the spec, with what a privileged one adds. */
const MOVERS: Record<string, { container: string; add: string[] }> = {
  restic: { container: 'restic', add: OWNING },
  rclone: { container: 'rclone', add: OWNING },
  rsyncTLS: { container: 'rsync-tls', add: [...OWNING, 'SETGID'] },
  syncthing: { container: 'syncthing', add: OWNING },
  rsync: {
    container: 'rsync',
    add: ['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'SETGID', 'SETUID', 'SYS_CHROOT'],
  },
};

function pods({ kind, name, namespace, spec, around, unpredictable }: Resource): PodDraft[] {
  const [key, mover] = Object.entries(MOVERS).find(([one]) => spec.at(one).isSet) ?? [];
  if (!key || !mover) {
    unpredictable();
    return [];
  }
  const own = spec.at(key);
  const home = around.namespace(namespace);
  const annotation = (home ? fieldIn(home) : ABSENT).at('metadata', 'annotations', PRIVILEGED_MOVERS);
  const isPlainRsync = key === 'rsync';
  const isPrivileged = isPlainRsync || annotation.text?.toLowerCase() === 'true';
  const decidedAt = isPlainRsync || !isPrivileged ? undefined : annotation.route([]).address;
  const root = {
    runAsUser: 0,
    capabilities: { add: mover.add, drop: ['ALL'] },
    ...(key === 'syncthing' && { runAsNonRoot: false }),
  };
  const context = built({ ...CONFINED, ...UNPRIVILEGED, ...READ_ONLY, ...(isPrivileged && root) }).noting(() => ({
    decidedAt,
  }));
  const side = kind === 'ReplicationSource' ? 'src' : 'dst';
  const volumes = own
    .at('moverVolumes')
    .items.map((one, index) => one.at('volumeSource').with({ name: one.at('mountPath').text ?? `${index}` }));
  const pod = {
    metadata: { labels: own.at('moverPodLabels') },
    spec: {
      serviceAccountName: orElse(own.at('moverServiceAccount'), `volsync-${side}-${name}`),
      securityContext: isPlainRsync ? undefined : own.at('moverSecurityContext'),
      containers: [{ name: mover.container, securityContext: context }],
      volumes,
    },
  };
  // On OpenShift the operator grants its own account an SCC that it ships.
  const isGranted = isPrivileged && around.openshift !== undefined && !own.at('moverServiceAccount').isSet;
  return [
    {
      pod,
      through: key === 'syncthing' ? 'Deployment' : 'Job',
      name: [
        `volsync-${side}-${name}`,
        `volsync-${mover.container}-${side}-${name}`,
        ...(key === 'syncthing' ? [`volsync-${name}`] : []),
      ],
      anchor: own,
      unseen: isGranted ? 'policy' : undefined,
    },
  ];
}

export const volSyncModel: Model = {
  addon,
  keys: { annotations: new RegExp(`^${escapeRegExp(PRIVILEGED_MOVERS)}$`) },
  group: 'volsync.backube',
  kinds: ['ReplicationSource', 'ReplicationDestination'],
  pods,
};
