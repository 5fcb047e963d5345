// Follows Agones at b19d5fe78: pkg/apis/agones/v1/gameserver.go and pkg/gameservers/controller.go.

import { operatorNamed } from '../addons/addon.ts';
import { unedited } from '../fields/field.ts';
import { orElse } from '../fields/merge.ts';
import { NO_ESCALATION, NON_ROOT } from './contexts.ts';
import type { Model, PodDraft, Resource } from './model.ts';

const addon = operatorNamed('agones', 'Agones', 'agones-system/agones-controller', /[/"' ]agones-controller[:@]/);

/** The start of the range from which Agones picks a host port by default. */
const FIRST_PORT = 7000;
const SIDECAR = { name: 'agones-gameserver-sidecar', securityContext: { ...NO_ESCALATION, ...NON_ROOT } };

function pods({ kind, name, spec }: Resource): PodDraft[] {
  const server = kind === 'GameServer' ? spec : spec.at('template', 'spec');
  const template = server.at('template');
  const podSpec = template.at('spec');
  const written = podSpec.at('containers').items;
  const main = server.at('container').text ?? written[0]?.at('name').text;
  const containers = written.map((container) => {
    const own = server
      .at('ports')
      .items.filter((port) => (port.at('container').text ?? main) === container.at('name').text);
    const exposed = own
      .filter((port) => port.at('portPolicy').text !== 'None')
      .map((port) => {
        const hostPort = port.at('hostPort').isSet ? port.at('hostPort') : port.as(FIRST_PORT);
        // Taking the host port away means another policy, which no edit of the pod's field expresses.
        return { containerPort: orElse(port.at('containerPort'), FIRST_PORT), hostPort: unedited(hostPort) };
      });
    return container.with({ ports: [...container.at('ports').items, ...exposed] });
  });
  const pod = template.with({
    spec: podSpec.with({
      serviceAccountName: orElse(podSpec.at('serviceAccountName'), 'agones-sdk'),
      containers: [SIDECAR, ...containers],
    }),
  });
  return [{ pod, through: 'Pod', name, anchor: template }];
}

export const agonesModel: Model = { addon, group: 'agones.dev', kinds: ['GameServer', 'Fleet', 'GameServerSet'], pods };
