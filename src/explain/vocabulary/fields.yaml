# `parent.name` is tried first, then `openFields`, then `name` alone.
fields:
  # Any object
  apiVersion: The API group and version of the object's kind.
  kind: What kind of object it is.
  items: The list of objects. It is there when kubectl returns a list, and not for one named object.
  metadata: The object's name, labels and other bookkeeping.
  name: Its name.
  namespace: The namespace that it is in.
  uid: An identifier that a later object of the same name does not share.
  labels: Keys and values that selectors match.
  annotations: Notes that nothing selects on.
  creationTimestamp: When it was created.
  deletionTimestamp: When its deletion is due. It is set while the object is terminating.
  generation: Counts the changes to its `spec`.
  ownerReferences: The objects that own it, such as a pod's ReplicaSet.
  finalizers: Work that must be done before it can go.
  spec: What was asked for.
  status: What the cluster reports.
  conditions: Statements about the object, each with a `type` and a `status`.
  conditions.status: Whether the statement holds.
  acceptedNames: The names under which the API server has agreed to serve a definition.
  type: Which variety it is.
  reason: Why, as one word that programs can match.
  message: Why, in a sentence.
  data: The keys and values that it holds.
  stringData: A Secret's values, in plain text.
  $patch: Tells a strategic patch how to treat this entry.
  $retainKeys: Tells a strategic patch to drop every field here but these.

  # Workloads
  replicas: How many pods.
  readyReplicas: How many of its pods are Ready.
  availableReplicas: How many of its pods have been Ready for long enough to count.
  updatedReplicas: How many of its pods run the current template.
  unavailableReplicas: How many pods it lacks.
  template: The pattern for its pods. Changing it in a Deployment starts a rollout.
  template.spec: The spec that each pod gets.
  template.metadata: The labels and annotations that each pod gets.
  selector: The labels by which it picks its pods.
  selector.matchLabels: &match-labels Labels that must all match.
  selector.matchExpressions: &match-expressions Tests on labels, which must all pass.
  matchLabels: *match-labels
  matchExpressions: *match-expressions
  strategy: How old pods give way to new ones.
  rollingUpdate: The bounds on a gradual replacement.
  maxSurge: How many pods there may be above `replicas` during a rollout. A percentage rounds up.
  maxUnavailable: How many pods may be missing. In a rollout, a percentage rounds down.
  minReadySeconds: How long a pod must be Ready before it counts as available.
  progressDeadlineSeconds: How long a rollout may stall before it is reported as failed.
  revisionHistoryLimit: How many old ReplicaSets to keep for `rollout undo`.
  paused: Whether changes to the template are held back.
  jobTemplate: The pattern for the Jobs that it starts.
  schedule: When to run, in cron's notation.
  concurrencyPolicy: What happens when a run is due while the last one is still going.
  successfulJobsHistoryLimit: How many Jobs that succeeded are kept. The default is 3.
  failedJobsHistoryLimit: How many Jobs that failed are kept. The default is 1.
  backoffLimit: How many retries a Job gets before it fails. The default is 6.
  activeDeadlineSeconds: How long it may run before it is stopped as failed.
  behavior: How fast the autoscaler may change the number of pods.
  policies: Limits on how many pods may be added or removed within a period.
  policies.periodSeconds: The period over which the limit counts.
  policies.type: "`Pods` for a number of pods, or `Percent` for a share of those that there are."
  policies.value: How many pods, or how many percent.
  selectPolicy: "Which policy counts: `Max` allows the largest change, `Min` the smallest, and `Disabled` none."
  scaleUp: The rules for adding pods.
  scaleDown: The rules for removing pods.
  stabilizationWindowSeconds: How long a new count must have been called for. For scaling down, the default is 300.
  unhealthyPodEvictionPolicy: Whether a pod that is not Ready may be evicted whatever the budget says.
  volumeClaimTemplates: The claims that each of the StatefulSet's pods gets for itself.
  minAvailable: How many pods must stay up during evictions.

  # Pods
  containers: The pod's main containers.
  containers.name: Which container. A strategic patch finds it by this name.
  initContainers: Containers that start first, one by one. One with a `restartPolicy` of `Always` stays, as a sidecar.
  initContainers.name: Which init container. A strategic patch finds it by this name.
  restartPolicy: When a container is started again.
  terminationGracePeriodSeconds: How long a container gets between SIGTERM and SIGKILL.
  serviceAccountName: The identity that the pod runs with.
  automountServiceAccountToken: Whether pods get the account's API token as a file. A pod's setting beats the account's.
  dnsPolicy: Which DNS servers the pod asks.
  dnsConfig: Servers, search domains and options for the pod's `/etc/resolv.conf`, added to those of `dnsPolicy`.
  hostAliases: Lines for the pod's `/etc/hosts`.
  securityContext: The user and the privileges that it runs with.
  runAsUser: The number of the user that its processes run as.
  runAsGroup: The number of the group that its processes run as.
  runAsNonRoot: When true, the kubelet refuses to start a container that would run as root.
  allowPrivilegeEscalation: Whether a process may gain more rights than its parent, as a set-user-ID program does.
  capabilities: The separate rights of root that the container gains or loses.
  drop: The capabilities to take away.
  readOnlyRootFilesystem: When true, the container can write only to its volumes.
  seccompProfile: Which system calls it may make.
  hostIPC: When true, the pod shares the node's shared memory and semaphores.
  overhead: What the runtime itself costs. It is added to the pod's requests.
  volumes: Storage that the pod's containers can mount.
  emptyDir: A scratch folder that lasts as long as the pod.
  sizeLimit: The most that the folder may hold.
  medium: What backs the folder. With `Memory`, its files count against the memory limit.
  configMap: A ConfigMap, as files.
  secret: A Secret, as files.
  secretName: The Secret's name.
  secret.items: &items The keys to turn into files. Any others are left out.
  configMap.items: *items
  items.key: &key Which key.
  configMapKeyRef.key: *key
  secretKeyRef.key: *key
  items.path: The file's path within the volume.
  persistentVolumeClaim: The storage that a claim is bound to. It outlives the pod.
  claimName: The claim's name, in the pod's namespace.
  phase: Where it is in its life. A pod that crashes again and again is still `Running`.
  qosClass: Guaranteed, Burstable or BestEffort. It follows from the pod's requests and limits.
  podIP: The pod's address.
  startTime: When the kubelet took the pod on.
  nominatedNodeName: The node on which other pods are being removed to make room for this one.

  # Containers
  image: The image that it runs.
  imagePullPolicy: When the image is pulled.
  command: The program to run, and its first arguments.
  args: The program's arguments.
  env: Its environment variables.
  envFrom: ConfigMaps and Secrets whose keys all become environment variables.
  value: Its value.
  valueFrom: Takes the value from somewhere else.
  configMapKeyRef: One key of a ConfigMap.
  secretKeyRef: One key of a Secret.
  fieldRef: A field of the pod itself, such as its name or its node.
  fieldPath: Which field.
  configMapRef: A whole ConfigMap.
  secretRef: A whole Secret.
  optional: Whether the pod may start without it.
  ports: The ports that it serves on.
  containerPort: The port that the program listens on.
  targetPort: The pods' port, to which a Service passes connections.
  volumeMounts: Where the pod's volumes appear in the container.
  mountPath: The folder in the container.
  subPath: Mounts only this file or folder of the volume. It then gets no updates from a ConfigMap or a Secret.
  readOnly: Whether writing is refused.
  resources: Its requests and limits.
  requests: What the scheduler reserves. Requests also set the CPU weight and the rank for eviction.
  limits: The most that may be used. At the limit, CPU is throttled and memory is killed.
  cpu: CPU time, in cores. `1000m` is one core.
  memory: Memory, in bytes.
  storage: Disk space, in bytes.
  ephemeral-storage: The node's own disk, for logs and scratch files.
  resizePolicy: Whether a resize restarts the container, for each resource.
  resourceName: Which resource the policy is for.
  containerStatuses: What the kubelet reports about each main container.
  initContainerStatuses: What the kubelet reports about each init container.
  containerStatuses.resources: The requests and limits in force now, which a resize changes after `spec`.
  allocatedResources: The requests that the node has granted.
  state: What the container is doing now.
  lastState: How the container's previous run ended.
  running: Present while it runs.
  waiting: Present while it waits to start.
  terminated: Present for a run that has ended.
  terminated.reason: Why it ended. `OOMKilled` means that the kernel killed it for memory.
  exitCode: The code that it ended with. 137 is 128 + 9, for SIGKILL.
  startedAt: When the run began.
  finishedAt: When the run ended.
  restartCount: How often it has been restarted within this pod.
  ready: Whether it is fit for traffic.
  started: Whether it has passed its startup probe.

  # Probes
  livenessProbe: A test whose failure makes the kubelet restart the container.
  readinessProbe: A test whose failure takes the pod out of its Services. Nothing restarts.
  startupProbe: A test that holds the other two probes off until it has passed once.
  httpGet: Tests with an HTTP request. A status from 200 to 399 passes.
  tcpSocket: Tests only that the port takes a connection.
  grpc: Tests with gRPC's health check.
  exec: Tests with a command in the container. Exit code 0 passes.
  httpGet.path: The path to ask for.
  port: The port, by number or by name.
  initialDelaySeconds: How long to wait before the first test.
  periodSeconds: How often to test. The default is 10.
  timeoutSeconds: How long one test may take. The default is 1.
  failureThreshold: How many failures in a row it takes. The default is 3.
  successThreshold: How many passes in a row it takes. The default is 1.

  # Scheduling
  nodeName: The pod's node. Setting it yourself bypasses the scheduler.
  nodeSelector: Labels that the node must have.
  affinity: Rules on where the pod may go.
  nodeAffinity: Rules on the node's labels.
  podAffinity: Rules on which pods to be near.
  podAntiAffinity: Rules on which pods to keep away from.
  requiredDuringSchedulingIgnoredDuringExecution: A hard rule. The pod stays Pending until it is met, and is not moved later.
  preferredDuringSchedulingIgnoredDuringExecution: A wish. The pod is scheduled even where it is not met.
  nodeSelectorTerms: Alternatives, of which the node must match one.
  matchFields: Tests on the node's fields.
  preference: The nodes that are wished for.
  weight: How much the wish counts, from 1 to 100.
  labelSelector: Which pods the rule is about.
  topologyKey: The node label whose value says what counts as the same place.
  topologySpreadConstraints: Rules that spread pods evenly.
  maxSkew: By how many matching pods one place may exceed the emptiest.
  whenUnsatisfiable: What the scheduler does when no node keeps the spread.
  matchLabelKeys: Counts only the pods that share the new pod's values of these labels, such as those of one revision.
  key: The key to match.
  operator: How to compare.
  values: The values to compare with.
  tolerations: The taints that the pod puts up with. They allow a node, and do not attract the pod to it.
  tolerationSeconds: How long the pod may stay after a `NoExecute` taint appears.
  effect: What the taint does to pods that do not tolerate it.
  priority: The number that the pod's PriorityClass stood for when the pod was created.
  priorityClassName: The PriorityClass that sets the pod's priority.
  preemptionPolicy: Whether pods of lower priority may be removed to make room.

  # Nodes, quotas, events and endpoints
  capacity: All that the machine has.
  allocatable: What pods may request in all, after the system's share is set aside.
  taints: Marks that repel pods which do not tolerate them.
  unschedulable: Whether the node is cordoned.
  nodeInfo: The node's kernel, runtime and versions.
  kubeletVersion: The version of the node's kubelet.
  pods: A number of pods.
  hard: The totals that the namespace may not pass.
  used: What counts against the quota now.
  requests.cpu: The CPU that is requested.
  requests.memory: The memory that is requested.
  limits.cpu: The limit on CPU.
  limits.memory: The limit on memory.
  spec.limits: The LimitRange's rules.
  default: The limit for a container that names none.
  defaultRequest: The request for a container that names neither a request nor a limit.
  min: The least that may be requested.
  max: The highest limit that is allowed.
  maxLimitRequestRatio: How many times its request a limit may be.
  involvedObject: The object that the event is about.
  lastTimestamp: When the event last happened.
  count: How often the event has happened.
  endpoints: The pods behind the Service.
  addresses: Its addresses.
  targetRef: The pod that has this address.
  clusterIP: The Service's address within the cluster.
  externalTrafficPolicy: With `Local`, a node passes outside connections only to its own pods, which keeps the client's address.
  loadBalancerClass: Which implementation is to give the Service an outside address.
  loadBalancerSourceRanges: The client addresses that the load balancer admits.
  nodePort: The port that is open on every node.
  protocol: TCP, UDP or SCTP. The default is TCP.
  publishNotReadyAddresses: Whether pods that are not Ready get traffic and DNS records too.

  # Network policies and routes
  podSelector: Which pods, by their labels. An empty one takes them all.
  namespaceSelector: Which namespaces, by their labels. Beside a `podSelector` in one entry, both must match.
  policyTypes: The directions in which the selected pods are cut off from all that no rule allows.
  spec.ingress: The connections that the selected pods may take. Any one rule is enough.
  spec.egress: The connections that the selected pods may make. Any one rule is enough.
  ingress.from: The sources that the rule allows. With none, it allows all.
  egress.to: The destinations that the rule allows. With none, it allows all.
  ingress.ports: &policy-ports The receiver's ports that the rule allows. With none, it allows all.
  egress.ports: *policy-ports
  endPort: The last port of a range that starts at `port`.
  ipBlock: A range of addresses, meant for those outside the cluster.
  cidr: The range, as an address and the number of leading bits that must match.
  except: Smaller ranges that are left out of it.
  tls: The certificates with which it answers HTTPS.
  listeners: The ports, protocols and host names on which the Gateway takes requests.
  parentRefs: The Gateways that the route attaches to.
  backendRefs: The Services that get the rule's requests, in proportion to their weights.
  backendRefs.weight: Its part of the requests, relative to the other weights. The default is 1.
  spec.rules: Which requests go where.

  # Storage
  storageClassName: The StorageClass. A claim binds only to a volume of the same class.
  accessModes: The ways in which it can be mounted, such as by one node or by many.
  volumeName: The volume that the claim is bound to, or asks for.
  claimRef: The claim that the volume is bound to or kept for. It stays when that claim is deleted.
  persistentVolumeReclaimPolicy: What becomes of the volume when its claim is deleted.
  allowVolumeExpansion: Whether claims of this class may be enlarged.

  # Access
  rules: What the role allows. Each rule gives all its verbs on all its resources.
  apiGroups: The API groups of the resources. The empty name is the core group, which has pods and Services.
  rules.resources: The kinds of object, as plurals. A subresource follows a slash.
  resourceNames: Narrows the rule to the objects with these names.
  verbs: The actions that are allowed.
  subjects: The users, groups and ServiceAccounts that get the role.
  roleRef: The role that is granted. It cannot be changed.
  status.certificate: The certificate that was issued, in base64.

