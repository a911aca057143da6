operators:
  "|": Gives the output of the command before it to the command after it.
  "&&": Runs the command after it only if the one before it succeeds.
  "||": Runs the command after it only if the one before it fails.
  ">": Writes the output to a file, replacing what was there.
  ">>": Adds the output to the end of a file.
  "2>": Writes error messages to a file.
  "2>>": Adds error messages to the end of a file.
  "&>": Writes the output and error messages to a file.
  "<<<": Takes the next word as the input.
  "2>&1": Sends error messages the same way as the output.
  ">&2": Sends the output the same way as error messages.
  "<": Reads the input from a file.
  "<<": Takes the lines that follow as the input.
  "<<-": Takes the lines that follow as the input, without their leading tabs.

# Programs that run the command after their own words: `operands` of those, and the `valued` flags with their values.
runners:
  env: {means: "Prints the environment variables, or runs a command with more of them.", flagsWithValues: [-u]}
  ssh: {means: "Opens a shell on another machine, or runs a command there.", operands: 1, flagsWithValues: [-i, -l, -o, -p]}
  sudo: {means: Runs a command as root or as another user., flagsWithValues: [-u, -g]}
  time: {means: "Runs a command, and prints how long it took."}
  timeout: {means: "Runs a command, and ends it when the time is up.", operands: 1, flagsWithValues: [-s, -k]}
  watch: {means: Runs a command again and again., flagsWithValues: [-n]}
  xargs: {means: Runs a command with words from its input as more arguments., flagsWithValues: [-n, -I, -L, -P, -d]}

programs:
  awk: Picks fields out of lines, and calculates with them.
  base64: Encodes or decodes base64, in which Secrets hold their values.
  bash: A shell.
  cat: Prints files, or its input.
  curl: Makes an HTTP request.
  cut: Picks columns out of lines.
  date: Prints the time.
  dd: Copies bytes, through a buffer of the size given.
  df: Shows how full file systems are.
  echo: Prints its arguments.
  find: Lists the files below a folder.
  free: Shows the memory of the whole machine, even in a container.
  grep: Prints the lines that match a pattern.
  head: Prints the first lines.
  hostname: Prints the host's name, which in a container is the pod's.
  httpd: A web server.
  jq: Picks values out of JSON.
  kill: Sends a signal to a process.
  less: Shows its input a screen at a time.
  ls: Lists files.
  mkdir: Makes a folder.
  nc: Opens or takes a TCP connection.
  netstat: Lists sockets.
  nproc: Prints how many CPUs it can see, whatever the CPU limit.
  nslookup: Looks a name up in DNS.
  printenv: Prints environment variables.
  printf: Prints formatted text.
  ps: Lists processes.
  rm: Removes files.
  sed: Rewrites text. `s/OLD/NEW/` replaces the first match in each line.
  sh: A shell.
  sleep: Does nothing for a while.
  sort: Sorts lines.
  tail: Prints the last lines.
  tee: Writes its input to a file, and passes it on.
  test: Succeeds if a condition holds.
  top: Shows the busiest processes.
  touch: Creates an empty file, or updates a file's time.
  tr: Replaces or removes characters.
  "true": Does nothing, and succeeds.
  uniq: Merges repeated lines.
  wc: Counts lines, words and bytes.
  wget: Makes an HTTP request.

arguments:
  sh -c: Runs the next argument as a script.
  bash -c: Runs the next argument as a script.
  grep -w: Matches whole words only.
  grep -i: Ignores case.
  grep -E: Takes an extended regular expression.
  grep -A: Also prints this many lines after each match.
  wget -qO-: Prints the reply, and nothing else.
  sudo -i: Gives the command the other user's environment.
  watch -n: Waits this many seconds between runs.
  xargs -n: Gives each run at most this many words.
  xargs -n1: Runs the command once for each word.
  xargs -I: Runs the command once for each line, with the line in place of this text.
  xargs -I{}: Runs the command once for each line, with the line in place of `{}`.
  xargs -r: Runs nothing if the input is empty.
  base64 -d: Decodes.
  sleep infinity: Until it is stopped.
  /sys/fs/cgroup/cpu.stat: The container's CPU counters. `nr_throttled` counts the periods, of `nr_periods`, that hit the limit.
  /sys/fs/cgroup/cpu.max: The CPU limit, as microseconds allowed and the length of a period. `max` means no limit.
  /sys/fs/cgroup/cpu.weight: The container's claim on CPU when there is too little. It comes from the request.
  /sys/fs/cgroup/memory.current: The bytes that the container holds, file cache included.
  /sys/fs/cgroup/memory.peak: The most bytes that the container has held, file cache included.
  /sys/fs/cgroup/memory.max: The memory limit in bytes. `max` means no limit.
  /sys/fs/cgroup/memory.stat: The container's memory by use. `anon` is what its programs have allocated.
  /sys/fs/cgroup/memory.events: Counts how often the container met its memory limit.
  /proc/1/oom_score_adj: How readily the kernel kills this container when the node is out of memory, from -1000 to 1000.
