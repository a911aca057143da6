means: Kubernetes' package manager. It renders a chart with values, and keeps the result as a release.
verbs:
  create: {takes: ["The folder to make, which names the chart."], means: "Writes a new chart to start from."}
  dependency: {means: "Works with the charts that a chart includes."}
  dependency update: {takes: [&folder "The chart in the folder `{}`."], means: "Downloads them into its `charts` folder."}
  get: {means: "Prints something that is stored with a release."}
  get manifest: {takes: [&release "The release called `{}`."], means: "The objects, as they were rendered."}
  get notes: {takes: [*release], means: "The notes that the chart printed."}
  get values: {takes: [*release], means: "The values that were given, without the chart's defaults."}
  history: {takes: [*release], means: "Lists a release's revisions."}
  install: {takes: [&new-release "The name to give the release, or the chart if this is the only word.", &chart "The chart `{}`: a path, a URL, or a name in a repository."], means: "Renders a chart, and creates its objects as a new release."}
  lint: {takes: [*folder], repeats: true, means: "Looks for mistakes in a chart."}
  list: &list {means: "Lists the releases in the namespace."}
  ls: *list
  package: {takes: [*folder], repeats: true, means: "Packs a chart's folder into an archive."}
  pull: {takes: [*chart], repeats: true, means: "Downloads a chart, and installs nothing."}
  repo: {means: "Works with chart repositories. The list of them is kept on your machine."}
  repo add: {takes: ["Your own name for the repository.", "The repository's address."], means: "Adds one to the list."}
  repo index: {takes: ["The folder with the archives."], means: "Writes the `index.yaml` that makes a folder a repository."}
  repo list: {means: "Prints the list."}
  repo remove: {takes: [&repository "The repository that you called `{}`."], repeats: true, means: "Takes one off the list."}
  repo update: {takes: [*repository], repeats: true, means: "Fetches their indexes again, to learn of new versions."}
  rollback: {takes: [*release, "Which revision. 0 stands for the one before."], means: "Goes back to an earlier revision, as a new revision."}
  search: {means: "Looks for charts."}
  search repo: {takes: ["What to look for."], repeats: true, means: "In the indexes that have been fetched."}
  show: {means: "Prints a part of a chart."}
  show chart: {takes: [*chart], means: "Its name, version and description."}
  show values: {takes: [*chart], means: "Its default values."}
  status: {takes: [*release], means: "Shows how a release stands."}
  template: {takes: [*new-release, *chart], means: "Renders a chart and prints the objects. It installs nothing."}
  uninstall: {takes: [*release], repeats: true, means: "Removes a release and its objects."}
  upgrade: {takes: [*release, *chart], means: "Renders a chart again, and changes the release to match, as a new revision."}
  version: {means: "Prints Helm's version."}
flags:
  - {names: [-h, --help], means: "Prints the command's help, and does nothing else."}
  - {names: [-n, --namespace], means: "The release's namespace.", value: text, reads: "The namespace `{}`."}
  - {names: [--kube-context], means: "Uses this context of the kubeconfig.", value: text, reads: "The context `{}`."}
  - {names: [--debug], means: "Prints more of what Helm does."}
  - {names: [-A, --all-namespaces], for: [list, ls], means: "Looks in every namespace."}
  - {names: [-q, --short], for: [list, ls], means: "Prints only the names."}
  - {names: [-a, --all], for: [get values], means: "Prints the chart's defaults too."}
  - names: [-o, --output]
    for: [list, ls, get values, history, install, upgrade, status, search repo, repo list]
    means: "Chooses how to print the result."
    value: choice
    choices: {table: "For people to read.", yaml: "As YAML.", json: "As JSON."}
  - {names: [--revision], for: [get manifest, get notes, get values, status], means: "Picks one revision.", value: number, reads: "Revision {}."}
  - names: [-f, --values]
    for: &rendering [install, upgrade, template, lint]
    means: "Takes values from a file. They beat the chart's defaults."
    value: text
    reads: "The file `{}`."
  - {names: [--set], for: *rendering, means: "Sets values. They beat files and defaults.", value: text, reads: &pairs "`{}`, as `PATH=VALUE` with commas between."}
  - {names: [--set-string], for: *rendering, means: "Sets values as text, even if they look like numbers.", value: text, reads: *pairs}
  - {names: [--version], for: [package], means: "The version to give the chart.", value: text, reads: "Version `{}`."}
  - names: [--version]
    for: [install, upgrade, template, pull, show chart, show values, search repo]
    means: "Picks the chart's version. Without it, Helm takes the newest that is not a pre-release."
    value: text
    reads: "The version or range `{}`."
  - {names: [-l, --versions], for: [search repo], means: "Lists every version, not only the newest."}
  - {names: [--repo], for: [install, upgrade, template, pull, show chart, show values], means: "Takes the chart from this repository, which need not be on the list.", value: text, reads: "The repository's address."}
  - {names: [--force-update], for: [repo add], means: "Replaces a repository of the same name."}
  - {names: [-d, --destination], for: [package, pull], means: "Where to write the chart.", value: text, reads: "The folder `{}`."}
  - {names: [--untar], for: [pull], means: "Unpacks the archive."}
  - {names: [-i, --install], for: [upgrade], means: "Installs the release if there is none of that name."}
  - {names: [-g, --generate-name], for: [install, template], means: "Makes the release's name up."}
  - {names: [--create-namespace], for: [install, upgrade], means: "Creates the namespace if it is missing."}
  - {names: [--reuse-values], for: [upgrade], means: "Starts from the last revision's values, and not from the chart's defaults."}
  - {names: [--reset-values], for: [upgrade], means: "Starts from the chart's defaults."}
  - {names: [--skip-crds], for: [install, upgrade], means: "Installs nothing from the chart's `crds` folder."}
  - {names: [--skip-crds], for: [install, upgrade, template], means: "Leaves out the definitions in the chart's `crds` folder."}
  - {names: [--include-crds], for: [template], means: "Prints the chart's `crds` folder too."}
  - {names: [-s, --show-only], for: [template], means: "Prints only one template's objects.", value: text, reads: "The template `{}`."}
  - {names: [--keep-history], for: [uninstall], means: "Keeps the revisions, so that it can be rolled back."}
  - {names: [--dry-run], for: [install, upgrade], means: "Installs nothing.", value: optional-choice, choices: {client: "The cluster is not asked.", server: "The cluster is asked."}}
  - {names: [--wait], for: [uninstall], means: "Waits until the objects are gone.", value: optional-choice}
  - {names: [--wait], for: [install, upgrade, rollback], means: "Waits until the objects are ready.", value: optional-choice}
  - {names: [--timeout], for: [install, upgrade, rollback, uninstall], means: "Gives up on a wait after this long.", value: text, reads: "A duration of `{}`."}
