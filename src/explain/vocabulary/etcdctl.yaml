means: The client of etcd, in which the API server keeps every object. It needs an etcd that runs.
verbs:
  endpoint: {means: "Asks the members at the given addresses."}
  endpoint health: {means: "Whether each can commit a change."}
  endpoint status: {means: "Each one's version and size, and which is the leader."}
  get: {takes: ["The key `{}`.", "The end of a range of keys, which is itself left out."], means: "Prints keys and their values."}
  member: {means: "Works with etcd's members."}
  member list: {means: "Lists them."}
  snapshot: {means: "Works with copies of all of etcd's data."}
  snapshot restore: {takes: [&snapshot "The snapshot in the file `{}`."], means: "Writes a new data folder from one. From etcd 3.6, only `etcdutl` does that."}
  snapshot save: {takes: ["The file to write."], means: "Takes one from a member that runs."}
  snapshot status: {takes: [*snapshot], means: "Prints its revision and size. From etcd 3.6, only `etcdutl` does that."}
  version: {means: "Prints etcdctl's version."}
flags:
  - {names: [-h, --help], means: "Prints the command's help, and does nothing else."}
  - {names: [--endpoints], means: "Where etcd listens. The default is `127.0.0.1:2379`.", value: list, reads: "The address `{}`."}
  - {names: [--cacert], means: "The authority by which etcd's certificate is checked.", value: text, reads: &file "The file `{}`."}
  - {names: [--cert], means: "The certificate by which etcd knows you.", value: text, reads: *file}
  - {names: [--key], means: "That certificate's private key.", value: text, reads: *file}
  - {names: [-w, --write-out], means: "Chooses how to print the result.", value: choice, choices: {table: "As a table.", json: "As JSON.", simple: "As plain lines."}}
  - {names: [--prefix], for: [get], means: "Takes every key that starts so."}
  - {names: [--keys-only], for: [get], means: "Leaves the values out."}
  - {names: [--data-dir], for: [snapshot restore], means: "The data folder to make.", value: text, reads: "The folder `{}`."}
