# A verb of two words needs an entry for its first word too. `takes` and `sets` are described in vocabulary.rs.
verbs:
  annotate: {takes: [objects], sets: annotation, means: "Sets or removes annotations: notes that nothing selects on."}
  api-resources: {means: "Lists the kinds of object that this cluster has, with their short names."}
  api-versions: {means: "Lists the API groups and versions that this cluster serves."}
  apply: {means: "Creates the objects in a manifest, or updates them to match it."}
  attach: {takes: [pod], means: "Connects your terminal to a container's main process."}
  auth: {means: "Asks about permissions."}
  auth can-i: {takes: [api-verb, objects], means: "Answers yes or no: is this action allowed?"}
  auth whoami: {means: "Shows who the API server takes you for."}
  autoscale: {takes: [objects], means: "Creates a HorizontalPodAutoscaler for a workload."}
  certificate: {means: "Decides on a CertificateSigningRequest."}
  certificate approve: {takes: [signing-request], means: "Lets its signer issue the certificate. It cannot be taken back."}
  certificate deny: {takes: [signing-request], means: "Refuses it, so that no certificate is issued."}
  cluster-info: {means: "Shows the addresses of the control plane."}
  config: {means: "Reads or changes your kubeconfig. The cluster is not asked."}
  config current-context: {means: "Prints the context in use."}
  config get-contexts: {takes: [context], means: "Lists the contexts: each is a cluster, a user and a namespace."}
  config set-cluster: {takes: [cluster], means: "Changes a cluster's entry, such as its address or its authority."}
  config set-context: {takes: [context], means: "Changes a context, such as its default namespace."}
  config use-context: {takes: [context], means: "Switches to another context."}
  config view: {means: "Prints the kubeconfig, with its secrets hidden."}
  cordon: {takes: [node], means: "Marks a node unschedulable. Its pods stay."}
  cp: {takes: [file], means: "Copies files to or from a container, which must have `tar`."}
  create: {means: "Makes a new object. It fails if one of that name exists."}
  create clusterrole: {takes: [new-name], means: "A ClusterRole: permissions that belong to no namespace."}
  create clusterrolebinding: {takes: [new-name], means: "A ClusterRoleBinding: it grants a ClusterRole everywhere."}
  create cm: &configmap {takes: [new-name], means: "A ConfigMap: settings that pods read as variables or files."}
  create configmap: *configmap
  create cronjob: {takes: [new-name], means: "A CronJob: it starts a Job on a schedule."}
  create deploy: &deployment {takes: [new-name], means: "A Deployment: it keeps a number of like pods running."}
  create deployment: *deployment
  create ingress: {takes: [new-name], means: "An Ingress: rules that send HTTP requests from outside to Services."}
  create job: {takes: [new-name], means: "A Job: it runs a pod until the pod succeeds."}
  create namespace: &namespace {takes: [new-name], means: "A Namespace: a scope for names, quotas and defaults."}
  create ns: *namespace
  create pdb: &budget {takes: [new-name], means: "A PodDisruptionBudget: it limits how many pods a drain takes at once."}
  create poddisruptionbudget: *budget
  create priorityclass: {takes: [new-name], means: "A PriorityClass: a named priority that pods can ask for."}
  create quota: &quota {takes: [new-name], means: "A ResourceQuota: a cap on the namespace's totals."}
  create resourcequota: *quota
  create role: {takes: [new-name], means: "A Role: permissions within one namespace."}
  create rolebinding: {takes: [new-name], means: "A RoleBinding: it grants a role within one namespace."}
  create sa: &account {takes: [new-name], means: "A ServiceAccount: an identity for pods."}
  create secret: {means: "A Secret: like a ConfigMap, for confidential values."}
  create secret generic: {takes: [new-name], means: "One with keys and values of your choice."}
  create secret tls: {takes: [new-name], means: "One with a certificate and its private key."}
  create service: {means: "A Service, which selects the pods labelled `app=` its own name."}
  create service clusterip: {takes: [new-name], means: "One that is reached from within the cluster."}
  create service nodeport: {takes: [new-name], means: "One that is also reached at a port of every node."}
  create serviceaccount: *account
  debug: {takes: [pod], means: "Adds a temporary container with tools of your choice to a pod, or starts one on a node."}
  delete: {takes: [objects], means: "Removes objects. A pod that a controller owns is replaced by a new one."}
  describe: {takes: [objects], means: "Shows objects in detail, for people to read, with their recent events."}
  diff: {means: "Shows what `apply` would change, and changes nothing."}
  drain: {takes: [node], means: "Marks a node unschedulable, then evicts its pods."}
  edit: {takes: [objects], means: "Opens the object in your editor, and sends the change when you save and quit."}
  events: {means: "Lists what the cluster has reported lately, oldest first. Events expire after an hour."}
  exec: {takes: [pod], means: "Runs a command inside a running container."}
  explain: {takes: [field], means: "Prints the cluster's own documentation of a resource or one of its fields."}
  expose: {takes: [objects], means: "Creates a Service in front of a workload's pods."}
  get: {takes: [objects], means: "Lists objects, one line each unless `-o` says otherwise."}
  kustomize: {takes: [file], means: "Prints the manifests that a kustomization folder builds. The cluster is not asked."}
  label: {takes: [objects], sets: label, means: "Sets or removes labels, which selectors match."}
  logs: {takes: [pod], means: "Prints what a container wrote to its standard output and error."}
  patch: {takes: [objects], means: "Changes some fields of an object, and leaves the rest."}
  port-forward: {takes: [pod, ports], means: "Carries connections from your machine to a pod, until you stop it."}
  replace: {means: "Replaces a whole object with the one in a manifest."}
  rollout: {means: "Works with a workload's move from one pod template to the next."}
  rollout history: {takes: [objects], means: "Lists the revisions that are kept."}
  rollout pause: {takes: [objects], means: "Holds back changes to the template until `resume`."}
  rollout restart: {takes: [objects], means: "Replaces every pod, by putting the time in the template's annotations."}
  rollout resume: {takes: [objects], means: "Lets a paused rollout go on."}
  rollout status: {takes: [objects], means: "Waits until the rollout is complete, and reports its progress."}
  rollout undo: {takes: [objects], means: "Goes back to the previous pod template."}
  run: {takes: [new-name], means: "Starts one bare pod, which nothing replaces if it is deleted."}
  scale: {takes: [objects], means: "Changes how many pods a workload keeps."}
  set: {means: "Changes one aspect of an object. A changed pod template means new pods."}
  set env: {takes: [objects], sets: variable, means: "The containers' environment variables."}
  set image: {takes: [objects], sets: image, means: "The containers' images."}
  set resources: {takes: [objects], means: "The requests and limits, of every container unless `-c` picks one."}
  set selector: {takes: [objects], sets: selector, means: "The labels by which a Service picks its pods."}
  set serviceaccount: {takes: [objects, account], means: "The ServiceAccount that the pods run as."}
  taint: {takes: [objects], sets: taint, means: "Adds or removes a node's taints, which repel pods that do not tolerate them."}
  top: {means: "Shows CPU and memory in use now. It needs metrics-server, which `podlab top` does not."}
  top node: &nodes {takes: [node], means: "For each node."}
  top nodes: *nodes
  top pod: &pods {takes: [pod], means: "For each pod."}
  top pods: *pods
  uncordon: {takes: [node], means: "Makes a node schedulable again."}
  version: {means: "Prints the versions of kubectl and of the cluster."}
  wait: {takes: [objects], means: "Waits until objects reach a state, and fails if time runs out."}
