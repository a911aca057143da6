# The fixed words that are no field's values.
values:
  effect: &effects
    NoSchedule: No new pod comes here unless it tolerates the taint. Running pods stay.
    PreferNoSchedule: The scheduler avoids the node if it can.
    NoExecute: Pods that do not tolerate the taint are kept off, and evicted if they are here.
  verbs: &verbs
    get: Read one object.
    list: Read all objects of a kind.
    watch: Follow changes.
    create: Make objects.
    update: Replace objects.
    patch: Change parts of objects.
    delete: Remove objects.
    deletecollection: Remove all objects of a kind at once.
    "*": Every action.
  subresource:
    resize: Changes a running pod's CPU and memory in place.
    status: What the cluster reports about the object.
    scale: The replica count alone.
    log: A pod's log.
    exec: Commands run in a pod.
  switch:
    "true": Turns it on.
    "false": Turns it off.
  awaited:
    condition: An entry of `status.conditions`, which must be true unless a value follows.
    jsonpath: The value at a path.
    create: The object's creation.
    delete: The object's removal.
  format:
    wide: The usual table with more columns, such as a pod's node and address.
    yaml: All of it, as YAML.
    json: All of it, as JSON.
    name: Only the kind and the name.
    jsonpath: Only the values that the paths in braces find.
    jsonpath-as-json: The values that the path finds, as a JSON list.
    go-template: Only what the template prints. It can call functions, such as `base64decode`.
    custom-columns: A table of your own, as `HEADING:PATH` for each column.
  patchKey:
    op: What this operation does.
    path: Where it acts, as names and list positions joined by slashes.
    from: Where the value comes from.
    value: What to put there.
  op:
    add: Sets a field, or inserts into a list.
    remove: Takes away what is at the path, which must exist.
    replace: Changes what is at the path, which must exist.
    move: Moves a value to the path.
    copy: Copies a value to the path.
    test: Fails the whole patch unless the path holds this value.
  directive:
    $patch: Tells a strategic patch how to treat this entry.
    $retainKeys: Tells a strategic patch to drop every field here but these.
  $patch:
    delete: Removes this entry.
    replace: Replaces the whole entry, without merging.
