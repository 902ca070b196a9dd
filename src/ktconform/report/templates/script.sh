# It exits 1 if the defect shows, 0 if it does not, and 2 if it cannot tell. Raise PAUSE on a slow cluster.
PAUSE=${PAUSE:-3}

# try ARGUMENTS: one request, which may be refused.
try() {
  if answer=$(kubectl "$@" 2>&1); then accepted=yes; else accepted=no; fi
  printf '%s\n' "$answer"
}

# refused WORDS: whether the last request was refused in these words.
refused() { [ "$accepted" = no ] && printf '%s\n' "$answer" | grep -qF -- "$1"; }

# answered LINE: whether the last request was accepted, and its answer has these values.
answered() { [ "$accepted" = yes ] && printf '%s\n' "$answer" | grep -qxF -- "$1"; }

# send ARGUMENTS: a request that is to be accepted. A webhook's cache may be a moment behind.
send() {
  body=$(cat)
  for _ in $(seq $((5 * PAUSE))); do printf '%s\n' "$body" | kubectl "$@" && return; sleep 1; done
  exit 2
}

# pick RESOURCE NAMESPACE NAME-PATTERN FIELD N: the name or uid of the Nth oldest such object.
pick() {
  for _ in $(seq 30); do
    kubectl get "$1" -n "$2" --sort-by=.metadata.creationTimestamp --no-headers \
      -o "custom-columns=A:.metadata.name,B:.metadata.$4" | grep -E "^($3) " | awk "NR == $5 {print \$2}" | grep . && return
    sleep 1
  done
  return 1
}

# look RESOURCE NAMESPACE NAME-PATTERN FIELDS: those fields of each such object.
look() {
  all=$(kubectl get "$1" -n "$2" -o "jsonpath={range .items[*]}{.metadata.name} $4{'\n'}{end}") || return
  printf '%s\n' "$all" | grep -E "^($3) " | cut -d' ' -f2- | LC_ALL=C sort
}

# await RESOURCE NAMESPACE NAME-PATTERN FIELDS VALUES: whether the fields come to have those values.
await() {
  for _ in $(seq $((5 * PAUSE))); do
    seen=$(look "$@") || exit 2
    [ "$seen" = "$5" ] && break
    sleep 1
  done
  printf '%s: %s\n' "$1" "${seen:-none}"
  [ "$seen" = "$5" ]
}

stuck() { echo 'The scenario did not get this far.'; exit 2; }
