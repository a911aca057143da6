# The first entry whose name and verb match is taken. The keys are described in vocabulary.rs.
flags:

  # These store what they are given, so they come before the flags of the same names that every verb has.
  - names: [-n, --namespace]
    for: [config set-context]
    means: "Stores this as the context's namespace, in which later commands work."
    value: text
    reads: "The namespace `{}`."
  - names: [--cluster]
    for: [config set-context]
    means: "Stores this as the context's cluster."
    value: text
    reads: "The cluster's entry called `{}`."
  - names: [--user]
    for: [config set-context]
    means: "Stores this as the context's user."
    value: text
    reads: "The user's entry called `{}`."
  - names: [--certificate-authority]
    for: [config set-cluster]
    means: "Stores the authority by which the API server's certificate is checked."
    value: text
    reads: "The file `{}`."
  - names: [--client-certificate]
    for: [config set-credentials]
    means: "Stores the certificate by which this user signs in."
    value: text
    reads: "The file `{}`."
  - names: [--client-key]
    for: [config set-credentials]
    means: "Stores the private key of that certificate."
    value: text
    reads: "The file `{}`."
  - names: [--token]
    for: [config set-credentials]
    means: "Stores the bearer token by which this user signs in."
    value: text
    reads: "The token."
  - names: [--docker-server]
    for: [create secret docker-registry]
    means: "The registry that the credentials are for."
    value: text
    reads: "The registry `{}`."
  - names: [--docker-username]
    for: [create secret docker-registry]
    means: "The user's name at the registry."
    value: text
    reads: "The user `{}`."
  - names: [--docker-password]
    for: [create secret docker-registry]
    means: "That user's password."
    value: text
    reads: "The password."
  - names: [--docker-email]
    for: [create secret docker-registry]
    means: "That user's e-mail address."
    value: text
    reads: "The address `{}`."
  - names: [--expose]
    for: [run]
    means: "Also makes a Service for the pod, on the port that `--port` gives."
  - names: [--embed-certs]
    for: [config set-cluster, config set-credentials]
    means: "Stores the files' contents, not their paths."
  - names: [--server]
    for: [config set-cluster]
    means: "Stores this as the API server's address."
    value: text
    reads: "The address `{}`."

  # Every verb
  - names: [-n, --namespace]
    means: "Works in this namespace, not the context's own. A kind that has no namespace ignores it."
    value: text
    reads: "The namespace `{}`."
  - names: [--context]
    means: "Uses this context of the kubeconfig, not the current one."
    value: text
    reads: "The context `{}`."
  - names: [--kubeconfig]
    means: "Uses this kubeconfig, not the usual one."
    value: text
    reads: "The file `{}`."
  - names: [--as]
    means: "Acts as another user, with only that user's permissions."
    value: text
    reads: "The user `{}`. A ServiceAccount is `system:serviceaccount:NAMESPACE:NAME`."
  - names: [--as-group]
    means: "Acts as a member of this group."
    value: text
    reads: "The group `{}`."
  - names: [--request-timeout]
    means: "Gives up on a request to the API server after this long."
    value: text
    reads: "A duration of `{}`."
  - names: [-v, --v]
    means: "Logs what kubectl does. From 6 up it shows each request."
    value: number
    reads: "Level {}."
  - names: [-h, --help]
    means: "Prints the command's help, with examples, and does nothing else."

  # Which objects
  - names: [-A, --all-namespaces]
    for: [get, describe, delete, events, top pod, top pods, wait, label, annotate, auth can-i]
    means: "Looks in every namespace."
  - names: [-l, --selector]
    for: [get, describe, delete, logs, top *, wait, label, annotate, scale, apply, diff, taint, rollout *, drain,
      cordon, uncordon, set env, set image, set resources]
    means: "Picks objects by label. Terms joined by commas must all hold."
    value: selector
  - names: [--selector]
    for: [expose, create pdb, create poddisruptionbudget]
    means: "The labels of the pods that it covers."
    value: selector
  - names: [--pod-selector]
    for: [drain]
    means: "Evicts only the pods with these labels. The whole node is still cordoned."
    value: selector
  - names: [--field-selector]
    for: [get, delete, wait, label, annotate, top pod, top pods]
    means: "Picks objects by the value of a field."
    value: field-selector
  - names: [--all]
    for: [delete, label, annotate, scale, set *, taint, wait]
    means: "Takes every object of that kind, within the namespace if the kind has one."
  - names: [-f, --follow]
    for: [logs]
    means: "Keeps printing new lines as they come."
  - names: [-f, --filename]
    for: [get, describe, delete, edit, apply, create, replace, diff, patch, label, annotate, scale, set *, wait,
      rollout *, expose]
    means: "Takes the objects from a manifest."
    value: file
  - names: [-k, --kustomize]
    for: [get, describe, delete, apply, create, diff]
    means: "Builds the manifests from a kustomization folder."
    value: text
    reads: "The folder, or a repository's URL."
  - names: [-R, --recursive]
    for: [get, delete, apply, create, diff]
    means: "Reads folders within the folder too."
  - names: [-c, --container]
    for: [debug]
    means: "Names the container to start, or the one to change in a copy."
    value: text
    reads: "The container `{}`."
  - names: [-c, --container]
    for: [logs, exec, attach, cp]
    means: "Picks one of the pod's containers."
    value: text
    reads: "The container `{}`."
  - names: [-c, --containers]
    for: [set resources, set env]
    means: "Changes only the containers of this name, in which `*` stands for any text."
    value: text
    reads: "The name `{}`."
  - names: [--subresource]
    for: [get, patch, edit, apply, replace, auth can-i]
    means: "Goes through a side door of the object, which has its own rules."
    value: subresource
  - names: [--ignore-not-found]
    for: [get, delete]
    means: "Takes a missing object as no error."
  - names: [--raw]
    for: [get]
    means: "Sends a GET to this path of the API server, and prints the reply."
    value: text
    reads: "The path `{}`."

  # What to print
  - names: [-o, --output]
    for: [get, events, delete, edit, wait, version, api-resources, config view, rollout history, rollout restart,
      rollout undo, annotate, apply, autoscale, create, create *, expose, label, patch, replace, run, scale, set *, taint]
    means: "Chooses how to print the result."
    value: output
  - names: [-w, --watch]
    for: [get, events, rollout status]
    means: "Keeps running, and prints each change."
  - names: [-L, --label-columns]
    for: [get]
    means: "Adds a column for each of these labels."
    value: list
    reads: "The label `{}`."
  - names: [--show-labels]
    for: [get]
    means: "Adds a column with every label."
  - names: [--no-headers]
    for: [get, top *, events, api-resources]
    means: "Leaves out the line of headings."
  - names: [--sort-by]
    for: [get]
    means: "Sorts the list by a field."
    value: path
  - names: [--sort-by]
    for: [top *]
    means: "Sorts the list, largest first."
    value: choice
    choices:
      cpu: "By CPU in use."
      memory: "By memory in use."
  - names: [--containers]
    for: [top pod, top pods]
    means: "Shows each container on its own line."
  - names: [--types]
    for: [events]
    means: "Shows only events of these types."
    value: choice
    choices:
      Warning: "Reports of something going wrong."
      Normal: "Routine reports."
  - names: [--for]
    for: [events]
    means: "Shows only the events about one object."
    value: text
    reads: "The object `{}`."
  - names: [--recursive]
    for: [explain]
    means: "Lists the fields within fields too, without their descriptions."
  - names: [-o, --output]
    for: [explain]
    means: "Chooses the source of the description: `plaintext`, or the older `plaintext-openapiv2`."
    value: text
    reads: "The format `{}`."
  - names: [--api-version]
    for: [explain]
    means: "Describes the kind as this version of its API has it."
    value: text
    reads: "The version `{}`."
  - names: [--api-group]
    for: [api-resources]
    means: "Lists only the kinds of one API group."
    value: text
    reads: "The group `{}`."
  - names: [--namespaced]
    for: [api-resources]
    means: "Lists only the kinds that belong to a namespace, or with `=false` only the others."
  - names: [--raw]
    for: [config view]
    means: "Shows the certificates and the secrets too."
  - names: [--minify]
    for: [config view]
    means: "Shows only the current context."
  - names: [--current]
    for: [config set-context]
    means: "Changes the context in use."
  - names: [--client]
    for: [version]
    means: "Does not ask the cluster."
  - names: [--list]
    for: [auth can-i, set env, label]
    means: "Lists them all."
  - names: [-p, --previous]
    for: [logs]
    means: "Prints the log of the container's last run, from before its restart."
  - names: [--tail]
    for: [logs]
    means: "Prints only the end of the log."
    value: number
    reads: "The last {} lines."
    choices: {"-1": "All of it."}
  - names: [--since]
    for: [logs]
    means: "Prints only lines newer than this."
    value: text
    reads: "A duration of `{}`."
  - names: [--timestamps]
    for: [logs]
    means: "Puts the time before each line."
  - names: [--prefix]
    for: [logs]
    means: "Puts the pod and the container before each line."
  - names: [--all-containers]
    for: [logs]
    means: "Prints the logs of all the pod's containers."
  - names: [--all-pods]
    for: [logs]
    means: "Prints the logs of all the workload's pods."

  # How to change
  - names: [--dry-run]
    for: [delete, drain, cordon, uncordon, rollout undo, annotate, apply, autoscale, create, create *, expose, label, patch,
      replace, run, scale, set *, taint]
    but: [create token]
    means: "Stores nothing."
    value: optional-choice
    choices:
      client: "kubectl only shows what it would send."
      server: "The API server checks the request and answers it, then discards the change."
      none: "Turns the dry run off."
  - names: [--local]
    for: [set *, patch, label, annotate]
    means: "Changes the manifest given with `-f`, and does not ask the cluster."
  - names: [--server-side]
    for: [apply, diff]
    means: "Lets the API server do the merging, and track who owns each field."
  - names: [--force-conflicts]
    for: [apply, diff]
    means: "Takes over fields that someone else owns."
  - names: [--force]
    for: [replace]
    means: "Deletes the object, then creates it anew."
  - names: [--force]
    for: [apply]
    means: "Deletes and recreates the object if it cannot be patched."
  - names: [--force]
    for: [delete]
    means: "Removes the object at once, without waiting for its processes to end."
  - names: [--force]
    for: [drain]
    means: "Also removes pods that no controller will replace."
  - names: [--now]
    for: [delete]
    means: "Gives a pod one second to stop."
  - names: [--grace-period]
    for: [delete, replace, apply, drain]
    means: "How long a pod gets between SIGTERM and SIGKILL."
    value: number
    reads: "{} seconds."
    choices: {"-1": "As long as the pod's own setting says."}
  - names: [--wait]
    for: [delete, replace, apply]
    means: "Waits until the old objects are gone."
  - names: [--cascade]
    for: [delete]
    means: "What becomes of the objects that this one owns."
    value: optional-choice
    choices:
      background: "They are deleted afterwards."
      foreground: "They are deleted first."
      orphan: "They are left running."
  - names: [--timeout]
    for: [wait, delete, rollout status, drain, scale, replace, apply]
    means: "Gives up after this long."
    value: text
    reads: "A duration of `{}`."
  - names: [--for]
    for: [wait]
    means: "What to wait for."
    value: awaited
  - names: [--overwrite]
    for: [label, annotate, taint, set env]
    means: "Allows replacing a value that is already set."
  - names: [-p, --patch]
    for: [patch]
    means: "The change to make."
    value: patch
  - names: [--patch-file]
    for: [patch]
    means: "Reads the change from a file."
    value: text
    reads: "The file `{}`."
  - names: [--type]
    for: [patch]
    means: "How to read the patch."
    value: choice
    choices:
      strategic: "A partial object. Lists such as `containers` are merged by name. This is the default."
      merge: "A partial object. Each list in it replaces the whole list."
      json: "A list of operations, each with a path."
  - names: [--requests]
    for: [set resources]
    means: "What the scheduler reserves for the container. It also sets its CPU weight."
    value: quantities
  - names: [--limits]
    for: [set resources]
    means: "The most that the container may use. At the limit, CPU is throttled and memory is killed."
    value: quantities
  - names: [--replicas]
    for: [scale, create deployment, create deploy]
    means: "How many pods to keep."
    value: number
    reads: "{} in all."
  - names: [--to-revision]
    for: [rollout undo]
    means: "Goes back to this revision."
    value: number
    reads: "Revision {}."
  - names: [--revision]
    for: [rollout history, rollout status]
    means: "Picks one revision."
    value: number
    reads: "Revision {}."
  - names: [--ignore-daemonsets]
    for: [drain]
    means: "Goes on although DaemonSet pods stay."
  - names: [--disable-eviction]
    for: [drain]
    means: "Deletes the pods outright, so that no PodDisruptionBudget protects them."
  - names: [--delete-emptydir-data]
    for: [drain]
    means: "Goes on although `emptyDir` data is lost."

  # What to run
  - names: [-i, --stdin]
    for: [exec, attach, run, debug]
    means: "Passes your input to the container."
  - names: [-t, --tty]
    for: [exec, attach, run, debug]
    means: "Gives the command a terminal."
  - names: [-q, --quiet]
    for: [exec, attach, run, debug, auth can-i]
    means: "Leaves out kubectl's own messages."
  - names: [--image]
    for: [run, debug, create deployment, create deploy, create job, create cronjob]
    means: "The image to run."
    value: text
    reads: "The image `{}`."
  - names: [--target]
    for: [debug]
    means: "Shares the processes of this container."
    value: text
    reads: "The container `{}`."
  - names: [--copy-to]
    for: [debug]
    means: "Works on a copy of the pod."
    value: text
    reads: "The name to give the copy."
  - names: [--rm]
    for: [run]
    means: "Deletes the pod when the command ends."
  - names: [--command]
    for: [run]
    means: "The words after `--` replace the image's command, not only its arguments."
  - names: [--restart]
    for: [run, create cronjob]
    means: "When to restart the container."
    value: choice
    choices:
      Always: "Whenever it ends."
      OnFailure: "When it ends with an error."
      Never: "Not at all."
  - names: [--env]
    for: [run, debug]
    means: "Sets an environment variable."
    value: text
    reads: "The setting `{}`."
  - names: [-l, --labels]
    for: [run, expose]
    means: "Labels for the new object."
    value: list
    reads: "The label `{}`."
  - names: [--overrides]
    for: [run, expose]
    means: "JSON to merge into the new object."
    value: patch

  # What to create
  - names: [--name]
    for: [expose, autoscale]
    means: "The name of the new object."
    value: text
    reads: "The name `{}`."
  - names: [--port]
    for: [expose]
    means: "The Service's own port."
    value: number
    reads: "Port {}."
  - names: [--port]
    for: [run, create deployment, create deploy]
    means: "Notes the port that the container listens on. That alone makes no Service."
    value: number
    reads: "Port {}."
  - names: [--cluster-ip]
    for: [expose]
    means: "The Service's address within the cluster. `None` makes it headless."
    value: text
    reads: "The address `{}`."
    choices: {None: "No address: the Service is headless, and its name resolves to its pods."}
  - names: [--target-port]
    for: [expose]
    means: "The pods' port, to which the Service passes connections."
    value: text
    reads: "Port {}."
  - names: [--type]
    for: [expose]
    means: "Where the Service can be reached from."
    value: choice
    choices:
      ClusterIP: "Within the cluster."
      NodePort: "Also at a port of every node."
      LoadBalancer: "Also through an outside load balancer."
  - names: [--tcp]
    for: [create service *]
    means: "Adds a TCP port."
    value: text
    reads: "`{}`, as the Service's port and the pods' port. One number stands for both."
  - names: [--clusterip]
    for: [create service clusterip]
    means: "The Service's address."
    value: text
    reads: "The address `{}`. `None` makes it headless: DNS answers with the addresses of its pods."
  - names: [--node-port]
    for: [create service nodeport]
    means: "The port to open on every node, by default from 30000 to 32767."
    value: number
    reads: "Port {}."
  - names: [--class]
    for: [create ingress]
    means: "The IngressClass, which says what controller serves it."
    value: text
    reads: "The class `{}`."
  - names: [--rule]
    for: [create ingress]
    means: "Adds a rule, as `HOST/PATH=SERVICE:PORT`. `,tls=SECRET` after it serves the host over TLS."
    value: text
    reads: "The rule `{}`. A path that ends in `*` is a prefix, and any other must match exactly."
  - names: [--default-backend]
    for: [create ingress]
    means: "Where the requests go that no rule takes."
    value: text
    reads: "`{}`, as Service and port."
  - names: [--cert]
    for: [create secret tls]
    means: "The certificate, in PEM."
    value: text
    reads: "The file `{}`."
  - names: [--key]
    for: [create secret tls]
    means: "The private key, in PEM."
    value: text
    reads: "The file `{}`."
  - names: [--from-literal]
    for: [create configmap, create cm, create secret generic]
    means: "Adds a key and its value."
    value: text
    reads: "The entry `{}`."
  - names: [--from-file]
    for: [create configmap, create cm, create secret generic]
    means: "Adds a file's contents under its name, or under the key before a `=`. A folder gives all its files."
    value: text
    reads: "The file or folder, with its key if it is given one."
  - names: [--from]
    for: [set env, create job]
    means: "Takes its contents from another object."
    value: text
    reads: "The object `{}`."
  - names: [--keys]
    for: [set env]
    means: "Takes only these keys of the object given with `--from`."
    value: list
    reads: "The key `{}`."
  - names: [--schedule]
    for: [create cronjob]
    means: "When to run, in cron's notation."
    value: text
    reads: "The schedule `{}`."
  - names: [--duration]
    for: [create token]
    means: "How long the token should last. The API server has the last word."
    value: text
    reads: "A duration of `{}`."
  - names: [--hard]
    for: [create quota, create resourcequota]
    means: "The totals that the namespace may not pass."
    value: caps
  - names: [--value]
    for: [create priorityclass]
    means: "The priority. Higher goes first, and pods with no class have 0 by default."
    value: number
    reads: "A priority of {}."
  - names: [--global-default]
    for: [create priorityclass]
    means: "Gives this class to new pods that name none."
  - names: [--description]
    for: [create priorityclass]
    means: "A note on when to use the class."
    value: text
    reads: "The text of the note."
  - names: [--preemption-policy]
    for: [create priorityclass]
    means: "Whether its pods may displace others."
    value: choice
    choices:
      Never: "They go to the front of the queue, and wait for room."
      PreemptLowerPriority: "Pods of lower priority are removed to make room."
  - names: [--verb]
    for: [create role, create clusterrole]
    means: "The actions that it allows."
    value: api-verbs
  - names: [--resource]
    for: [create role, create clusterrole]
    means: "The kinds of object that it covers."
    value: resources
  - names: [--resource-name]
    for: [create role, create clusterrole]
    means: "Narrows the rule to the object of this name."
    value: text
    reads: "Only the object called `{}`."
  - names: [--role]
    for: [create rolebinding]
    means: "The Role to grant."
    value: text
    reads: "The Role `{}`."
  - names: [--clusterrole]
    for: [create rolebinding, create clusterrolebinding]
    means: "The ClusterRole to grant."
    value: text
    reads: "The ClusterRole `{}`."
  - names: [--serviceaccount]
    for: [create rolebinding, create clusterrolebinding]
    means: "Grants it to a ServiceAccount."
    value: text
    reads: "`{}`, as namespace and name."
  - names: [--user]
    for: [create rolebinding, create clusterrolebinding]
    means: "Grants it to a user."
    value: text
    reads: "The user `{}`."
  - names: [--group]
    for: [create rolebinding, create clusterrolebinding]
    means: "Grants it to every member of a group."
    value: text
    reads: "The group `{}`."
  - names: [--min-available]
    for: [create pdb, create poddisruptionbudget]
    means: "How many pods must stay up."
    value: text
    reads: "At least {}."
  - names: [--max-unavailable]
    for: [create pdb, create poddisruptionbudget]
    means: "How many pods may be down."
    value: text
    reads: "At most {}."
  - names: [--min]
    for: [autoscale]
    means: "The fewest pods to keep."
    value: number
    reads: "At least {}."
  - names: [--max]
    for: [autoscale]
    means: "The most pods to keep."
    value: number
    reads: "At most {}."
  - names: [--cpu]
    for: [autoscale]
    means: "The average CPU use per pod to aim for. It needs kubectl 1.34."
    value: text
    reads: "`{}`. With `%` it is a share of the pod's request, and otherwise an amount of CPU."
  - names: [--cpu-percent]
    for: [autoscale]
    means: "The average CPU use per pod to aim for. kubectl 1.34 deprecates it for `--cpu`."
    value: number
    reads: "{}% of the pod's request."
