# A kind's fields are under its name. A field is its meaning, `[TYPE, meaning]` if it has fields of its own, or
# `[meaning, {value: meaning}]`. `*` stands for keys that the user chooses, and `{}` for the key. Two types are built
# in: `quantity`, and `same` for the type that the field is in. A test compares all this with a cluster's OpenAPI.
types:
  # Any object
  object: &object
    apiVersion: The API group and version of the object's kind.
    kind: What kind of object it is.
    items: [same, "The list of objects. It is there when kubectl returns a list, and not for one named object."]
    metadata: [Metadata, "The object's name, labels and other bookkeeping."]
  unknown:
    <<: *object
    spec: &spec What was asked for.
    status: &status What the cluster reports.
  custom object: {<<: *object, spec: [Custom, *spec], status: [Custom, *status]}
  Custom:
    "*": [same, "A field of this kind's own definition. `kubectl explain` prints what that says of it."]
  Metadata:
    name: &name Its name.
    generateName: The start of a name, which the API server completes.
    namespace: The namespace that it is in.
    uid: &uid An identifier that a later object of the same name does not share.
    labels: [Labels, Keys and values that selectors match.]
    annotations: [Annotations, Notes that nothing selects on.]
    creationTimestamp: When it was created.
    deletionTimestamp: When its deletion is due. It is set while the object is terminating.
    generation: Counts the changes to its `spec`.
    resourceVersion: Changes with every write. An update that carries an old one is refused.
    ownerReferences: [Reference, "The objects that own it, such as a pod's ReplicaSet."]
    finalizers: Work that must be done before it can go.
  Labels: {"*": "The label `{}`."}
  Annotations: {"*": "The annotation `{}`."}
  Entries: {"*": "The entry `{}`."}
  Named: &named {name: *name}
  Reference: &reference {name: *name, kind: What kind of object it is.}
  ObjectReference: {<<: *reference, namespace: The namespace that it is in., uid: *uid}
  Selector:
    matchLabels: [Labels, Labels that must all match.]
    matchExpressions: [Requirement, &tests "Tests on labels, which must all pass."]
  Requirement:
    key: The key to match.
    operator:
      - How to compare.
      - Exists: Any value will do.
        DoesNotExist: The key must be absent.
        In: It must have one of the values.
        NotIn: It must have none of the values.
    values: The values to compare with.
  Condition: &condition
    type: &condition-type Which statement it is.
    status: Whether the statement holds.
    reason: &reason Why, as one word that programs can match.
    message: &message Why, in a sentence.
  Conditions: &conditions
    conditions: [Condition, &statements "Statements about the object, each with a `type` and a `status`."]

  # Workloads
  Deployment: {<<: *object, spec: [DeploymentSpec, *spec], status: [DeploymentStatus, *status]}
  ReplicaSet: {<<: *object, spec: [ReplicaSetSpec, *spec], status: [ReplicaSetStatus, *status]}
  StatefulSet: {<<: *object, spec: [StatefulSetSpec, *spec], status: [ReplicaSetStatus, *status]}
  DaemonSet: {<<: *object, spec: [DaemonSetSpec, *spec], status: [DaemonSetStatus, *status]}
  Job: {<<: *object, spec: [JobSpec, *spec], status: [JobStatus, *status]}
  CronJob: {<<: *object, spec: [CronJobSpec, *spec], status: *status}
  ReplicaSetSpec: &replicated
    replicas: How many pods to keep.
    selector: &selector [Selector, The labels by which it picks its pods.]
    template: [PodTemplate, The pattern for its new pods.]
    minReadySeconds: &min-ready How long a pod must be Ready before it counts as available.
  DeploymentSpec:
    <<: *replicated
    template: [PodTemplate, The pattern for its pods. Changing it starts a rollout.]
    strategy: [Strategy, &giving-way How old pods give way to new ones.]
    progressDeadlineSeconds: How long a rollout may stall before it is reported as failed.
    revisionHistoryLimit: How many old ReplicaSets to keep for `rollout undo`.
    paused: Whether changes to the template are held back.
  Strategy:
    type:
      - Which strategy.
      - {Recreate: Stops every old pod before it starts a new one., RollingUpdate: &gradual Replaces pods a few at a time.}
    rollingUpdate: [RollingUpdate, The bounds on a gradual replacement.]
  RollingUpdate:
    maxSurge: How many pods there may be above `replicas` during a rollout. A percentage rounds up.
    maxUnavailable: How many pods may be missing during a rollout. A percentage rounds down.
  UpdateStrategy:
    type: [Which strategy., {OnDelete: A pod is replaced only when you delete it., RollingUpdate: *gradual}]
    rollingUpdate: The bounds on a gradual replacement.
  StatefulSetSpec:
    <<: *replicated
    serviceName: The headless Service that gives each pod a name in DNS.
    podManagementPolicy: Whether pods start and stop one by one, or all at once.
    updateStrategy: [UpdateStrategy, *giving-way]
    volumeClaimTemplates: [PersistentVolumeClaim, The claims that each of its pods gets for itself.]
  DaemonSetSpec:
    selector: *selector
    template: [PodTemplate, The pattern for the pod on each node.]
    minReadySeconds: *min-ready
    updateStrategy: [UpdateStrategy, *giving-way]
  ReplicaSetStatus: &replicas-status
    <<: *conditions
    replicas: How many pods it has.
    readyReplicas: How many of its pods are Ready.
    availableReplicas: How many of its pods have been Ready for long enough to count.
  DeploymentStatus:
    <<: *replicas-status
    updatedReplicas: How many of its pods run the current template.
    unavailableReplicas: How many more available pods it needs.
    conditions: [DeploymentCondition, *statements]
  DeploymentCondition:
    <<: *condition
    type:
      - *condition-type
      - {Available: Enough of its pods are available., Progressing: "The rollout is moving, or has finished."}
  DaemonSetStatus:
    desiredNumberScheduled: How many nodes should run its pod.
    numberReady: On how many nodes its pod is Ready.
  JobSpec:
    template: [PodTemplate, The pattern for its pods.]
    completions: How many pods must succeed.
    parallelism: How many pods may run at once.
    backoffLimit: How many retries it gets before it fails. The default is 6.
    activeDeadlineSeconds: &deadline How long it may run before it is stopped as failed.
    ttlSecondsAfterFinished: How long after its end it is deleted.
    suspend: When true, its pods are stopped, and none is started.
  JobStatus:
    active: How many of its pods are pending or running.
    succeeded: How many of its pods have succeeded.
    failed: How many of its pods have failed.
    conditions: [JobCondition, *statements]
  JobCondition:
    <<: *condition
    type: [*condition-type, {Complete: The Job has succeeded., Failed: The Job has given up.}]
  CronJobSpec:
    schedule: When to run, in cron's notation.
    timeZone: The zone in which the schedule is read.
    suspend: When true, it starts no new Jobs. Those that run go on.
    jobTemplate: [JobTemplate, The pattern for the Jobs that it starts.]
    startingDeadlineSeconds: How late a run may start before it is skipped.
    concurrencyPolicy:
      - What happens when a run is due while the last one is still going.
      - Allow: Both run.
        Forbid: The new run does not start while the old one goes on.
        Replace: The old run is stopped for the new one.
    successfulJobsHistoryLimit: How many Jobs that succeeded are kept. The default is 3.
    failedJobsHistoryLimit: How many Jobs that failed are kept. The default is 1.
  JobTemplate:
    metadata: [Metadata, The labels and annotations that each Job gets.]
    spec: [JobSpec, The spec that each Job gets.]
  PodTemplate:
    metadata: [Metadata, The labels and annotations that each pod gets.]
    spec: [PodSpec, The spec that each pod gets.]
  HorizontalPodAutoscaler: {<<: *object, spec: [AutoscalerSpec, *spec], status: [AutoscalerStatus, *status]}
  AutoscalerSpec:
    scaleTargetRef: [Reference, The workload whose replicas it sets.]
    minReplicas: The fewest pods to keep.
    maxReplicas: The most pods to keep.
    metrics: What it measures, and the value to aim for.
    behavior: [Behavior, How fast the autoscaler may change the number of pods.]
  AutoscalerStatus:
    <<: *conditions
    currentReplicas: How many pods it last saw.
    desiredReplicas: How many pods it last called for.
  Behavior:
    scaleUp: [ScalingRules, The rules for adding pods.]
    scaleDown: [ScalingRules, The rules for removing pods.]
  ScalingRules:
    policies: [ScalingPolicy, Limits on how many pods may be added or removed within a period.]
    selectPolicy: "Which policy counts: `Max` allows the largest change, `Min` the smallest, and `Disabled` none."
    stabilizationWindowSeconds: How long a new count must have been called for. For scaling down, the default is 300.
  ScalingPolicy:
    periodSeconds: The period over which the limit counts.
    type: "`Pods` for a number of pods, or `Percent` for a share of those that there are."
    value: How many pods, or how many percent.
  PodDisruptionBudget: {<<: *object, spec: [BudgetSpec, *spec], status: [BudgetStatus, *status]}
  BudgetSpec:
    selector: [Selector, The labels of the pods that it covers.]
    minAvailable: How many pods must stay up during evictions.
    maxUnavailable: How many pods may be down during evictions.
    unhealthyPodEvictionPolicy: Whether a pod that is not Ready may be evicted whatever the budget says.
  BudgetStatus:
    disruptionsAllowed: How many pods may be evicted now.

  # Pods
  Pod: {<<: *object, spec: [PodSpec, *spec], status: [PodStatus, *status]}
  PodSpec:
    containers: [Container, The pod's main containers.]
    initContainers:
      - InitContainer
      - Containers that start first, one by one. One with a `restartPolicy` of `Always` stays, as a sidecar.
    restartPolicy:
      - When its containers are started again.
      - {Always: Whenever they end., OnFailure: When they end with an error., Never: Not at all.}
    activeDeadlineSeconds: *deadline
    terminationGracePeriodSeconds: How long a container gets between SIGTERM and SIGKILL.
    serviceAccountName: The identity that the pod runs with.
    automountServiceAccountToken: Whether the pod gets its account's API token as a file. This beats the account's setting.
    imagePullSecrets: [Named, &pull-secrets The Secrets with which images are pulled.]
    dnsPolicy:
      - Which DNS servers the pod asks.
      - ClusterFirst: The cluster's DNS, which knows Services. This is the default.
        Default: The node's servers, which do not know Services. Despite the name, it is not the default.
        None: Only what `dnsConfig` gives.
    dnsConfig: Servers, search domains and options for the pod's `/etc/resolv.conf`, added to those of `dnsPolicy`.
    hostAliases: Lines for the pod's `/etc/hosts`.
    hostNetwork: When true, the pod has the node's network and address.
    hostPID: When true, the pod sees the node's processes.
    hostIPC: When true, the pod shares the node's shared memory and semaphores.
    securityContext: [PodSecurity, The user and the restrictions that its containers run with.]
    overhead: [Amounts, What the runtime itself costs. It is added to the pod's requests.]
    resources: [Resources, Requests and limits that its containers share.]
    volumes: [Volume, Storage that the pod's containers can mount.]
    nodeName: The pod's node. Setting it yourself bypasses the scheduler.
    nodeSelector: [Labels, Labels that the node must have.]
    schedulerName: Which scheduler is to place the pod.
    affinity: [Affinity, Rules on where the pod may go.]
    topologySpreadConstraints: [Spread, Rules that spread pods evenly.]
    tolerations: [Toleration, "The taints that the pod puts up with. They allow a node, and do not attract the pod to it."]
    priority: The number that the pod's PriorityClass stood for when the pod was created.
    priorityClassName: The PriorityClass that sets the pod's priority.
    preemptionPolicy: &preemption Whether pods of lower priority may be removed to make room.
  PodSecurity: &security
    runAsUser: The number of the user that the processes run as.
    runAsGroup: The number of the group that the processes run as.
    runAsNonRoot: When true, the kubelet refuses to start a container that would run as root.
    seccompProfile: [Seccomp, Which system calls the processes may make.]
  ContainerSecurity:
    <<: *security
    privileged: When true, the container has all of root's rights on the node.
    allowPrivilegeEscalation: Whether a process may gain more rights than its parent, as a set-user-ID program does.
    capabilities: [Capabilities, The separate rights of root that the container gains or loses.]
    readOnlyRootFilesystem: When true, the container can write only to its volumes.
  Seccomp:
    type: [Which profile., {RuntimeDefault: The runtime's own list of safe calls., Unconfined: Every call is allowed.}]
  Capabilities: {add: The capabilities to give., drop: The capabilities to take away.}
  Volume:
    name: The name by which containers mount it.
    emptyDir: [EmptyDir, A scratch folder that lasts as long as the pod.]
    hostPath: [HostPath, &host-path A file or a folder of the node.]
    configMap: [ConfigMapVolume, "A ConfigMap, as files."]
    secret: [SecretVolume, "A Secret, as files."]
    persistentVolumeClaim: [ClaimVolume, The storage that a claim is bound to. It outlives the pod.]
  EmptyDir:
    sizeLimit: [quantity, The most that the folder may hold.]
    medium: What backs the folder. With `Memory`, its files count against the memory limit.
  HostPath: {path: Its path on the node., type: "What must be there, and whether it is made if it is not."}
  ConfigMapVolume:
    name: The ConfigMap's name.
    items: &items [KeyToPath, The keys to turn into files. Any others are left out.]
    optional: &optional Whether the pod may start without it.
  SecretVolume: {secretName: The Secret's name., items: *items, optional: *optional}
  KeyToPath: {key: Which key., path: The file's path within the volume.}
  ClaimVolume: {claimName: "The claim's name, in the pod's namespace.", readOnly: &read-only Whether writing is refused.}
  PodStatus:
    phase: Where the pod is in its life. One that crashes again and again is still `Running`.
    reason: *reason
    message: *message
    conditions: [PodCondition, *statements]
    qosClass: Guaranteed, Burstable or BestEffort. It follows from the pod's requests and limits.
    podIP: The pod's address.
    hostIP: The address of the pod's node.
    startTime: When the kubelet took the pod on.
    nominatedNodeName: The node on which other pods are being removed to make room for this one.
    containerStatuses: [ContainerStatus, What the kubelet reports about each main container.]
    initContainerStatuses: [ContainerStatus, What the kubelet reports about each init container.]
  PodCondition:
    <<: *condition
    type:
      - *condition-type
      - Ready: The pod is fit for traffic.
        PodScheduled: The pod has a node.
        Initialized: The pod's init containers have done their part.
        ContainersReady: All the pod's containers are ready.

  # Containers
  Container: &container
    name: Which container. A strategic patch finds it by this name.
    image: The image that it runs.
    imagePullPolicy: When the image is pulled.
    command: The program to run, and its first arguments.
    args: The program's arguments.
    workingDir: The folder in which the program starts.
    env: [Variable, Its environment variables.]
    envFrom: [VariablesFrom, ConfigMaps and Secrets whose keys all become environment variables.]
    ports: [ContainerPort, The ports that it says it serves on. Others are reachable too.]
    volumeMounts: [Mount, Where the pod's volumes appear in the container.]
    resources: [Resources, Its requests and limits.]
    resizePolicy: [ResizePolicy, "Whether a resize restarts the container, for each resource."]
    securityContext: [ContainerSecurity, The user and the privileges that it runs with.]
    livenessProbe: [Probe, A test whose failure makes the kubelet restart the container.]
    readinessProbe: [Probe, A test whose failure takes the pod out of its Services. Nothing restarts.]
    startupProbe: [Probe, A test that holds the other two probes off until it has passed once.]
  InitContainer:
    <<: *container
    restartPolicy: [When the container is started again., {Always: "Whenever it ends, which makes it a sidecar."}]
  Variable:
    name: The variable's name.
    value: The variable's value.
    valueFrom: [ValueFrom, Takes the value from somewhere else.]
  ValueFrom:
    configMapKeyRef: [KeyReference, One key of a ConfigMap.]
    secretKeyRef: [KeyReference, One key of a Secret.]
    fieldRef: [FieldReference, "A field of the pod itself, such as its name or its node."]
  KeyReference: {<<: *named, key: Which key., optional: *optional}
  FieldReference: {fieldPath: Which field.}
  VariablesFrom:
    configMapRef: [OptionalReference, A whole ConfigMap.]
    secretRef: [OptionalReference, A whole Secret.]
  OptionalReference: {<<: *named, optional: *optional}
  ContainerPort:
    name: A name by which Services and probes can refer to the port.
    containerPort: The port that the program listens on.
    hostPort: A port of the node that leads to it.
    protocol: &protocol TCP, UDP or SCTP. The default is TCP.
  Mount:
    name: Which of the pod's volumes.
    mountPath: Its path in the container.
    subPath: Mounts only this file or folder of the volume. It then gets no updates from a ConfigMap or a Secret.
    readOnly: *read-only
  Resources:
    requests: [Amounts, What the scheduler reserves. Requests also set the CPU weight and the rank for eviction.]
    limits: [Amounts, "The most that may be used. At the limit, CPU is throttled and memory is killed."]
  Amounts: &amounts
    cpu: [quantity, "CPU time, in cores. `1000m` is one core."]
    memory: [quantity, "Memory, in bytes."]
    storage: [quantity, "Disk space, in bytes."]
    ephemeral-storage: [quantity, "The node's own disk, for logs and scratch files."]
    pods: [quantity, A number of pods.]
    "*": [quantity, "The resource `{}`."]
  ResizePolicy:
    resourceName: Which resource the policy is for.
    restartPolicy:
      - Whether a resize of that resource restarts the container.
      - {NotRequired: A resize leaves the container running., RestartContainer: A resize restarts the container.}
  ContainerStatus:
    name: Which container.
    image: The image that it runs, as the runtime names it.
    resources: [Resources, "The requests and limits in force now, which a resize changes after `spec`."]
    allocatedResources: [Amounts, The requests that the node has granted.]
    state: [ContainerState, What the container is doing now.]
    lastState: [ContainerState, How the container's previous run ended.]
    restartCount: How often it has been restarted within this pod.
    ready: Whether it is fit for traffic.
    started: Whether it has passed its startup probe.
  ContainerState:
    running: [Running, Present while it runs.]
    waiting: [Waiting, Present while it waits to start.]
    terminated: [Terminated, Present for a run that has ended.]
  Running: {startedAt: &started When the run began.}
  Waiting: {reason: *reason, message: *message}
  Terminated:
    reason: Why it ended. `OOMKilled` means that the kernel killed it for memory.
    message: What it left as its last words.
    exitCode: The code that it ended with. 137 is 128 + 9, for SIGKILL.
    startedAt: *started
    finishedAt: When the run ended.
  Probe:
    httpGet: [HttpProbe, Tests with an HTTP request. A status from 200 to 399 passes.]
    tcpSocket: [PortProbe, Tests only that the port takes a connection.]
    grpc: Tests with gRPC's health check.
    exec: [CommandProbe, Tests with a command in the container. Exit code 0 passes.]
    initialDelaySeconds: How long to wait before the first test.
    periodSeconds: How often to test. The default is 10.
    timeoutSeconds: How long one test may take. The default is 1.
    failureThreshold: How many failures in a row it takes. The default is 3.
    successThreshold: How many passes in a row it takes. The default is 1.
  PortProbe: &port-probe {port: &port "The port, by number or by name."}
  HttpProbe: {<<: *port-probe, path: The path to ask for.}
  CommandProbe: {command: "The program to run, and its arguments. No shell reads it."}

  # Scheduling
  Affinity:
    nodeAffinity: [NodeAffinity, Rules on the node's labels.]
    podAffinity: [PodAffinity, Rules on which pods to be near.]
    podAntiAffinity: [PodAffinity, Rules on which pods to keep away from.]
  NodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - NodeTerms
      - &hard A hard rule. The pod stays Pending until it is met, and is not moved later.
    preferredDuringSchedulingIgnoredDuringExecution:
      - NodeWish
      - &wish A wish. The pod is scheduled even where it is not met.
  NodeTerms: {nodeSelectorTerms: [NodeTerm, "Alternatives, of which the node must match one."]}
  NodeTerm: {matchExpressions: [Requirement, *tests], matchFields: [Requirement, Tests on the node's fields.]}
  NodeWish:
    weight: &weight How much the wish counts, from 1 to 100.
    preference: [NodeTerm, The nodes that are wished for.]
  PodAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [PodTerm, *hard]
    preferredDuringSchedulingIgnoredDuringExecution: [PodWish, *wish]
  PodWish: {weight: *weight, podAffinityTerm: [PodTerm, The pods and the places that the wish is about.]}
  PodTerm: &pod-term
    labelSelector: [Selector, Which pods the rule is about.]
    topologyKey: The node label whose value says what counts as the same place.
    matchLabelKeys: Counts only the pods that share the new pod's values of these labels, such as those of one revision.
  Spread:
    <<: *pod-term
    maxSkew: By how many matching pods one place may exceed the emptiest.
    whenUnsatisfiable:
      - What the scheduler does when no node keeps the spread.
      - DoNotSchedule: The pod stays Pending.
        ScheduleAnyway: The pod is scheduled, with a preference for the nodes that even out the spread.
  Taint: &taint
    key: The taint's key.
    value: The taint's value.
    effect: [What the taint does to pods that do not tolerate it., *effects]
  Toleration:
    <<: *taint
    operator:
      - How to compare.
      - Equal: The key and the value must both match.
        Exists: Any value will do. A toleration with no key matches every taint.
    tolerationSeconds: How long the pod may stay after a `NoExecute` taint appears.
  PriorityClass:
    <<: *object
    value: The priority. Higher goes first.
    globalDefault: When true, new pods that name no class get this one.
    preemptionPolicy: *preemption

  # Nodes, quotas and events
  Node: {<<: *object, spec: [NodeSpec, *spec], status: [NodeStatus, *status]}
  NodeSpec:
    taints: [Taint, Marks that repel pods which do not tolerate them.]
    unschedulable: Whether the node is cordoned.
    podCIDR: The range of addresses for the node's pods.
  NodeStatus:
    capacity: [Amounts, All that the machine has.]
    allocatable: [Amounts, "What pods may request in all, after the system's share is set aside."]
    addresses: [NodeAddress, The node's addresses and its host name.]
    nodeInfo: [NodeInfo, "The node's kernel, runtime and versions."]
    conditions: [NodeCondition, *statements]
  NodeAddress: {type: "What it is, such as `InternalIP` or `Hostname`.", address: The address or the name.}
  NodeInfo:
    kubeletVersion: The version of the node's kubelet.
    containerRuntimeVersion: The node's runtime, and its version.
    osImage: The node's operating system.
  NodeCondition:
    <<: *condition
    type:
      - *condition-type
      - Ready: The kubelet is healthy, and can take pods.
        MemoryPressure: The node is short of memory.
        DiskPressure: The node is short of disk space.
  Namespace: {<<: *object, spec: *spec, status: [NamespaceStatus, *status]}
  NamespaceStatus: {<<: *conditions, phase: "`Active`, or `Terminating` while it is being deleted."}
  ResourceQuota: {<<: *object, spec: [QuotaSpec, *spec], status: [QuotaStatus, *status]}
  QuotaSpec: &quota {hard: [Caps, The totals that the namespace may not pass.]}
  QuotaStatus: {<<: *quota, used: [Taken, What counts against the quota now.]}
  Caps: {"*": [quantity, "The cap on `{}`."]}
  Taken: {"*": [quantity, "How much of `{}` is taken."]}
  LimitRange: {<<: *object, spec: [LimitRangeSpec, *spec]}
  LimitRangeSpec: {limits: [LimitRule, The LimitRange's rules.]}
  LimitRule:
    type: "What the rule is for: `Container`, `Pod` or `PersistentVolumeClaim`."
    default: [Amounts, The limit for a container that names none.]
    defaultRequest: [Amounts, The request for a container that names neither a request nor a limit.]
    min: [Amounts, The least that may be requested.]
    max: [Amounts, The most that is allowed.]
    maxLimitRequestRatio: How many times its request a limit may be.
  Event:
    <<: *object
    type: ["`Normal` or `Warning`.", {Warning: A report of something going wrong., Normal: A routine report.}]
    reason: What happened, as one word that programs can match.
    message: What happened, in a sentence.
    involvedObject: [ObjectReference, The object that the event is about.]
    lastTimestamp: When the event last happened.
    count: How often the event has happened.
  ConfigMap:
    <<: *object
    data: [Entries, The keys and values that it holds.]
    immutable: &immutable When true, its data cannot be changed.
  Secret:
    <<: *object
    type: What it is for, which decides the keys that it must have.
    data: [Entries, "Its keys, with their values in base64."]
    stringData: [Entries, "Values in plain text, which the API server moves into `data`."]
    immutable: *immutable

  # Services, network policies and routes
  Service: {<<: *object, spec: [ServiceSpec, *spec], status: [BalancedStatus, *status]}
  ServiceSpec:
    type:
      - Where the Service can be reached from.
      - ClusterIP: Within the cluster.
        NodePort: Also at a port of every node.
        LoadBalancer: Also through an outside load balancer.
        ExternalName: It is only another name in DNS.
    selector: [Labels, The labels by which it picks its pods.]
    ports: [ServicePort, The ports that it serves on.]
    clusterIP: The Service's address within the cluster.
    externalTrafficPolicy: With `Local`, a node passes outside connections only to its own pods, which keeps the client's address.
    loadBalancerClass: Which implementation is to give the Service an outside address.
    loadBalancerSourceRanges: The client addresses that the load balancer admits.
    publishNotReadyAddresses: Whether pods that are not Ready get traffic and DNS records too.
  ServicePort:
    name: The port's name, which it needs if there are several.
    port: The Service's own port.
    targetPort: The pods' port, to which the Service passes connections.
    nodePort: The port that is open on every node.
    protocol: *protocol
  BalancedStatus: {loadBalancer: [Balancer, What its load balancer reports.]}
  Balancer: {ingress: [BalancerAddress, The addresses at which it is reached from outside.]}
  BalancerAddress: {ip: The address., hostname: The name in DNS.}
  EndpointSlice:
    <<: *object
    endpoints: [Endpoint, The pods behind the Service.]
    ports: The pods' ports.
  Endpoint:
    addresses: Its addresses.
    targetRef: [ObjectReference, The pod that has this address.]
    conditions: [EndpointConditions, Whether it gets traffic.]
  EndpointConditions: {ready: Whether it is fit for new connections.}
  NetworkPolicy: {<<: *object, spec: [PolicySpec, *spec]}
  PolicySpec:
    podSelector: [Selector, "The pods that the policy is for, by their labels. An empty one takes all in the namespace."]
    policyTypes: The directions in which the selected pods are cut off from all that no rule allows.
    ingress: [IngressRule, The connections that the selected pods may take. Any one rule is enough.]
    egress: [EgressRule, The connections that the selected pods may make. Any one rule is enough.]
  IngressRule:
    from: [Peer, "The sources that the rule allows. With none, it allows all."]
    ports: &policy-ports [PolicyPort, "The receiver's ports that the rule allows. With none, it allows all."]
  EgressRule:
    to: [Peer, "The destinations that the rule allows. With none, it allows all."]
    ports: *policy-ports
  PolicyPort: {port: *port, endPort: The last port of a range that starts at `port`., protocol: *protocol}
  Peer:
    podSelector: [Selector, "Which pods, by their labels. An empty one takes them all."]
    namespaceSelector: [Selector, "Which namespaces, by their labels. Beside a `podSelector` in one entry, both must match."]
    ipBlock: [Addresses, "A range of addresses, meant for those outside the cluster."]
  Addresses:
    cidr: The range, as an address and the number of leading bits that must match.
    except: Smaller ranges that are left out of it.
  Ingress: {<<: *object, spec: [IngressSpec, *spec], status: [BalancedStatus, *status]}
  IngressSpec:
    ingressClassName: The IngressClass, which says what controller serves it.
    defaultBackend: [Backend, Where the requests go that no rule takes.]
    rules: [HostRule, &routing Which requests go where.]
    tls: [IngressTls, The certificates with which it answers HTTPS.]
  IngressTls: {hosts: The host names that the certificate is for., secretName: The Secret with the certificate and its key.}
  HostRule: {host: The host name that a request must have., http: [HttpRule, The rules for its paths.]}
  HttpRule: {paths: [PathRule, "Paths, each with where it leads."]}
  PathRule:
    path: The path to match.
    pathType: Whether the path must match exactly, or as a prefix.
    backend: [Backend, Where the requests go.]
  Backend: {service: [BackendService, The Service that gets the requests.]}
  BackendService: {name: The Service's name., port: [BackendPort, The Service's port.]}
  BackendPort: {name: The port's name., number: The port's number.}
  Gateway: {<<: *object, spec: [GatewaySpec, *spec], status: [GatewayStatus, *status]}
  GatewaySpec:
    gatewayClassName: The GatewayClass, which says what controller serves it.
    listeners: [Listener, "The ports, protocols and host names on which the Gateway takes requests."]
  Listener:
    name: The name by which a route can choose this listener.
    port: The port that it listens on.
    protocol: What it speaks, such as HTTP or HTTPS.
    hostname: The host name that a request must have.
    tls: [ListenerTls, The certificates with which it answers HTTPS.]
    allowedRoutes: Which routes may attach to it. By default, those of its own namespace.
  ListenerTls:
    mode: Whether the Gateway ends TLS, or passes it on.
    certificateRefs: [Reference, The Secrets with a certificate and its key.]
  GatewayStatus: {<<: *conditions, addresses: The addresses at which it is reached.}
  HTTPRoute: {<<: *object, spec: [RouteSpec, *spec], status: [RouteStatus, *status]}
  RouteSpec:
    parentRefs: [Parent, The Gateways that the route attaches to.]
    hostnames: The host names that a request must have.
    rules: [RouteRule, *routing]
  Parent: {<<: *reference, sectionName: Which of the Gateway's listeners.}
  RouteRule:
    matches: Tests on a request, of which one must pass.
    backendRefs: [RouteBackend, "The Services that get the rule's requests, in proportion to their weights."]
  RouteBackend:
    name: The Service's name.
    port: The Service's port.
    weight: Its part of the requests, relative to the other weights. The default is 1.
  RouteStatus: {parents: [Conditions, What each Gateway's controller reports about the route.]}

  # Storage
  PersistentVolume: {<<: *object, spec: [VolumeSpec, *spec], status: [VolumeStatus, *status]}
  PersistentVolumeClaim: {<<: *object, spec: [ClaimSpec, *spec], status: [ClaimStatus, *status]}
  VolumeSpec:
    capacity: [Amounts, The volume's size.]
    storageClassName: &class The StorageClass. A claim binds only to a volume of the same class.
    accessModes: &modes The ways in which it can be mounted, such as by one node or by many.
    hostPath: [HostPath, *host-path]
    claimRef: [ObjectReference, The claim that the volume is bound to or kept for. It stays when that claim is deleted.]
    persistentVolumeReclaimPolicy:
      - What becomes of the volume when its claim is deleted.
      - &reclaiming {Retain: "The volume and its data stay, as `Released`.", Delete: The volume and its data are removed.}
  VolumeStatus: {phase: "`Available`, `Bound`, or `Released` once its claim is deleted. Rarely `Pending` or `Failed`."}
  ClaimSpec:
    storageClassName: *class
    accessModes: *modes
    volumeName: The volume that the claim is bound to, or asks for.
    resources: [ClaimResources, How much storage it asks for.]
  ClaimResources: {requests: [Amounts, The least that the volume must hold.]}
  ClaimStatus:
    <<: *conditions
    phase: "`Pending` until it has a volume, then `Bound`, and `Lost` if that volume goes."
    capacity: [Amounts, The size of the volume that it has.]
  StorageClass:
    <<: *object
    provisioner: The program that makes volumes of this class.
    reclaimPolicy: [What becomes of a new volume of this class when its claim is deleted., *reclaiming]
    volumeBindingMode: Whether a claim is bound at once, or when a pod first needs it.
    allowVolumeExpansion: Whether claims of this class may be enlarged.

  # Access and extensions
  ServiceAccount:
    <<: *object
    automountServiceAccountToken: Whether pods get the account's API token as a file. A pod's setting beats this.
    imagePullSecrets: [Named, *pull-secrets]
  Role: &role {<<: *object, rules: [Rule, What the role allows. Each rule gives all its verbs on all its resources.]}
  ClusterRole: *role
  Rule:
    apiGroups: The API groups of the resources. The empty name is the core group, which has pods and Services.
    resources: The kinds of object, as plurals. A subresource follows a slash.
    resourceNames: Narrows the rule to the objects with these names.
    verbs: [The actions that are allowed., *verbs]
  RoleBinding: &binding
    <<: *object
    subjects: [Subject, "The users, groups and ServiceAccounts that get the role."]
    roleRef: [Reference, The role that is granted. It cannot be changed.]
  ClusterRoleBinding: *binding
  Subject: {kind: "`User`, `Group` or `ServiceAccount`.", name: *name, namespace: A ServiceAccount's namespace.}
  CertificateSigningRequest: {<<: *object, spec: [SigningSpec, *spec], status: [SigningStatus, *status]}
  SigningSpec: {request: "The request for a certificate, in base64.", signerName: Which signer is to issue it.}
  SigningStatus: {<<: *conditions, certificate: "The certificate that was issued, in base64."}
  CustomResourceDefinition: {<<: *object, spec: [DefinitionSpec, *spec], status: [DefinitionStatus, *status]}
  DefinitionSpec:
    group: The API group of the kind that it adds.
    scope: Whether those objects belong to a namespace.
    names: [DefinitionNames, What the kind is called.]
    versions: The versions of the kind, each with its schema.
  DefinitionNames:
    kind: The kind, as manifests name it.
    plural: The name in the API's paths and in roles.
    shortNames: Short names for kubectl.
  DefinitionStatus:
    acceptedNames: [DefinitionNames, The names under which the API server has agreed to serve the kind.]
    conditions: [DefinitionCondition, *statements]
  DefinitionCondition:
    <<: *condition
    type: [*condition-type, {Established: The API server serves the kind that this definition adds.}]
