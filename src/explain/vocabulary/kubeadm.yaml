means: Sets up, joins and upgrades a cluster's nodes. It acts on the machine where it runs.
verbs:
  certs: {means: "Works with the control plane's certificates."}
  certs check-expiration: {means: "Lists when each one expires."}
  certs renew: {takes: ["Which certificate, by the name that `check-expiration` lists, or `all`."], means: "Issues one again from its authority. Its user must be restarted to take it up."}
  config: {means: "Works with kubeadm's own configuration."}
  config images: {means: "The images that the control plane needs."}
  config images list: {means: "Prints their names."}
  config images pull: {means: "Pulls them."}
  config print: {means: "Prints a configuration to start from."}
  config print init-defaults: {means: "The one for `kubeadm init`."}
  config print join-defaults: {means: "The one for `kubeadm join`."}
  init: {means: "Makes this machine a new cluster's control plane."}
  init phase: {means: "Runs one part of it alone."}
  init phase addon: {means: "Installs the cluster's own add-ons."}
  init phase addon coredns: {means: "The cluster's DNS."}
  init phase addon kube-proxy: {means: "The program on each node that makes Services' addresses work."}
  init phase certs: {means: "Makes the certificates that are missing."}
  init phase certs all: {means: "Every one."}
  init phase certs apiserver: {means: "The one that the API server presents."}
  init phase certs ca: {means: "The cluster's authority, which signs the others."}
  init phase control-plane: {means: "Writes the control plane's static pod manifests."}
  init phase control-plane apiserver: {means: "The API server's."}
  init phase control-plane controller-manager: {means: "The controller manager's."}
  init phase control-plane scheduler: {means: "The scheduler's."}
  init phase etcd: {means: "Writes etcd's static pod manifest."}
  init phase etcd local: {means: "For an etcd on this machine."}
  init phase kubeconfig: {means: "Writes the kubeconfigs in `/etc/kubernetes` that are missing."}
  init phase kubeconfig admin: {means: "The administrator's, `admin.conf`."}
  init phase kubeconfig controller-manager: {means: "The controller manager's."}
  init phase kubeconfig scheduler: {means: "The scheduler's."}
  join: {takes: ["The API server's address and port."], means: "Makes this machine a node of a cluster."}
  kubeconfig: {means: "Makes kubeconfigs."}
  kubeconfig user: {means: "Prints one with a new certificate for a user."}
  reset: {means: "Undoes most of what `init` or `join` did on this machine, the data of its etcd included."}
  token: {means: "Works with the tokens by which nodes join."}
  token create: {means: "Makes one. By default it lasts a day."}
  token list: {means: "Lists them."}
  upgrade: {means: "Moves the cluster to a newer version. It upgrades no kubelet's package."}
  upgrade apply: {takes: ["Kubernetes `{}`."], means: "Upgrades the first control plane node, and the cluster's add-ons."}
  upgrade node: {means: "Upgrades this node's kubelet configuration, and its control plane if it has one."}
  upgrade plan: {takes: ["Kubernetes `{}`."], means: "Shows what can be upgraded, and changes nothing."}
  version: {means: "Prints kubeadm's version."}
flags:
  - {names: [-h, --help], means: "Prints the command's help, and does nothing else."}
  - {names: [-v, --v], means: "Logs more of what kubeadm does.", value: number, reads: "Level {}."}
  - names: [--config]
    for: [init, init phase *, join, reset, upgrade *, certs *, kubeconfig user, config images *, token create]
    means: "Takes the settings from a file of kubeadm's configuration."
    value: text
    reads: &file "The file `{}`."
  - {names: [--dry-run], for: [init, join, reset, upgrade apply, upgrade node], means: "Prints what it would do."}
  - names: [--ignore-preflight-errors]
    for: [init, join, reset, upgrade *]
    means: "Goes on although these checks fail."
    value: list
    reads: "The check `{}`."
    choices: {all: "Every check."}
  - {names: [--skip-phases], for: [init, join, upgrade apply, upgrade node], means: "Leaves these parts out.", value: list, reads: "The phase `{}`."}
  - {names: [--pod-network-cidr], for: [init], means: "The addresses for pods, of which each node gets a part.", value: text, reads: &range "The range `{}`."}
  - {names: [--service-cidr], for: [init], means: "The addresses for Services.", value: text, reads: *range}
  - {names: [--apiserver-advertise-address], for: [init, join], means: "The address at which this machine's API server says that it listens.", value: text, reads: &address "The address `{}`."}
  - {names: [--control-plane-endpoint], for: [init], means: "One address for all of the control plane's nodes.", value: text, reads: *address}
  - {names: [--kubernetes-version], for: [init, config images *], means: "The control plane's version.", value: text, reads: "Kubernetes `{}`."}
  - {names: [--cri-socket], for: [init, join, reset], means: "Where the container runtime listens.", value: text, reads: "The socket `{}`."}
  - {names: [--upload-certs], for: [init], means: "Stores the certificates in the cluster, encrypted, for more control plane nodes."}
  - {names: [--skip-token-print], for: [init], means: "Keeps the token out of the output."}
  - {names: [--token], for: [init, join], means: "The token by which a node joins.", value: text, reads: "The token, as its id and its secret."}
  - {names: [--discovery-token-ca-cert-hash], for: [join], means: "Proves that the API server is the right cluster's.", value: text, reads: "The hash of the authority's public key."}
  - {names: [--discovery-file], for: [join], means: "Takes the cluster's address and authority from a kubeconfig.", value: text, reads: "The file or URL `{}`."}
  - {names: [--control-plane], for: [join], means: "Joins as one more node of the control plane."}
  - {names: [--print-join-command], for: [token create], means: "Prints the whole `kubeadm join` command."}
  - {names: [--ttl], for: [token create], means: "How long the token lasts. 0 is for ever.", value: text, reads: "A duration of `{}`."}
  - {names: [--client-name], for: [kubeconfig user], means: "The user's name, which becomes the certificate's common name.", value: text, reads: "The user `{}`."}
  - {names: [--org], for: [kubeconfig user], means: "The user's groups.", value: list, reads: "The group `{}`."}
  - {names: [-f, --force], for: [reset], means: "Does not ask first."}
  - {names: [-y, --yes], for: [upgrade apply], means: "Does not ask first."}
  - {names: [--etcd-upgrade], for: [upgrade apply, upgrade node], means: "Upgrades etcd too, as it does by default."}
  - {names: [-o, --output], for: [version], means: "Chooses how to print the result.", value: choice, choices: {short: "Only the version.", yaml: "As YAML.", json: "As JSON."}}