openFields:
  labels: &label The label `{}`.
  matchLabels: *label
  selector: *label
  nodeSelector: The node label `{}`.
  annotations: The annotation `{}`.
  data: &entry The entry `{}`.
  stringData: *entry
  hard: The cap on `{}`.
  used: How much of `{}` is taken.

values:
  effect:
    NoSchedule: No new pod comes here unless it tolerates the taint. Running pods stay.
    PreferNoSchedule: The scheduler avoids the node if it can.
    NoExecute: Pods that do not tolerate the taint are kept off, and evicted if they are here.
  operator:
    Equal: The key and the value must both match.
    Exists: Any value will do. A toleration with no key matches every taint.
    DoesNotExist: The label must be absent.
    In: The label must have one of the values.
    NotIn: The label must have none of the values.
  restartPolicy:
    Always: Whenever it ends. On an init container, this makes it a sidecar.
    NotRequired: A resize leaves the container running.
    RestartContainer: A resize restarts the container.
  type:
    Recreate: Stops every old pod before it starts a new one.
    RollingUpdate: Replaces pods a few at a time.
    Ready: &ready It is fit for work.
    ready: *ready
    Available: &available Enough of its pods are available.
    Established: The API server serves the kind that this definition adds.
    available: *available
    Complete: &complete The Job has succeeded.
    complete: *complete
    Failed: The Job has given up.
    Progressing: The rollout is moving, or has finished.
    PodScheduled: The pod has a node.
    Initialized: The pod's init containers have done their part.
    ContainersReady: All the pod's containers are ready.
    MemoryPressure: The node is short of memory.
  concurrencyPolicy:
    Allow: Both run.
    Forbid: The new run does not start while the old one goes on.
    Replace: The old run is stopped for the new one.
  dnsPolicy:
    ClusterFirst: The cluster's DNS, which knows Services. This is the default.
    Default: The node's servers, which do not know Services. Despite the name, it is not the default.
    None: Only what `dnsConfig` gives.
  whenUnsatisfiable:
    DoNotSchedule: The pod stays Pending.
    ScheduleAnyway: The pod is scheduled, with a preference for the nodes that even out the spread.
  persistentVolumeReclaimPolicy:
    Retain: The volume and its data stay, as `Released`.
    Delete: The volume and its data are removed.
  $patch:
    delete: Removes this entry.
    replace: Replaces the whole entry, without merging.
  op:
    add: Sets a field, or inserts into a list.
    remove: Takes away what is at the path, which must exist.
    replace: Changes what is at the path, which must exist.
    move: Moves a value to the path.
    copy: Copies a value to the path.
    test: Fails the whole patch unless the path holds this value.
  verbs:
    get: Read one object.
    list: Read all objects of a kind.
    watch: Follow changes.
    create: Make objects.
    update: Replace objects.
    patch: Change parts of objects.
    delete: Remove objects.
    "*": Every action.
  # These three are not fields: what follows the slash in `pods/log`, and the values of a switch and of `wait --for`.
  subresource: *subresources
  switch:
    "true": Turns it on.
    "false": Turns it off.
  awaited:
    condition: An entry of `status.conditions`, which must be true unless a value follows.
    jsonpath: The value at a path.
    create: The object's creation.
    delete: The object's removal.

patchKeys:
  op: What this operation does.
  path: Where it acts, as names and list positions joined by slashes.
  from: Where the value comes from.
  value: What to put there.
