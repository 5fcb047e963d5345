// Pastes in the shapes that people post in bug reports, with names and ids of our own. Each comes with what should
// be read from it: `ENGINE OUTCOME [LEVEL] [pod=] [owner=] [ns=] [cut]`, then `RULE [VALUES] [@CONTAINERS]` for each cause.

const unusable = (...names) =>
  names.map((name) => `provider "${name}": Forbidden: not usable by user or serviceaccount`);
const SCC = 'is forbidden: unable to validate against any security context constraint:';
const hostPath = (index) =>
  `spec.volumes[${index}]: Invalid value: "hostPath": hostPath volumes are not allowed to be used`;
const unhardened = (who) =>
  `allowPrivilegeEscalation != false (${who} must set securityContext.allowPrivilegeEscalation=false), unrestricted capabilities (${who} must set securityContext.capabilities.drop=["ALL"]), runAsNonRoot != true (pod or ${who} must set securityContext.runAsNonRoot=true), seccompProfile (pod or ${who} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")`;
const fourCauses = (names) =>
  ['allowPrivilegeEscalation', 'capabilities_restricted', 'runAsNonRoot', 'seccompProfile_restricted'].map(
    (name) => `psa/${name} @${names}`,
  );
const escaped = (text) => text.replaceAll('"', '\\"');

