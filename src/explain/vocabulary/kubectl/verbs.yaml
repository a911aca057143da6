# A verb of two words needs an entry for its first word too. The keys are described in vocabulary.rs.
means: The Kubernetes client. It sends requests to the cluster's API server.
verbs:
  annotate: {takes: [objects], sets: annotation, means: "Sets or removes annotations: notes that nothing selects on."}
  api-resources: {means: "Lists the kinds of object that this cluster has, with their short names."}
  api-versions: {means: "Lists the API groups and versions that this cluster serves."}
  apply: {means: "Creates the objects in a manifest, or updates them to match it."}
  attach: {takes: [pod], means: "Connects your terminal to a container's main process."}
  auth: {means: "Asks about permissions."}
  auth can-i: {takes: [api-verb, objects], means: "Answers yes or no: is this action allowed?"}
  auth whoami: {means: "Shows who the API server takes you for."}
  autoscale: {kind: HorizontalPodAutoscaler, takes: [objects], means: "Creates a HorizontalPodAutoscaler for a workload."}
  certificate: {means: "Decides on a CertificateSigningRequest."}
  certificate approve: {takes: [signing-request], repeats: true, means: "Lets its signer issue the certificate. It cannot be taken back."}
  certificate deny: {takes: [signing-request], repeats: true, means: "Refuses it, so that no certificate is issued."}
  cluster-info: {means: "Shows the addresses of the control plane."}
  config: {means: "Reads or changes your kubeconfig. The cluster is not asked."}
  config current-context: {means: "Prints the context in use."}
  config get-clusters: {means: "Lists the clusters' entries."}
  config get-contexts: {takes: [&context "The context called `{}`."], means: "Lists the contexts: each is a cluster, a user and a namespace."}
  config set-cluster: {takes: ["The cluster's entry called `{}`."], means: "Creates or changes a cluster's entry, such as its address or its authority."}
  config set-context: {takes: [*context], means: "Creates or changes a context, such as its default namespace."}
  config set-credentials: {takes: ["The user's entry called `{}`."], means: "Creates or changes a user's entry."}
  config use-context: {takes: [*context], means: "Switches to another context."}
  config view: {means: "Prints the kubeconfig, with its secrets hidden unless `--raw` is given."}
  cordon: {takes: [node], repeats: true, means: "Marks a node unschedulable. Its pods stay."}
  cp: {takes: [file, file], means: "Copies files to or from a container, which must have `tar`."}
  create: {means: "Makes something new. It fails if an object of that name exists."}
  create clusterrole: {kind: ClusterRole, takes: [new-name], means: "A ClusterRole: permissions that belong to no namespace."}
  create clusterrolebinding: {kind: ClusterRoleBinding, takes: [new-name], means: "A ClusterRoleBinding: it grants a ClusterRole everywhere."}
  create cm: &configmap {kind: ConfigMap, takes: [new-name], means: "A ConfigMap: settings that pods read as variables or files."}
  create configmap: *configmap
  create cronjob: {kind: CronJob, takes: [new-name], means: "A CronJob: it starts a Job on a schedule."}
  create deploy: &deployment {kind: Deployment, takes: [new-name], means: "A Deployment: it keeps a number of like pods running."}
  create deployment: *deployment
  create ingress: {kind: Ingress, takes: [new-name], means: "An Ingress: rules that send HTTP requests from outside to Services."}
  create job: {kind: Job, takes: [new-name], means: "A Job: it runs a pod until the pod succeeds."}
  create namespace: &namespace {kind: Namespace, takes: [new-name], means: "A Namespace: a scope for names, quotas and defaults."}
  create ns: *namespace
  create pdb: &budget {kind: PodDisruptionBudget, takes: [new-name], means: "A PodDisruptionBudget: it limits how many pods a drain takes at once."}
  create poddisruptionbudget: *budget
  create priorityclass: {kind: PriorityClass, takes: [new-name], means: "A PriorityClass: a named priority that pods can ask for."}
  create quota: &quota {kind: ResourceQuota, takes: [new-name], means: "A ResourceQuota: a cap on the namespace's totals."}
  create resourcequota: *quota
  create role: {kind: Role, takes: [new-name], means: "A Role: permissions within one namespace."}
  create rolebinding: {kind: RoleBinding, takes: [new-name], means: "A RoleBinding: it grants a role within one namespace."}
  create sa: &account {kind: ServiceAccount, takes: [new-name], means: "A ServiceAccount: an identity for pods."}
  create secret: {kind: Secret, means: "A Secret: like a ConfigMap, for confidential values."}
  create secret docker-registry: {kind: Secret, takes: [new-name], means: "One with the credentials for a registry of images."}
  create secret generic: {kind: Secret, takes: [new-name], means: "One with keys and values of your choice."}
  create secret tls: {kind: Secret, takes: [new-name], means: "One with a certificate and its private key."}
  create service: {kind: Service, means: "A Service, which selects the pods labelled `app=` its own name."}
  create service clusterip: {kind: Service, takes: [new-name], means: "One that is reached from within the cluster."}
  create service nodeport: {kind: Service, takes: [new-name], means: "One that is also reached at a port of every node."}
  create serviceaccount: *account
  create token: {takes: [account], means: "A token that expires, for a ServiceAccount. It is printed, and not stored."}
  debug: {takes: [debugged], means: "Starts a container with tools of your choice: in a pod, in a copy of one, or on a node."}
  delete: {takes: [objects], means: "Removes objects. What a controller owns, such as a Deployment's pod, is made anew."}
  describe: {takes: [objects], means: "Shows objects in detail, for people to read, with their recent events."}
  diff: {means: "Shows what `apply` would change, and changes nothing."}
  drain: {takes: [node], repeats: true, means: "Marks a node unschedulable, then evicts its pods."}
  edit: {takes: [objects], means: "Opens the object in your editor, and sends the change when you save and quit."}
  events: {kind: Event, means: "Lists what the cluster has reported lately, oldest first. Events expire after an hour."}
  exec: {takes: [pod], means: "Runs a command inside a running container."}
  explain: {takes: [field], means: "Prints the cluster's own documentation of a resource or one of its fields."}
  expose: {kind: Service, takes: [objects], means: "Creates a Service in front of a workload's pods."}
  get: {takes: [objects], means: "Lists objects, one line each unless `-o` says otherwise."}
  kustomize: {takes: ["The folder, or a repository's URL."], means: "Prints the manifests that a kustomization folder builds. The cluster is not asked."}
  label: {takes: [objects], sets: label, means: "Sets or removes labels, which selectors match."}
  logs: {takes: [pod, "The container `{}`."], means: "Prints what a container wrote to its standard output and error."}
  patch: {takes: [objects], means: "Changes some fields of an object, and leaves the rest."}
  port-forward: {takes: [pod, ports], repeats: true, means: "Carries connections from your machine to a pod, until you stop it."}
  proxy: {means: "Serves the API on your machine, with your credentials, until you stop it."}
  replace: {means: "Replaces a whole object with the one in a manifest."}
  rollout: {means: "Works with a workload's move from one pod template to the next."}
  rollout history: {takes: [objects], means: "Lists the revisions that are kept."}
  rollout pause: {takes: [objects], means: "Holds back changes to the template until `resume`."}
  rollout restart: {takes: [objects], means: "Replaces every pod, by putting the time in the template's annotations."}
  rollout resume: {takes: [objects], means: "Lets a paused rollout go on."}
  rollout status: {takes: [objects], means: "Waits until the rollout is complete, and reports its progress."}
  rollout undo: {takes: [objects], means: "Goes back to an earlier pod template: the previous one, unless a revision is given."}
  run: {kind: Pod, takes: [new-name], means: "Starts one bare pod, which nothing replaces if it is deleted."}
  scale: {takes: [objects], means: "Changes how many pods a workload keeps."}
  set: {means: "Changes one aspect of an object. A changed pod template means new pods."}
  set env: {takes: [objects], sets: variable, means: "The containers' environment variables."}
  set image: {takes: [objects], sets: image, means: "The containers' images."}
  set resources: {takes: [objects], means: "The requests and limits, of every container unless `-c` picks one."}
  set selector: {takes: [objects], sets: selector, means: "The labels by which a Service picks its pods."}
  set serviceaccount: {takes: [objects, account], means: "The ServiceAccount that the pods run as."}
  taint: {takes: [objects], sets: taint, means: "Adds or removes a node's taints, which repel pods that do not tolerate them."}
  top: {means: "Shows CPU and memory in use now. It needs metrics-server, which `podlab top` does not."}
  top node: &nodes {kind: Node, takes: [node], means: "For each node."}
  top nodes: *nodes
  top pod: &pods {kind: Pod, takes: [pod], means: "For each pod."}
  top pods: *pods
  uncordon: {takes: [node], repeats: true, means: "Makes a node schedulable again."}
  version: {means: "Prints the versions of kubectl and of the cluster."}
  wait: {takes: [objects], means: "Waits until objects reach a state, and fails if time runs out."}
