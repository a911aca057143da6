means: Works on etcd's files. It needs no etcd that runs, and no certificates.
verbs:
  snapshot: {means: "Works with copies of all of etcd's data."}
  snapshot restore: {takes: [&snapshot "The snapshot in the file `{}`."], means: "Writes a new data folder from one. etcd must then be pointed at that."}
  snapshot status: {takes: [*snapshot], means: "Prints its hash, revision, number of keys and size."}
  version: {means: "Prints etcdutl's version."}
flags:
  - {names: [-h, --help], means: "Prints the command's help, and does nothing else."}
  - {names: [-w, --write-out], means: "Chooses how to print the result.", value: choice, choices: {table: "As a table.", json: "As JSON.", simple: "As plain lines."}}
  - {names: [--data-dir], for: [snapshot restore], means: "The data folder to make.", value: text, reads: "The folder `{}`."}
  - {names: [--bump-revision], for: [snapshot restore], means: "Raises the revision, so that it does not go back for those who watch.", value: number, reads: "By {}."}
  - {names: [--mark-compacted], for: [snapshot restore], means: "Marks the older revisions as gone, so that those who watch list everything afresh."}
  - {names: [--name], for: [snapshot restore], means: "The name of the member that will use the new folder.", value: text, reads: "The member `{}`."}
  - {names: [--initial-cluster], for: [snapshot restore], means: "Every member of the restored cluster, each with its address for the others.", value: list, reads: "The member and its address: `{}`."}
  - {names: [--initial-advertise-peer-urls], for: [snapshot restore], means: "Where the other members reach this one.", value: list, reads: "The address `{}`."}
  - {names: [--initial-cluster-token], for: [snapshot restore], means: "Tells the restored cluster from the one that the snapshot came from.", value: text, reads: "The token `{}`."}