export const REPORTS = {
  'PSA: get events in all namespaces, with a retry that is cut off': [
    `ops          32m         Warning   FailedCreate          daemonset/probe             Error creating: pods "probe-ghjw9" is forbidden: violates PodSecurity "restricted:latest": host namespaces (hostNetwork=true, hostPID=true), privileged (container "shell" must not set securityContext.privileged=true), restricted volume types (volume "host" uses restricted volume type "hostPath"), runAsUser=0 (container "shell" must not set runAsUser=0), seccompProfile (pod or container "shell" must set securityContext.seccompProfile.type to "RuntimeDefault" or
 "Localhost")
ops          32m         Warning   FailedCreate          daemonset/probe             Error creating: pods "probe-rf2l8" is forbidden: violates PodSecurity "restricted:latest": host namespaces (ho`,
    'psa refused restricted:latest pod=probe-ghjw9 owner=daemonset/probe ns=ops',
    'psa/hostNamespaces hostNetwork=true,hostPID=true',
    'psa/privileged @shell',
    'psa/restrictedVolumes hostPath',
    'psa/runAsUser @shell',
    'psa/seccompProfile_restricted @shell',
  ],
  'PSA: describe, after its command': [
    `❯ k -n metrics describe ds shipper
...
Events:
  Type     Reason        Age   From                  Message
  ----     ------        ----  ----                  -------
  Warning  FailedCreate  46m   daemonset-controller  Error creating: pods "shipper-tzr4t" is forbidden: violates PodSecurity "baseline:latest": hostPath volumes (volumes "logs", "state"), privileged (container "shipper" must not set securityContext.privileged=true)
  Warning  FailedCreate  29m   daemons`,
    'psa refused baseline:latest pod=shipper-tzr4t ns=metrics',
    'psa/hostPathVolumes logs,state',
    'psa/privileged @shipper',
  ],
  'PSA: an injected sidecar': [
    'Warning  FailedCreate  2m58s              replicaset-controller  Error creating: pods "gateway-6557b767b4-kjf8d" is forbidden: violates PodSecurity "baseline:latest": non-default capabilities (container "sensor" must not include "SYS_PTRACE" in securityContext.capabilities.add), seccompProfile (container "sensor" must not set securityContext.seccompProfile.type to "Unconfined")',
    'psa refused baseline:latest pod=gateway-6557b767b4-kjf8d',
    'psa/capabilities_baseline SYS_PTRACE @sensor',
    'psa/seccompProfile_baseline Unconfined @sensor',
  ],
  'PSA: run as a webhook, in a status condition': [
    `    message: 'admission webhook "pod-security-webhook.kubernetes.io" denied the request: pods "deployer-6b8d5dc9d8-ghkg6" is forbidden: violates PodSecurity "restricted:latest": seccompProfile (pod or containers "deployer", "exec" must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")'
    reason: FailedCreate
    status`,
    'psa refused restricted:latest pod=deployer-6b8d5dc9d8-ghkg6',
    'psa/seccompProfile_restricted @deployer,exec',
  ],
  'PSA: broken inside words by the terminal': [
    `Error from server (Forbidden): error when creating "pod.yml": pods "load" is forbidden: violates PodSecurity "restricted:latest": ${unhardened('container "load"').replace('Context.allowPriv', '$&\n').replace('secc', '$&\n')}`,
    'psa refused restricted:latest pod=load',
    ...fourCauses('load'),
  ],
  "PSA: an operator's JSON log": [
    `{"level":"error","ts":1658987433.865071,"msg":"Reconciler error","name":"sweep-cpvfh","namespace":"","error":"reconcile new: ${escaped(`pods "sweeper-node1-gfpw8" is forbidden: violates PodSecurity "restricted:v1.24": ${unhardened('container "sweeper"')}`)}","stacktrace":"controller.(*Controller).processNextWorkItem\\n\\t/go/pkg/controller.go:266"}`,
    'psa refused restricted:v1.24 pod=sweeper-node1-gfpw8',
    ...fourCauses('sweeper'),
  ],
  "PSA: the controller manager's structured log": [
    `"Event occurred" object="batch/worker" fieldPath="" kind="ReplicationController" apiVersion="v1" type="Warning" reason="FailedCreate" message="${escaped(`Error creating: pods "worker-cm797" is forbidden: violates PodSecurity "restricted:latest": ${unhardened('container "work"')}`)}"`,
    'psa refused restricted:latest pod=worker-cm797 owner=replicationcontroller/worker ns=batch',
    ...fourCauses('work'),
  ],
  "PSA: a CronJob's combined events": [
    `ci   0s          Warning   FailedCreate                 job/pruner-27829440                (combined from similar events): Error creating: pods "pruner-27829440-4w6rm" is forbidden: violates PodSecurity "restricted:latest": ${unhardened('container "prune"')}`,
    'psa refused restricted:latest pod=pruner-27829440-4w6rm owner=job/pruner-27829440 ns=ci',
    ...fourCauses('prune'),
  ],
  'PSA: a quoted StatefulSet event, a cause to a line': [
    `> create Pod cache-0 in StatefulSet cache failed error: pods "cache-0" is forbidden: violates PodSecurity "restricted:latest": \n${unhardened('container "chown"').replaceAll('), ', '), \n')}`,
    'psa refused restricted:latest pod=cache-0 owner=statefulset/cache',
    ...fourCauses('chown'),
  ],
  "PSA: kubectl's warning, and the object after it": [
    `W0619 10:32:31.538205    3744 warnings.go:70] would violate PodSecurity "restricted:v1.24": \n${unhardened('container "manager"')}\ndeployment.apps/billing created`,
    'psa warning restricted:v1.24 owner=deployment/billing',
    ...fourCauses('manager'),
  ],
  'PSA: a warning with log fields after it': [
    '9:33AM INF would violate PodSecurity "restricted:latest": host namespaces (hostNetwork=true), hostPort (container "certs" uses hostPorts 6443, 9402) logger=KubeAPIWarningLogger',
    'psa warning restricted:latest',
    'psa/hostNamespaces hostNetwork=true',
    'psa/hostPorts 6443,9402 @certs',
  ],
  'PSA: a warning that ends in an ellipsis': [
    `W0105 03:04:13.729506 1 warnings.go:70 would violate PodSecurity "restricted:v1.24": ${unhardened('container "index"').replace(/Profile\.type.*/, '…')}`,
    'psa warning restricted:v1.24 cut',
    ...fourCauses('index'),
  ],
  'PSA: labelling a namespace with running pods': [
    `    Warning: existing pods in namespace "infra" violate the new PodSecurity enforce level "restricted:latest"
    Warning: dns-7bb9c7b568-hsptc (and 1 other pod): unrestricted capabilities, runAsNonRoot != true, seccompProfile
    Warning: mesh-vzj42: non-default capabilities, host namespaces, hostPath volumes, unrestricted capabilities, restricted volume types
    namespace/infra labeled`,
    'psa running restricted:latest pod=dns-7bb9c7b568-hsptc ns=infra',
    'psa/capabilities_restricted',
    'psa/runAsNonRoot',
    'psa/seccompProfile_restricted',
    'psa running restricted:latest pod=mesh-vzj42 ns=infra',
    'psa/hostNamespaces',
    'psa/capabilities_restricted',
    'psa/restrictedVolumes',
  ],
  'PSA 1.22: a refusal, which names no level': [
    'Error from server (Failure): error when creating "root.yaml": host namespaces (hostPID=true), privileged (container "tool" must not set securityContext.privileged=true)',
    'psa refused baseline:latest',
    'psa/hostNamespaces hostPID=true',
    'psa/privileged @tool',
  ],
  'PSA 1.22: a warning': [
    'Warning: would violate "latest" version of "baseline" PodSecurity profile: host namespaces (hostNetwork=true, hostPID=true), privileged (container "tool" must not set securityContext.privileged=true)\npod/root created',
    'psa warning baseline:latest owner=pod/root',
    'psa/hostNamespaces hostNetwork=true,hostPID=true',
    'psa/privileged @tool',
  ],
  'PSP: in the frame of a dashboard, cut off': [
    `│ Events:
│   Type     Reason        Age                    From                  Message
Warning  FailedCreate  2m25s (x16 over 5m9s)  daemonset-controller  Error creating: pods "tap-" is forbidden: PodSecurityPolicy: unable to admit pod: [spec.securityContext.hostNetwork: Invalid value: true: Host network is not allowed to be used ${hostPath(0)} ${hostPath(1).slice(0, -15)}`,
    'psp refused pod=tap- cut',
    'psp/hostNetwork true',
    'psp/volumes hostPath',
  ],
  'PSP: two policies, with seccomp and host paths': [
    'Error creating: pods "bench-7dd584d745-" is forbidden: PodSecurityPolicy: unable to admit pod: [pod.metadata.annotations[seccomp.security.alpha.kubernetes.io/pod]: Forbidden: seccomp may not be set spec.securityContext.hostPID: Invalid value: true: Host PID is not allowed to be used spec.volumes[0].hostPath.pathPrefix: Invalid value: "/var/lib/db": is not allowed to be used spec.volumes[1].hostPath.pathPrefix: Invalid value: "/usr/bin": is not allowed to be used pod.metadata.annotations[container.seccomp.security.alpha.kubernetes.io/bench]: Forbidden: seccomp may not be set pod.metadata.annotations[container.seccomp.security.alpha.kubernetes.io/bench]: Forbidden: seccomp ma',
    'psp refused pod=bench-7dd584d745- cut',
    'psp/seccomp @bench',
    'psp/hostPID true',
    'psp/allowedHostPaths /var/lib/db,/usr/bin',
  ],
  'PSP: the same error from two policies': [
    `Warning FailedCreate 3m20s (x17 over 8m48s) replicaset-controller Error creating: pods "portal-69f48df4c-" is forbidden: PodSecurityPolicy: unable to admit pod: [${'spec.containers[0].securityContext.capabilities.add: Invalid value: "NET_BIND_SERVICE": capability may not be added '.repeat(2).trim()}]\`\``,
    'psp refused pod=portal-69f48df4c-',
    'psp/allowedCapabilities NET_BIND_SERVICE @containers[0]',
  ],
  'PSP: the old wording, with nothing usable': [
    'Error from server (Forbidden): error when creating "web.yaml": pods "web" is forbidden: unable to validate against any pod security policy: []',
    'psp refused pod=web',
    'psp/unauthorized',
  ],
  "PSP: the controller manager's log, with no policy at all": [
    `E0330 04:09:55.319033       1 daemon_controller.go:292] infra/proxy failed with : pods "proxy-" is forbidden: no providers available to validate pod request
I0330 04:09:55.320250       1 event.go:278] Event(v1.ObjectReference{Kind:"DaemonSet", Namespace:"infra", Name:"proxy", UID:"a0b4a679", APIVersion:"apps/v1", ResourceVersion:"238", FieldPath:""}): type: 'Warning' reason: 'FailedCreate' Error creating: pods "proxy-" is forbidden: no providers available to validate pod request
I0330 04:09:55.351814       1 shared_informer.go:230] Caches are synced for service account
E0330 04:09:59.980851       1 replica_set.go:535] sync "infra/dns-66bff467f8" failed with pods "dns-66bff467f8-" is forbidden: no providers available to validate pod request`,
    'psp refused pod=proxy- owner=daemonset/proxy ns=infra',
    'psp/unauthorized',
    'psp refused pod=dns-66bff467f8- ns=infra',
    'psp/unauthorized',
  ],
  'SCC: folded YAML': [
    `message: 'pods "catalog-7d676c98dd-" is forbidden: unable to validate against any
      security context constraint: [pod.metadata.annotations[seccomp.security.alpha.kubernetes.io/pod]:
      Forbidden: seccomp may not be set, pod.metadata.annotations[container.seccomp.security.alpha.kubernetes.io/catalog]:
      Forbidden: seccomp may not be set, provider restricted-v2: .spec.securityContext.fsGroup:
      Invalid value: []int64{10001}: 10001 is not an allowed group, provider restricted-v2:
      .containers[0].runAsUser: Invalid value: 10000: must be in the ranges: [1000750000,
      1000759999], provider "restricted": Forbidden: not usable by user or serviceaccount, provider
      "nonroot": Forbidden: not usable by user or serviceaccount`,
    'scc refused pod=catalog-7d676c98dd- cut',
    'scc/seccompProfiles @catalog',
    'scc/fsGroup 10001',
    'scc/runAsUser 10000 @containers[0]',
  ],
  'SCC: excerpts with prose between them': [
    `unable to validate against any security context constraint: [pod.metadata.annotations[container.seccomp.security.alpha.kubernetes.io/flags]: Forbidden: seccomp may not be set

Forbidden: not usable by user or serviceaccount, provider restricted-v2: .containers[1].runAsUser: Invalid value: 65532: must be in the ranges: [1000920000, 1000929999]

What is missing?`,
    'scc refused cut',
    'scc/seccompProfiles @flags',
    'scc/runAsUser 65532 @containers[1]',
  ],
  'SCC: a StatefulSet among the wall of providers': [
    ` 4m36s       Warning   FailedCreate          statefulset/orders-db        create Pod orders-db-0 in StatefulSet orders-db failed error: pods "orders-db-0" ${SCC} [${[...unusable('anyuid'), 'provider restricted-v2: .spec.securityContext.fsGroup: Invalid value: []int64{999}: 999 is not an allowed group', 'provider restricted-v2: .containers[0].runAsUser: Invalid value: 999: must be in the ranges: [1000680000, 1000689999]', ...unusable('restricted', 'nonroot-v2', 'nonroot', 'privileged')].join(', ')}]`,
    'scc refused pod=orders-db-0 owner=statefulset/orders-db',
    'scc/fsGroup 999',
    'scc/runAsUser 999 @containers[0]',
  ],
  'SCC: one record, and so no brackets': [
    ` message: 'pods "sleep-94cf4ff7d-" is forbidden: unable to validate against any
        security context constraint: provider restricted-v3: .containers[0].runAsUser:
        Invalid value: 1000: must be in the ranges: [1000740000, 1000749999]'`,
    'scc refused pod=sleep-94cf4ff7d-',
    'scc/runAsUser 1000 @containers[0]',
  ],
  'SCC: the heading alone': [`Error creating: pods "sensor-" ${SCC}\n\nThanks`, 'scc refused pod=sensor- cut'],
  'SCC 4.11: one fixed user and one range': [
    `Error creating: pods "edge-76c4b8fd68-" ${SCC} [${unusable('anyuid')}, spec.containers[0].securityContext.runAsUser: Invalid value: 101: must be: 1000430000, spec.containers[0].securityContext.runAsUser: Invalid value: 101: must be in the ranges: [1000430000, 1000439999], spec.containers[0].securityContext.capabilities.add: Invalid value: "NET_BIND_SERVICE": capability may not be added, provider "nonroot-v2": Forbidden: not usable by user or ser`,
    'scc refused pod=edge-76c4b8fd68- cut',
    'scc/runAsUser 101 @containers[0]',
    'scc/allowedCapabilities NET_BIND_SERVICE @containers[0]',
  ],
  'SCC 4.9: the second pass, joined by spaces': [
    `  Warning  FailedCreate  8m32s   replicaset-controller  Error creating: pods "source-69bfb4649c-v5jzg" ${SCC} [pod.metadata.annotations.container.seccomp.security.alpha.kubernetes.io/manager: Forbidden: seccomp may not be set provider restricted: .spec.securityContext.fsGroup: Invalid value: []int64{1337}: 1337 is not an allowed group ${unusable('nonroot', 'privileged').join(' ')}]
  Warning  FailedCreate  3m5s (x9 over 8m30s)  replicaset-controller  (combined from similar events): Error creating: pods "source-c`,
    'scc refused pod=source-69bfb4649c-v5jzg',
    'scc/seccompProfiles @manager',
    'scc/fsGroup 1337',
  ],
  'SCC 4.8: host namespaces repeated for the container': [
    `Error from server (Forbidden): pods "node-0-debug" ${SCC} [${unusable('anyuid')}, provider restricted: .spec.securityContext.hostNetwork: Invalid value: true: Host network is not allowed to be used, ${hostPath(0)}, spec.containers[0].securityContext.runAsUser: Invalid value: 0: must be in the ranges: [1000640000, 1000649999], spec.containers[0].securityContext.hostNetwork: Invalid value: true: Host network is not allowed to be used, ${unusable('nonroot')}...`,
    'scc refused pod=node-0-debug cut',
    'scc/allowHostNetwork true',
    'scc/volumes hostPath',
    'scc/runAsUser 0 @containers[0]',
  ],
  'SCC 4.6: SELinux errors with no heading': [
    `> spec.containers[0].securityContext.seLinuxOptions.level: Invalid value: "": must be s0:c27,c19
> spec.containers[0].securityContext.seLinuxOptions.type: Invalid value: "logger.process": must be ]`,
    'scc refused',
    'scc/seLinuxContext logger.process @containers[0]',
  ],
  'SCC 3.11: a bare fsGroup and a doubled securityContext': [
    `Error creating: pods "registry-695b67564f-" ${SCC} [fsGroup: Invalid value: []int64{200}: 200 is not an allowed group spec.containers[0].securityContext.securityContext.runAsUser: Invalid value: 200: must be in the ranges: [1000160000, 1000169999]]`,
    'scc refused pod=registry-695b67564f-',
    'scc/fsGroup 200',
    'scc/runAsUser 200 @containers[0]',
  ],
  'SCC 3.11: broken before each bracket': [
    `Warning  FailedCreate  13h (x78 over 19h)  daemonset-controller  Error creating: pods "agent-" ${SCC} \n\n[${`${hostPath(1)} ${hostPath(10)} spec.initContainers[0].securityContext.containers[1].hostPort: Invalid value: 8126: Host ports are not allowed to be used spec.initContainers[1].securityContext.containers[1].hostPort: Inval`.replaceAll('[', '\n[')}`,
    'scc refused pod=agent- cut',
    'scc/volumes hostPath',
    'scc/allowHostPorts 8126 @containers[1]',
  ],
  'SCC 3.7: a user that does not match the required range': [
    `> Error creating: pods "schedule-2508702501-" ${SCC} [provider anyuid: .spec.initContainers[0].securityContext.privileged: Invalid value: true: Privileged containers are not allowed capabilities.add: Invalid value: "NET_ADMIN": capability may not be added securityContext.runAsUser: Invalid value: 1001: UID on container mesh-init does not match required range. Found 1001, required min: 1000320000 max: 1000329999`,
    'scc refused pod=schedule-2508702501- cut',
    'scc/allowPrivilegedContainer true @initContainers[0]',
    'scc/allowedCapabilities NET_ADMIN',
    'scc/runAsUser 1001 @mesh-init',
  ],
  'SCC 3.7: an SELinux level that does not match': [
    `Error creating: pods "store-" ${SCC} [seLinuxOptions.level: Invalid value: "": seLinuxOptions.level on  does not match required level.  Found , wanted s0:c9,c4 provider restricted: .spec.securityContext.hostPID: Invalid value: true: Host PID is not allowed to be used provider restricted: .spec.containers[0].securityContext.containers[0].hostPort: Invalid value: 69`,
    'scc refused pod=store- cut',
    'scc/seLinuxContext',
    'scc/allowHostPID true',
    // The number may have been cut short.
    'scc/allowHostPorts @containers[0]',
  ],
  'PSA: inside the status of a custom resource': [
    `kubectl describe -n hub catalogsources index | tail -n 7
Status:
  Message:  couldn't ensure registry server - error creating new pod: index-: pods "index-zkdkw" is forbidden: violates PodSecurity "restricted:latest": ${unhardened('container "server"')}
  Reason:   RegistryServerError`,
    'psa refused restricted:latest pod=index-zkdkw ns=hub',
    ...fourCauses('server'),
  ],
  'PSA: shortened by hand': [
    `daemonset/watch: Error creating: pods "watch-r8vs9" is forbidden:
  violates PodSecurity "baseline:latest": hostPath volumes (socket-0..5,
  boot, modules, p`,
    'psa refused baseline:latest pod=watch-r8vs9 owner=daemonset/watch cut',
    'psa/hostPathVolumes',
  ],
  'PSA: get events in one namespace, under its header': [
    `LAST SEEN   TYPE    REASON        OBJECT                          MESSAGE
4m35s       Warning FailedCreate  replicaset/operator-6855dff84f Error creating: pods "operator-6855dff84f-wmqrn" is forbidden: violates PodSecurity "restricted:latest": seccompProfile (pod or container "manager" must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")`,
    'psa refused restricted:latest pod=operator-6855dff84f-wmqrn owner=replicaset/operator-6855dff84f',
    'psa/seccompProfile_restricted @manager',
  ],
  'PSA: a task run, cut inside a detail': [
    `message: 'failed to create task run pod "import": pods "import-pod" is forbidden: violates PodSecurity "restricted:latest": ${unhardened('containers "prepare", "step"').replace(/drop=.*/, '')}`,
    'psa refused restricted:latest pod=import-pod cut',
    ...fourCauses('prepare,step').slice(0, 2),
  ],
  'PSP: a line break after each colon': [
    `  Warning  FailedCreate  6m3s (x9 over 55m)  statefulset-controller  create Pod sync-3 in StatefulSet sync failed error: pods "sync-3" is forbidden: \nPodSecurityPolicy: \nunable to admit pod: [pod.metadata.annotations[container.seccomp.security.alpha.kubernetes.io/sync]: \nForbidden: seccomp may not be set spec.volumes[0]: Invalid value: "emptyDir": emptyDir volumes are not allowed to be used pod.metadata.annota`,
    'psp refused pod=sync-3 owner=statefulset/sync cut',
    'psp/seccomp @sync',
    'psp/volumes emptyDir',
  ],
  'PSP: a group out of range': [
    'Error creating: pods "console-5d5bcfd7d7-" is forbidden: unable to validate against any pod security policy: [spec.securityContext.fsGroup: Invalid value: []int64{100100}: group 100100 must be in the ranges: [{1 65535}]]',
    'psp refused pod=console-5d5bcfd7d7-',
    'psp/fsGroup 100100',
  ],
  'PSP 1.13: root, in a pod whose name has a dot': [
    'Error creating: pods "space358.editor-75d6b95f6-" is forbidden: unable to validate against any pod security policy: [fsGroup: Invalid value: []int64{0}: group 0 must be in the ranges: [{1 65535}] spec.containers[0].securityContext.securityContext.runAsUser: Invalid value: 0: running with the root UID is forbidden]',
    'psp refused pod=space358.editor-75d6b95f6-',
    'psp/fsGroup 0',
    'psp/runAsUser 0 @containers[0]',
  ],
  'PSP: runAsNonRoot set to false': [
    'd8i9f01iik9rd94h   9s          Warning   FailedCreate        replicaset/web-795598d84d      Error creating: pods "web-795598d84d-" is forbidden: PodSecurityPolicy: unable to admit pod: [spec.containers[0].securityContext.runAsNonRoot: Invalid value: false: must be true]',
    'psp refused pod=web-795598d84d- owner=replicaset/web-795598d84d ns=d8i9f01iik9rd94h',
    'psp/runAsUser false @containers[0]',
  ],
  'SCC 3.0: a value in single quotes': [
    `Error from server: error when creating "root.json": Pod "root" ${SCC} [provider restricted: .spec.containers[0].securityContext.securityContext.runAsUser: invalid value '0': running with the root UID is forbidden by the security context constraints web]`,
    'scc refused pod=root',
    'scc/runAsUser 0 @containers[0]',
  ],
  'SCC 4.7: a task run, with advice after the list': [
    `"failed to create task run pod "build-zb5l5": pods "build-zb5l5-pod-v9cq5" ${SCC} [${'spec.containers[1].securityContext.privileged: Invalid value: true: Privileged containers are not allowed '.repeat(4).trim()}]. Maybe missing or invalid Task ci/build".`,
    'scc refused pod=build-zb5l5-pod-v9cq5',
    'scc/allowPrivilegedContainer true @containers[1]',
  ],
  'SCC 4.10: folded, and cut after a provider': [
    `\`pods "runner-5bd45d454d-tdg29" ${SCC}
        [pod.metadata.annotations.container.seccomp.security.alpha.kubernetes.io/runner:
        Forbidden: seccomp may not be set ${unusable('builds')}
        spec.containers[0].securityContext.runAsUser: Invalid value: 65532: must
        be in the ranges: [1000880000, 1000889999] provider
        "node-handler": Forbidden:`,
    'scc refused pod=runner-5bd45d454d-tdg29 cut',
    'scc/seccompProfiles @runner',
    'scc/runAsUser 65532 @containers[0]',
  ],
  'SCC: rewritten as a list': [
    `pods "convert-...-pod" ${SCC}
- provider builds: .containers[0].capabilities.add: Invalid value: "SETGID": capability may not be added
- provider restricted-v2: .containers[0].runAsUser: Invalid value: 1000: must be in the ranges: [1001110000, 1001119999]`,
    'scc refused pod=convert-...-pod',
    'scc/allowedCapabilities SETGID @containers[0]',
  ],
};

/** Text that is no admission message, and a word that the answer must hold. */
export const LOOKALIKES = [
  ["mkdir: cannot create directory '/var/lib/app': Permission denied", 'running'],
  [
    '{"kind":"Status","status":"Failure","message":"pods is forbidden: User \\"system:serviceaccount:id:default\\" cannot list resource \\"pods\\" in API group \\"\\"","code":403}',
    'RBAC',
  ],
  [
    'services "web" is forbidden: exceeded quota: objects, requested: services=1, used: services=5, limited: services=5',
    'ResourceQuota',
  ],
  [
    'Error from server: admission webhook "validate.kyverno.svc-fail" denied the request: host-path: HostPath volumes are forbidden',
    'validate.kyverno.svc-fail',
  ],
  [
    'admission webhook "validation.gatekeeper.sh" denied the request: [no-privileged] Privileged containers are not allowed: web',
    'Gatekeeper',
  ],
  [
    'admission webhook "validate.kyverno.svc-fail" denied the request: restricted: \'Validation rule failed. It violates PodSecurity "restricted:latest": ({Allowed:false ForbiddenReason:runAsNonRoot != true ForbiddenDetail:pod or container "web" must set securityContext.runAsNonRoot=true})\'',
    'Kyverno',
  ],
  [
    '{"status":"Failure","message":"pods \\"notebook\\" is forbidden: pod.Spec.SecurityContext.RunAsUser is forbidden","reason":"Forbidden"}',
    'SecurityContextDeny',
  ],
  [
    'error: resource mapping not found for name: "web": no matches for kind "PodSecurityPolicy" in version "policy/v1beta1"',
    'psp/removed',
  ],
  [
    'The Pod "web" is invalid: spec.containers[0].securityContext: Invalid value: core.SecurityContext{}: cannot set `allowPrivilegeEscalation` to false and `privileged` to true',
    'kube/invalid',
  ],
];
